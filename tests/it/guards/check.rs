use insta::assert_snapshot;

use super::{EMPTY_CLUSTER, against, class, pvc, with_config};
use crate::support::*;

#[test]
fn json_has_the_promised_keys() {
    let ran = against(&pvc("a", "slow", "2Gi"), "check -o json").on(pvc("a", "slow", "1Gi"));
    assert_eq!(ran.code, 1);
    assert_snapshot!(ran.stdout, @r#"
    {
      "findings": [
        {
          "id": "bound-claim",
          "severity": "error",
          "kind": "PersistentVolumeClaim",
          "namespace": "orchard",
          "name": "a",
          "path": "/spec/resources/requests/storage",
          "message": "it cannot shrink from 2Gi to 1Gi",
          "advice": [
            "`check` changes nothing; if you deploy through the filter, it keeps the live size",
            "set the size to 2Gi"
          ],
          "file": null,
          "line": 5,
          "source": null
        }
      ]
    }
    "#);
    assert_eq!(
        against(&class("slow"), "check -o json").on(pvc("a", "slow", "1Gi")).ok(),
        "{\n  \"findings\": []\n}\n"
    );
}

#[test]
fn offline_it_reports_what_the_stream_alone_shows() {
    let faults = [
        (testdata("cases/duplicate-namespace.yaml"), "duplicate-object"),
        (testdata("cases/cross-document-alias.yaml"), "expanded-alias"),
        (testdata("cases/helm-pulled-preamble.yaml"), "helm-preamble"),
        (testdata("shop.yaml").replace("'shop'", "on"), "invalid-object"),
    ];
    for (input, id) in faults {
        let ran = unclobber("check").on(input);
        assert_mentions(&ran.stdout, &[&format!("error[{id}]")]);
        assert_eq!(ran.code, 1);
    }
    let report = unclobber("check").on(testdata("shop.yaml")).ok();
    assert_mentions(&report, &["note[not-checked]", "did not run", "pruned-state"]);
    assert!(!report.contains("invalid-object"), "{report}");
    unclobber("check --require-checks").on(testdata("shop.yaml")).fails(3);
}

#[test]
fn it_does_not_pass_over_what_a_rule_would_drop() {
    let check = || configured("drop: [{select: {kind: StatefulSet}}]").arg("check");
    assert_mentions(&check().on(testdata("shop.yaml")).fails(2), &["drop[0]", "unclobber diff"]);
    check().on(pvc("a", "slow", "1Gi")).ok();
}

#[test]
fn an_empty_live_file_is_no_empty_cluster() {
    for live in ["", "\n", "---\n", "# nothing\n"] {
        assert_mentions(&against(live, "check").on(class("slow")).fails(3), &["`items: []`"]);
    }
    against(EMPTY_CLUSTER, "check").on(class("slow")).ok();
}

#[test]
fn a_warning_fails_it_only_under_strict() {
    let twice = pvc("a", "slow", "1Gi").repeat(2);
    assert_mentions(&unclobber("check").on(&twice).ok(), &["warning[duplicate-object]"]);
    assert_eq!(unclobber("check --strict").on(&twice).code, 1);
}

#[test]
fn allow_takes_one_guard_or_one_object() {
    let input = pvc("a", "gone", "1Gi") + &pvc("b", "gone", "1Gi");
    let refused = |flags| {
        against(&pvc("c", "slow", "1Gi"), flags)
            .on(&input)
            .stderr
            .matches("error[unknown-class]")
            .count()
    };
    assert_eq!(
        [
            refused(""),
            refused("--allow unknown-class=persistentvolumeclaim/a"),
            refused("--allow unknown-class")
        ],
        [2, 1, 0]
    );
    assert_eq!(with_config("allow: [unknown-class]", EMPTY_CLUSTER, "").on(&input).ok(), input);
    assert_mentions(
        &against(EMPTY_CLUSTER, "--allow unknown-clas").on(&input).fails(2),
        &["did you mean `unknown-class`"],
    );
}

#[test]
fn nothing_about_live_state_is_guessed() {
    let input = pvc("a", "slow", "1Gi");
    let mistakes = [
        ("--live-file live.yaml", "--applier"),
        ("--context a --applier helm", "--release"),
        ("--kubeconfig a --applier kubectl", "--context"),
        ("check --storage-class a", "applies no rule"),
        ("snapshot --applier kubectl", "--context"),
    ];
    for (flags, way_out) in mistakes {
        assert_mentions(&unclobber(flags).on(&input).fails(2), &[way_out]);
    }
    assert_mentions(
        &against(EMPTY_CLUSTER, "").on(input.replace(", namespace: orchard", "")).fails(2),
        &["-n NAMESPACE"],
    );
    assert_mentions(
        &unclobber("--live-file gone.yaml --applier kubectl").on(&input).fails(3),
        &["gone.yaml"],
    );
}

#[test]
fn the_config_can_name_the_live_state() {
    let sandbox = Sandbox::new();
    sandbox
        .write("app/live.yaml", pvc("a", "slow", "1Gi"))
        .write("app/pvc.yaml", pvc("a", "fast", "1Gi"));
    sandbox.write("app/unclobber.yaml", "live: {file: live.yaml, applier: kubectl}");
    assert_eq!(
        sandbox.command("unclobber -c app/unclobber.yaml app").run().ok(),
        pvc("a", "slow", "1Gi")
    );
    assert_eq!(
        sandbox.command("unclobber argocd generate").within("app").run().ok(),
        pvc("a", "slow", "1Gi")
    );
}

#[test]
fn allow_names_an_object_by_flag_or_by_variable() {
    let (live, input) = (pvc("data", "slow", "2Gi"), pvc("data", "slow", "1Gi"));
    let check = |args: &str| against(&live, &format!("check {args}"));
    assert_eq!(check("--allow bound-claim=PersistentVolumeClaim/orchard/data").on(&input).ok(), "");
    let variable = "unknown-class, bound-claim=PersistentVolumeClaim/orchard/data";
    assert_eq!(check("").env("UNCLOBBER_ALLOW", variable).on(&input).ok(), "");
    assert_mentions(
        &check("").env("UNCLOBBER_ALLOW", "bund-claim").on(&input).fails(2),
        &["$UNCLOBBER_ALLOW", "bound-claim"],
    );
    let elsewhere = check("--allow bound-claim=PersistentVolumeClaim/other/data").on(&input);
    assert_mentions(&elsewhere.stdout, &["error[bound-claim]", "warning[unused-allow]"]);
}

#[test]
fn the_config_can_be_strict_and_require_checks() {
    let (live, input) = (pvc("data", "slow", "2Gi"), pvc("data", "slow", "1Gi"));
    assert_mentions(
        &with_config("strict: true", &live, "").on(&input).fails(1),
        &["warning[bound-claim]"],
    );
    let server_side = |config| with_config(config, &live, "--applier server-side").on(&live);
    assert_mentions(&server_side("{}").stderr, &["note[not-checked]"]);
    assert_mentions(
        &server_side("requireChecks: true").fails(3),
        &["not-checked", "managedFields"],
    );
}
