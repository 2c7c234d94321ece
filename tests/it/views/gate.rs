//! `--app` with no cluster and no renderer. The stories run it with both.

use serde_json::json;

use crate::support::gate::{CLAIM, repository_with_an_app};
use crate::support::*;

fn gate(sandbox: &Sandbox) -> Ran {
    sandbox.capped("unclobber diff --base main --app apps").within("checkout").run()
}

#[test]
fn a_harmless_change_is_shown_and_a_lost_claim_is_refused() {
    let sandbox = repository_with_an_app();
    let settings = sandbox.read("checkout/notes/settings.yaml").replace("one", "two");
    sandbox.write("checkout/notes/settings.yaml", settings);
    assert_mentions(&gate(&sandbox).ok(), &["judged 1 of 1", "two"]);

    std::fs::remove_file(sandbox.path(CLAIM)).unwrap();
    let refused = gate(&sandbox);
    assert_eq!(refused.code, 1);
    assert_mentions(&refused.stdout, &["pruned-state", "PersistentVolumeClaim shop/notes"]);
}

#[test]
fn a_set_with_no_namespace_finds_the_cluster_secrets() {
    let sandbox = repository_with_an_app();
    let app = &objects(&sandbox.read("checkout/apps/notes.yaml"))[0];
    let template = json!({"metadata": {"name": "{{name}}"}, "spec": app["spec"]});
    let set = json!({"apiVersion": app["apiVersion"], "kind": "ApplicationSet", "metadata": {"name": "all"},
        "spec": {"generators": [{"clusters": {"selector": {"matchLabels": {"a": "b"}}}}], "template": template}});
    let labels = json!({"argocd.argoproj.io/secret-type": "cluster", "a": "b"});
    let cluster = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"name": "prod"},
        "metadata": {"name": "prod", "namespace": "argocd", "labels": labels}});
    let ran = gate(sandbox.write("checkout/apps/set.json", format!("{set}\n{cluster}")));
    assert_mentions(&ran.ok(), &["judged 2 of 3; 1 not affected", "Application prod"]);
}

fn with_source(sandbox: &Sandbox, settings: &str) -> Ran {
    let app = sandbox.read("checkout/apps/notes.yaml");
    let source = format!("path: notes, {settings}");
    gate(sandbox.write("checkout/apps/notes.yaml", app.replace("path: notes", &source)))
}

#[test]
fn a_field_that_is_not_understood_stops_the_run() {
    let ran = with_source(&repository_with_an_app(), "newField: true");
    assert_eq!(ran.code, 3);
    assert_mentions(&ran.stdout, &["newField", "judged 0 of 1"]);
}

#[test]
fn many_brace_groups_and_a_looping_link_take_little_time() {
    let sandbox = repository_with_an_app();
    sandbox.command("ln -s . checkout/notes/loop").run().ok();
    let globs = format!("directory: {{recurse: true, exclude: '{}'}}", "{a,b}".repeat(30));
    assert_mentions(&with_source(&sandbox, &globs).ok(), &["judged 1 of 1"]);
}

#[test]
fn a_renderer_that_floods_is_stopped() {
    let sandbox = repository_with_an_app();
    sandbox.program("kustomize", "exec cat /dev/zero");
    let ran = gate(sandbox.write("checkout/notes/kustomization.yaml", "resources: [claim.yaml]"));
    assert_eq!(ran.code, 2);
    assert_mentions(&ran.stdout, &["128 MiB"]);
}
