use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::applier::Applier;
use crate::support::cluster::Cluster;
use crate::support::*;

fn release(image: &str, memory: &str, line: &str, password: &str) -> String {
    format!(
        "# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web}}
spec:
  selector: {{matchLabels: {{app: web}}}}
  template:
    metadata: {{labels: {{app: web}}, annotations: {{vault.hashicorp.com/role: {image}}}}}
    spec: {{containers: [{{name: main, image: {image}, resources: {{limits: {{memory: {memory}}}}}}}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: worker}}
spec:
  replicas: 1
  selector: {{matchLabels: {{app: worker}}}}
  template:
    metadata: {{labels: {{app: worker}}}}
    spec: {{containers: [{{name: main, image: one, envFrom: [{{secretRef: {{name: login}}}}]}}]}}
---
apiVersion: v1
kind: ConfigMap
metadata: {{name: settings}}
data: {{app.conf: \"a\\nb\\nc\\nd\\n{line}\\ne\\n\"}}
---
apiVersion: v1
kind: Secret
metadata: {{name: login}}
stringData: {{user: hush, password: {password}}}
"
    )
}

const CLAIM: &str = "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n\
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
const HOOK: &str = "---\napiVersion: v1\nkind: ConfigMap\n\
    metadata: {name: before, annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded}}\n";

#[test]
#[ignore = "needs scripts/test"]
fn it_shows_dangers_first_and_what_follows_from_each_change() {
    let cluster = Cluster::new();
    let real = Applier { cluster: &cluster, name: "helm", is_strict: false };
    let before = release("one", "1Gi", "old", "hush-1") + CLAIM;
    real.apply(&before).unwrap();
    cluster.kubectl("patch deployment worker -p").arg(r#"{"spec":{"replicas":0}}"#).run().ok();
    let after = release("two", "1024Mi", "new", "hush-2") + HOOK;
    let diff = real.unclobber("diff --context local --detailed-exitcode").on(&after);
    assert_eq!(diff.code, 1);
    assert_snapshot!(diff.stdout.replace(&cluster.namespace, "shop"), @r#"
    unclobber diff: release r, namespace shop, context local
    Diff: 0 to create, 4 to update, 0 to recreate, 1 to delete, 0 unchanged; 1 to restart. 1 error, 0 warnings.
    Data at risk: PersistentVolumeClaim shop/data
    Image: one → two
    Restarts: Deployment shop/web
    Hooks that will run: ConfigMap shop/before

    delete PersistentVolumeClaim shop/data (deletes data)
      # it is no longer rendered, so Helm would delete it

    error[pruned-state]: PersistentVolumeClaim shop/data: it is no longer rendered, so Helm would delete it, and perhaps its data: PVC data (1Gi, not bound yet)
      help: render it again under this name, or tell Helm to keep it: `kubectl --context local -n shop annotate persistentvolumeclaim data helm.sh/resource-policy=keep`
      help: to accept this and go on: --allow pruned-state=PersistentVolumeClaim/shop/data
      see: unclobber explain pruned-state

    update Deployment shop/web (restarts pods)
    ~ spec.template.metadata.annotations["vault.hashicorp.com/role"]: one → two  # restarts the pods
    ~ spec.template.spec.containers[main].image: one → two
    update Secret shop/login
      # nothing restarts the pods that read it: Deployment shop/worker
    ~ data.password: "<withheld>" → "<withheld, changed>"
    update ConfigMap shop/settings
    ~ data["app.conf"]:
        c
        d
    -   old
    +   new
        e
    update Deployment shop/worker
    ~ spec.replicas: 0 → 1  # reverts what kubectl-patch has written

    note[overwritten-field]: Deployment shop/worker: the apply would revert what kubectl-patch has written
      at /spec/replicas
      in the input, line 15
      help: to keep it, put it into the manifest
      help: to silence this: --allow overwritten-field=Deployment/shop/worker
      see: unclobber explain overwritten-field
    note[stale-pods]: Deployment shop/worker: its pods do not restart, so they keep the old password of Secret login
      in the input, line 11
      help: to restart pods when such a value changes, add `restart: [{}]` to the config
      help: to silence this: --allow stale-pods=Deployment/shop/worker
      see: unclobber explain stale-pods
    "#);
    assert_eq!(
        real.unclobber("diff --context local --ask-server never").on(&after).stdout,
        diff.stdout
    );

    let allowed =
        |args| real.unclobber("diff --context local --allow pruned-state").args(args).on(&after);
    assert_eq!([allowed("").code, allowed("--detailed-exitcode").code], [0, 4]);
    assert_mentions(&allowed("").stdout, &["(deletes data)"]);
    assert_mentions(
        &allowed("-o github").stdout,
        &["::notice file=shop/templates/web.yaml,title=update Deployment"],
    );
    real.apply(&before).unwrap();
    assert_mentions(
        &real.unclobber("diff --context local --detailed-exitcode").on(&before).ok(),
        &["0 to update", "5 unchanged"],
    );

    cluster.sandbox.write("live.yaml", real.unclobber("snapshot --context local").on(&before).ok());
    let offline: Value = serde_json::from_str(
        &real.unclobber("diff --live-file live.yaml -o json").on(&before).ok(),
    )
    .unwrap();
    let secret =
        offline["objects"].as_array().unwrap().iter().find(|it| it["kind"] == "Secret").unwrap();
    assert_eq!(
        [&secret["fields"][0]["before"], &secret["fields"][0]["unknown"]],
        [&json!("<unknown>"), &json!(true)]
    );
}

#[test]
#[ignore = "needs scripts/test"]
fn diff_only_applies_nothing() {
    for name in ["helm", "helm-server-side"] {
        let cluster = Cluster::new();
        let real = Applier { cluster: &cluster, name, is_strict: false };
        let diff = |input: &str, args| real.upgrade("unclobber helm", input).args(args).run();
        let (before, after) =
            (release("one", "1Gi", "old", "hush") + CLAIM, release("two", "1Gi", "old", "hush"));
        assert_mentions(&diff(&before, "--diff-only").ok(), &["5 to create"]);
        assert_eq!(cluster.kubectl("get deployments,secrets -o name").run().ok(), "");
        real.apply(&before).unwrap();
        diff(&before, "--diff-only --detailed-exitcode").ok();
        assert_eq!(diff(&(after.clone() + CLAIM), "--diff-only --detailed-exitcode").code, 4);

        let refused = diff(&(after + HOOK), "--diff-only=json");
        let report: Value = serde_json::from_str(&refused.stdout).unwrap();
        assert_eq!((refused.code, &*refused.stderr), (1, ""));
        assert_eq!(
            [&report["objects"][0]["action"], &report["hooks"][0]["name"]],
            ["delete", "before"]
        );
        assert_eq!(cluster.get("secrets -l owner=helm")["items"].as_array().unwrap().len(), 1);
        assert_mentions(&diff("{", "--diff-only").fails(2), &["rror"]);
        assert_mentions(&diff(&before, "--diff-only=yaml").fails(2), &["text, json"]);
    }
}

fn against_file(live: &str, input: &str, format: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("live.yaml", live).write("in,put.yaml", input);
    sandbox
        .command("unclobber diff --live-file live.yaml --applier kubectl -n a in,put.yaml -o")
        .args(format)
        .run()
        .ok()
}

fn config_map(name: &str, text: &str) -> String {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "a"}, "data": {"a": text}}).to_string()
}

#[test]
fn a_hook_with_a_generated_name_runs_but_is_no_change() {
    let hook = |prefix: &str| {
        format!(
            "---\napiVersion: v1\nkind: ConfigMap\n\
            metadata: {{generateName: {prefix}, annotations: {{helm.sh/hook: pre-install}}}}\n"
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write("live.yaml", config_map("other", "text"));
    let diff = sandbox
        .command("unclobber diff --live-file live.yaml --applier helm --release r -n a")
        .arg("--detailed-exitcode")
        .on(hook("migrate-") + &hook("seed-"));
    assert_snapshot!(diff.ok(), @"
    unclobber diff: release r, namespace a, live file live.yaml
    Diff: 0 to create, 0 to update, 0 to recreate, 0 to delete, 0 unchanged; 0 to restart. 0 errors, 0 warnings.
    Hooks that will run: ConfigMap a/(no name), ConfigMap a/(no name)
    ");
}

#[test]
fn markdown_collapses_the_notes() {
    let sandbox = Sandbox::new();
    let secret = |password: &str| {
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", "namespace": "a"}, "stringData": {"password": password}}).to_string()
    };
    sandbox.write("live.yaml", secret("Qw3rTy7uIo9pAs1d"));
    sandbox.write("second.yaml", secret("Zx5cVb8nMl2kJh4g"));
    let diff = "unclobber diff --live-file live.yaml --second-render second.yaml --applier kubectl";
    let report = sandbox.command(diff).args("-o markdown").on(secret("Po6iUy0tRe3wQa7s")).ok();
    assert_mentions(
        &report,
        &["<code>1 note</code></summary>\n\n```diff\nnote[regenerated-value]"],
    );
}

#[test]
fn a_lost_newline_is_named() {
    let report = against_file(&config_map("a", "x\ny\n"), &config_map("a", "x\ny"), "text");
    assert_mentions(&report, &["-   y\n+   y  # no newline at the end\n"]);
}

#[test]
fn users_text_stays_text() {
    let (name, text) = ("</summary>@all`x`", "```\n</details>\n::error::100%\n\u{1b}[2J");
    let [live, input] = ["old", text].map(|text| config_map(name, text));
    assert_snapshot!(against_file(&live, &input, "markdown"), @r#"
    ### unclobber diff: <code>namespace a, live file live.yaml</code>

    Diff: 0 to create, 1 to update, 0 to recreate, 0 to delete, 0 unchanged; 0 to restart. 0 errors, 0 warnings.

    <details><summary><code>update ConfigMap a/&#60;/summary&#62;&#64;all&#96;x&#96;</code></summary>

    ````diff
    ~ data.a:
    -   old
    +   ```
    +   </details>
    +   ::error::100%
    +   \u{1b}[2J
    ````

    </details>
    "#);
    assert_snapshot!(against_file(&live, &input, "github"), @r#"
    ::notice file=in%2Cput.yaml,line=1,title=update ConfigMap a/</summary>@all`x`::~ data.a:%0A-   old%0A+   ```%0A+   </details>%0A+   ::error::100%25%0A+   \u{1b}[2J
    Diff: 0 to create, 1 to update, 0 to recreate, 0 to delete, 0 unchanged; 0 to restart. 0 errors, 0 warnings.
    "#);
    assert!(!against_file(&live, &input, "text").contains('\u{1b}'));
}

#[test]
fn markdown_stays_under_githubs_limit_and_says_what_it_left_out() {
    let maps = |word: &str| {
        (0..20)
            .map(|at| config_map(&format!("m{at}"), &format!("{word} {at}\n").repeat(900)))
            .collect::<String>()
    };
    let folded = against_file(&maps("before"), &maps("after"), "markdown");
    assert_eq!(folded.matches("900 lines added, 900 removed").count(), 20);
    let annotations = against_file(&maps("before"), &maps("after"), "github");
    assert_eq!(annotations.matches("::notice").count(), 10);
    assert_mentions(&annotations, &["10 of 20 notices"]);
    let markdown = against_file(&maps("before"), &maps("after"), "markdown --expand");
    assert!(
        markdown.len() < 65_536
            && markdown.matches("<details>").count() == markdown.matches("</details>").count()
    );
    assert_mentions(&markdown, &["20 to update", "more lines", "17 of 20 objects"]);
}

#[test]
fn it_needs_live_state() {
    assert_mentions(
        &unclobber("diff").on(config_map("a", "a")).fails(2),
        &["--context or --live-file"],
    );
}

#[test]
fn env_values_of_custom_resources_are_masked_under_any_spelling() {
    for key in ["environmentVariables", "env_vars", "extraEnvs", "envConfig"] {
        let config = format!("patches: [{{merge: {{spec: {{{key}: {{WORD: hush}}}}}}}}]");
        let plan = configured(&config)
            .arg("plan")
            .on("apiVersion: example.test/v1\nkind: A\nmetadata: {name: a}\n")
            .ok();
        assert!(plan.contains("WORD") && !leaks(&plan), "{plan}");
    }
}

#[test]
fn check_and_plan_annotate_too() {
    let input = "# Source: shop/templates/a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {a: 1}}\n";
    assert_mentions(
        &unclobber("check -o github").on(input).stdout,
        &["::error file=shop/templates/a.yaml,title=invalid-object::"],
    );
    assert_mentions(
        &unclobber("plan -o github --storage-class a").on(input).stdout,
        &["::error title=unmatched-rule::"],
    );
}

#[test]
fn a_crd_shows_its_versions_and_the_fields_that_it_loses() {
    let crd = |versions: Value| {
        let spec = json!({"group": "example.test", "names": {"kind": "A", "plural": "as"}, "versions": versions});
        json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "as.example.test"}, "spec": spec}).to_string()
    };
    let version = |name: &str, fields: Value| json!({"name": name, "schema": {"openAPIV3Schema": {"properties": {"spec": {"properties": fields}}}}});
    let live = crd(json!([version(
        "v1",
        json!({"size": {"type": "string"}, "kept": {"description": "old"}})
    )]));
    let input = crd(json!([
        version("v1", json!({"kept": {"description": "wordy"}})),
        version("v2", json!({}))
    ]));
    let diff = against_file(&live, &input, "text");
    assert_mentions(
        &diff,
        &["+ version v2", "the schema loses v1 spec.size", "2 changes in the schema"],
    );
    assert!(
        !diff.contains("wordy") && against_file(&live, &input, "text --expand").contains("wordy")
    );
}
