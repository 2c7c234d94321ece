//! Which method applies an object, and what can be known of it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::against;
use crate::support::*;

fn service_account(annotations: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {
        "name": "a", "namespace": "a", "annotations": annotations, "labels": {"tier": "new"},
    }})
}

/// As Argo CD left it, and as someone has edited it since.
fn edited() -> Value {
    let mut live =
        service_account(json!({"argocd.argoproj.io/tracking-id": "app:/ServiceAccount:a/a"}));
    live["metadata"]["labels"] = json!({"tier": "old", "theirs": "a"});
    live
}

fn with_option(option: &str) -> Value {
    service_account(json!({"argocd.argoproj.io/sync-options": format!("Prune=false, {option}")}))
}

#[test]
fn without_managed_fields_it_says_that_it_could_not_look_for_conflicts() {
    let input = service_account(json!({})).to_string();
    let ran = against(&edited().to_string(), "--applier server-side --strict").on(&input);
    assert_mentions(&ran.stderr, &["note[not-checked]", "field-conflict", "managedFields"]);
    assert_eq!(ran.ok(), input);
    assert_eq!(against(&edited().to_string(), "").on(&input).stderr, "");
}

#[test]
fn argo_cds_replace_option_puts_one_objects_foreign_keys_at_risk() {
    let theirs = |live: &Value, option| {
        let output = against(&live.to_string(), "").on(with_option(option).to_string()).objects();
        output[0]["metadata"]["labels"]["theirs"].is_string()
    };
    assert!(theirs(&edited(), "Replace=true"));
    assert!(!theirs(&edited(), "Replace=false"));

    // kubectl itself reads no sync option.
    let mut untracked = edited();
    untracked["metadata"]["annotations"].take();
    assert!(!theirs(&untracked, "Replace=true"));
}

#[test]
fn argo_cds_server_side_option_holds_one_object_to_its_rules() {
    let variable = json!({"name": "A", "value": "a"});
    let deployment = |mut object: Value| {
        (object["apiVersion"], object["kind"]) = ("apps/v1".into(), "Deployment".into());
        object["spec"]["template"]["spec"]["containers"] =
            json!([{"name": "a", "env": [variable, variable]}]);
        object.to_string()
    };
    let run = |option| against(&deployment(edited()), "").on(deployment(with_option(option)));
    assert_mentions(&run("ServerSideApply=true").fails(1), &["invalid-object", "A twice"]);
    run("Validate=false").ok();
}

#[test]
fn helm_does_not_upgrade_a_pending_release() {
    let input = service_account(json!({})).to_string();
    let record = json!({"manifest": input}).to_string();
    let check_when = |status: &str| {
        let labels = json!({"owner": "helm", "name": "r", "status": status, "version": "1"});
        let release = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": "sh.helm.release.v1.r.v1", "namespace": "a", "labels": labels},
            "data": {"release": BASE64_STANDARD.encode(BASE64_STANDARD.encode(&record))},
        });
        against(&format!("{release}\n---\n{input}"), "--applier helm --release r -n a").on(&input)
    };
    check_when("deployed").ok();
    assert_mentions(&check_when("pending-upgrade").fails(1), &["error[helm-limit]", "pending"]);
}
