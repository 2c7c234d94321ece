use insta::assert_snapshot;
use serde_json::{Value, json};

use super::on_a_terminal;
use crate::support::*;

const RULES: &str = "--namespace-label team=db --storage-class fast --lift-env *PASSWORD*";

#[test]
fn it_shows_each_change_with_its_reason_and_what_was_skipped() {
    let input = [
        testdata("shop.yaml"),
        testdata("cases/duplicate-namespace.yaml"),
        testdata("cases/null-vs-empty-class.yaml"),
    ]
    .join("---\n");
    assert_snapshot!(unclobber("plan").args(RULES).on(input).ok(), @r#"
    change Namespace shop
    # --namespace-label: sets label team
      metadata:
        labels:
    +     team: db

    change StatefulSet shop/db
    # --storage-class: sets the class of claim data to fast
    # --lift-env: lifts POSTGRES_PASSWORD into Secret db-statefulset-env
    # --lift-env: rolls the pods when a value changes
      spec:
        template:
          metadata:
    +       annotations:
    +         unclobber/env-checksum: "<withheld>"
          spec:
            containers:
              - name: postgres
                env:
                  - name: POSTGRES_PASSWORD
    -               value: "<withheld>"
    +               valueFrom:
    +                 secretKeyRef:
    +                   name: db-statefulset-env
    +                   key: postgres.POSTGRES_PASSWORD
        volumeClaimTemplates:
          - metadata:
            spec:
    +         storageClassName: fast

    change Namespace orchard
    # merged-namespace: takes in the keys of later documents for the same Namespace
    # --namespace-label: sets label team
      metadata:
        labels:
    +     vendor.example.test/release: v2
    +     team: db

    drop Namespace orchard
    # merged-namespace: is merged into an earlier document for the same Namespace
    - apiVersion: v1
    - kind: Namespace
    - metadata:
    -   name: orchard
    -   labels:
    -     vendor.example.test/release: v2

    change PersistentVolumeClaim orchard/crate
    # --storage-class: sets the class of claim crate to fast
      spec:
    -   storageClassName: null
    +   storageClassName: fast

    add Secret shop/db-statefulset-env
    # --lift-env: holds the values lifted from StatefulSet shop/db
    + apiVersion: v1
    + kind: Secret
    + metadata:
    +   name: db-statefulset-env
    +   namespace: shop
    +   annotations:
    +     unclobber/env-of: StatefulSet.apps
    + type: Opaque
    + data:
    +   postgres.POSTGRES_PASSWORD: "<withheld>"

    warning[static-claim]: PersistentVolumeClaim orchard/barrel: claim barrel keeps its class, since it names its volume
      at /spec/storageClassName
      in the input, line 84
      help: with the new class it would stay Pending; `exclude` it to silence this
      see: unclobber explain static-claim

    Plan: 1 to add, 4 to change, 1 to drop, 2 unchanged. 0 errors, 1 warning.
    "#);
}

#[test]
fn the_blank_lines_of_an_unchanged_script_are_not_shown() {
    let input = "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n  annotations:\n    script: |\n      one\n\n      two\n";
    let plan = unclobber("plan --service-label team=db").on(input).ok();
    assert_mentions(&plan, &["\n  metadata:\n+   labels:\n+     team: db\n"]);
}

#[test]
fn a_refusal_is_shown_with_exit_1() {
    let ran = unclobber("plan --lift-env NOTHING").on(testdata("shop.yaml"));
    assert_mentions(&ran.stdout, &["error[unmatched-rule]", "POSTGRES_PASSWORD", "1 error"]);
    assert_eq!(ran.code, 1);
}

#[test]
fn json_patches_replay_into_the_filters_output() {
    let (rules, input) = (
        "--namespace-label a=b --service-label c=d --storage-class fast",
        testdata("shop.yaml") + "---\n" + &testdata("operators/knative.yaml"),
    );
    let plan: Value =
        serde_json::from_str(&unclobber("plan -o json").args(rules).on(&input).ok()).unwrap();
    let first = json!({
        "id": "namespace-keys", "rule": "--namespace-label", "group": "", "kind": "Namespace", "namespace": null, "name": "shop",
        "reason": "sets label a", "patch": [{"op": "add", "path": "/metadata/labels/a", "value": "b"}],
    });
    assert_eq!((&plan["findings"], &plan["changes"][0]), (&json!([]), &first));
    let mut replayed = objects(&input);
    for change in plan["changes"].as_array().unwrap() {
        let object = replayed
            .iter_mut()
            .find(|object| {
                object["kind"] == change["kind"] && object["metadata"]["name"] == change["name"]
            })
            .unwrap();
        json_patch::patch(
            object,
            &serde_json::from_value::<json_patch::Patch>(change["patch"].clone()).unwrap(),
        )
        .unwrap();
    }
    assert_eq!(replayed, unclobber(rules).on(&input).objects());
}

#[test]
fn no_format_shows_secret_data_env_values_or_checksums() {
    let config = "patches:\n  - {select: {kind: Secret}, merge: {stringData: {new: hush}}}\n  - {select: {kind: StatefulSet}, json: \
                  [{op: add, path: /spec/template/spec/containers/0/env/-, value: {name: NEW, value: hush}}, \
                  {op: replace, path: /spec/template/spec/containers/0/env/0/value, value: hush}]}\nenv: [{lift: ['*PASSWORD', 'MINIO_*']}]";
    let input = (testdata("shop.yaml") + "---\n" + &testdata("operators/minio.yaml"))
        .replace("sample", "hush")
        .replace("public", "hush");
    let output = configured(config).on(&input).ok();
    let checksums = output.split("env-checksum: ").skip(1).map(|rest| &rest[1..20]);
    let secrets: Vec<_> = ["hush", "aHVza"].into_iter().chain(checksums).collect();
    for format in ["text", "json", "markdown"] {
        let plan = configured(config).args("plan -o").arg(format).on(&input).ok();
        assert!(
            plan.contains("config.env") && !secrets.iter().any(|secret| plan.contains(secret)),
            "{plan}"
        );
    }
    assert_mentions(
        &configured(config).arg("plan").on(&input).ok(),
        &["+   config.env: \"<withheld, changed>\""],
    );
}

#[test]
fn a_manifests_text_cannot_leave_its_code_block_or_steer_a_terminal() {
    let input = "apiVersion: v1\nkind: Namespace\nmetadata: {name: \"a\\n```\\n# pwned \\e[2J\\u009b\\u202e\", labels: {x: \"\\n````\\n<b>\"}}\n";
    let plan = |format| {
        configured("namespaces: [{remove: [x]}]").args("plan -o").arg(format).on(input).ok()
    };
    for format in ["text", "json", "markdown"] {
        assert!(!plan(format).contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{format}");
    }
    assert_snapshot!(plan("markdown"), @r#"
    ### unclobber plan

    Plan: 0 to add, 1 to change, 0 to drop, 0 unchanged. 0 errors, 0 warnings.

    `````diff
    change Namespace a\n```\n# pwned \u{1b}[2J\u{9b}\u{202e}
    # namespaces[0]: removes label x (unclobber.yaml, line 1)
      metadata:
    -   labels:
    -     x: "\n````\n<b>"
    +   labels: {}
    `````
    "#);
}

#[test]
#[ignore = "needs scripts/test"]
fn colour_is_only_for_a_terminal_that_wants_it() {
    let line = "unclobber plan --storage-class fast testdata/shop.yaml";
    assert_mentions(&on_a_terminal(line).run().ok(), &["\u{1b}[32m+ "]);
    assert!(!on_a_terminal(line).env("NO_COLOR", "1").run().ok().contains('\u{1b}'));
    assert!(
        !Sandbox::with(&["testdata"])
            .command(line)
            .env("CLICOLOR_FORCE", "1")
            .run()
            .ok()
            .contains('\u{1b}')
    );
}
