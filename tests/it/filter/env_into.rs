//! Values that stay out of the output, and placeholders for other tools.

use insta::assert_snapshot;

use super::{deployment, workload};
use crate::support::*;

const EXTERNAL: &str = "env: [{lift: ['*'], into: {externalSecret: {store: vault, storeKind: ClusterSecretStore, key: apps/web}}}]";

#[test]
fn no_value_and_no_checksum_is_in_the_output() {
    let input = deployment("{name: WORD, value: hush}");
    let outputs = ["env: [{lift: ['*'], into: {secret: given}}]", EXTERNAL].map(|config| {
        let output = configured(config).on(&input).ok();
        assert_eq!(configured(config).on(&output).ok(), output);
        output
    });
    assert_snapshot!(outputs.join("===\n"), @r#"
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      template:
        spec:
          containers:
          - name: app
            env:
            - {name: WORD, valueFrom: {secretKeyRef: {name: given, key: WORD}}}
    ===
    apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata:
      name: web-deployment-env
      annotations:
        unclobber/env-of: Deployment.apps
    spec:
      secretStoreRef:
        name: vault
        kind: ClusterSecretStore
      target:
        name: web-deployment-env
      data:
        - secretKey: app.WORD
          remoteRef:
            key: apps/web
            property: WORD
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      template:
        spec:
          containers:
          - name: app
            env:
            - {name: WORD, valueFrom: {secretKeyRef: {name: web-deployment-env, key: app.WORD}}}
    "#);
}

#[test]
fn one_key_cannot_stand_for_two_values() {
    let other = workload("apps/v1", "Deployment", "name: other", "{name: WORD, value: hush-2}");
    let input = format!("{}---\n{other}", deployment("{name: WORD, value: hush}"));
    for config in ["env: [{lift: ['*'], into: {secret: given}}]", EXTERNAL] {
        let message = configured(config).on(&input).fails(1);
        assert!(message.contains("error[env-key-conflict]") && !leaks(&message), "{message}");
        configured(config).on(input.replace("hush-2", "hush")).ok();
    }
    let mixed = EXTERNAL.replace("}]", "}, {lift: [B]}]");
    let input = deployment("{name: A, value: a}\n{name: B, value: b}");
    assert_mentions(&configured(&mixed).on(input).fails(1), &["secret-name-taken"]);
}

#[test]
fn a_placeholder_is_noted_or_left() {
    for value in
        ["vault:secret/data/db#word", "<path:kv/db#word>", "ref+vault://db#/word", "a-${WORD}"]
    {
        let input = deployment(&format!("{{name: WORD, value: '{value}'}}"));
        let ran = unclobber("--lift-env * --strict").on(&input);
        assert!(
            ran.stderr.contains("note[env-placeholder]") && !ran.stderr.contains(value),
            "{ran:?}"
        );
        assert_eq!(ran.objects().len(), 2);
        assert_eq!(configured("env: [{lift: ['*'], placeholders: leave}]").on(&input).ok(), input);
    }
    assert_eq!(
        unclobber("--lift-env *").on(deployment("{name: ADDRESS, value: 'vault:8200'}")).stderr,
        ""
    );
}

#[test]
fn a_hooks_secret_follows_its_delete_policy() {
    let metadata = "name: a, annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded}";
    let input = workload("batch/v1", "Job", metadata, "{name: A, value: a}");
    let output = configured("env: [{lift: ['*'], includeJobs: true}]").on(input).objects();
    assert_eq!(
        output[0]["metadata"]["annotations"]["argocd.argoproj.io/hook-delete-policy"],
        "HookSucceeded"
    );
}
