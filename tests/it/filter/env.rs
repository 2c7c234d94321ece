use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{deployment, workload};
use crate::support::*;

fn checksum(ran: Ran) -> Value {
    ran.objects()[1]["spec"]["template"]["metadata"]["annotations"]["unclobber/env-checksum"]
        .clone()
}

#[test]
fn a_value_moves_into_a_secret_just_before_its_workload() {
    let ran = unclobber("--lift-env *password* --verbose").on(testdata("shop.yaml"));
    let once = ran.stdout.clone();
    assert_snapshot!(ran.diff(), @r#"
    change[lifted-env]: StatefulSet shop/db: lifts POSTGRES_PASSWORD into Secret db-statefulset-env (--lift-env)
    change[lifted-env]: Secret shop/db-statefulset-env: holds the values lifted from StatefulSet shop/db (--lift-env)
    change[env-checksum]: StatefulSet shop/db: rolls the pods when a value changes (--lift-env)
    …
     # Source: shop/templates/db.yaml
    +apiVersion: v1
    +kind: Secret
    +metadata:
    +  name: db-statefulset-env
    +  namespace: shop
    +  annotations:
    +    unclobber/env-of: StatefulSet.apps
    +type: Opaque
    +data:
    +  postgres.POSTGRES_PASSWORD: c2FtcGxlLXBhc3N3b3Jk
    +---
    +# Source: shop/templates/db.yaml
     apiVersion: apps/v1
    …
           labels: {app: db}
    +      annotations:
    +        unclobber/env-checksum: fcb8552da660fdb5b684c797a04d763ef758ad0166110d96e92d2e64c7f6325a
         spec:
    …
                 - name: POSTGRES_PASSWORD
    -              value: "sample-password"
    +              valueFrom:
    +                secretKeyRef:
    +                  name: db-statefulset-env
    +                  key: postgres.POSTGRES_PASSWORD
       volumeClaimTemplates:
    "#);
    assert_eq!(unclobber("--lift-env *password*").on(&once).ok(), once);
}

#[test]
fn a_second_rule_adds_to_the_secret_of_an_earlier_run() {
    let input = testdata("shop.yaml");
    let in_two_runs =
        unclobber("--lift-env *").on(unclobber("--lift-env *DB").on(&input).ok()).objects();
    assert_eq!(in_two_runs, unclobber("--lift-env *").on(&input).objects());
}

#[test]
fn the_secret_holds_what_the_container_saw() {
    let input = deployment(
        "{name: A, value: pa$$word}\n{name: B, value: ''}\n{name: C, value: \"x\\ny\"}\n{name: D}",
    );
    let output = unclobber("--lift-env *").on(input).objects();
    let values: Vec<_> = output[0]["data"].as_object().unwrap().values().map(decoded).collect();
    assert_eq!(values, ["pa$word", "", "x\ny"]);
}

#[test]
fn except_and_containers_narrow_a_rule() {
    let input = deployment("{name: DB_PASSWORD, value: a}\n{name: DB_PASSWORD_FILE, value: b}");
    let output = configured("env: [{lift: ['*password*'], except: ['*_file'], containers: [a*]}]")
        .on(&input)
        .objects();
    assert_eq!(output[0]["data"], json!({"app.DB_PASSWORD": "YQ=="}));
    configured("env: [{lift: ['*'], containers: [sidecar]}]").on(&input).fails(1);
}

#[test]
fn what_cannot_move_safely_stays_with_a_warning() {
    let input = [
        deployment(
            "{name: URL, value: 'hush://$(USER)'}\n{name: TWICE, value: hush}\n{name: TWICE, value: hush}\n{name: PORT, value: 80}",
        ),
        workload("batch/v1", "Job", "name: once", "{name: A, value: hush}"),
        workload(
            "apps/v1",
            "Deployment",
            "name: hook, annotations: {helm.sh/hook: pre-install}",
            "{name: A, value: hush}",
        ),
    ];
    assert_snapshot!(unclobber("--lift-env *").on(input.join("---\n")).diff(), @r#"
    warning[env-reference]: Deployment web: URL stays in container app, since its value holds a $(REFERENCE), which is not expanded in a Secret
      at /spec/template/spec/containers/0/env/0
      in the input, line 10
      help: lift the variables that it refers to, and list this one under `except`
      see: unclobber explain env-reference
    warning[env-duplicate]: Deployment web: TWICE stays in container app, since the list has that name twice, and an apply could reorder the two
      at /spec/template/spec/containers/0/env/1
      in the input, line 11
      help: remove one of them
      see: unclobber explain env-duplicate
    warning[env-duplicate]: Deployment web: TWICE stays in container app, since the list has that name twice, and an apply could reorder the two
      at /spec/template/spec/containers/0/env/2
      in the input, line 12
      help: remove one of them
      see: unclobber explain env-duplicate
    warning[env-not-text]: Deployment web: PORT stays in container app, since its value is not text, which the API server rejects
      at /spec/template/spec/containers/0/env/3
      in the input, line 13
      help: put it in quotes
      see: unclobber explain env-not-text
    warning[env-in-job]: Job once: A stays in container app, since it may exist already, and an existing Job or Pod rejects the change
      at /spec/template/spec/containers/0/env/0
      in the input, line 24
      help: pass live state, and delete the old one if it has ended; or set `includeJobs: true` if it is created again on each deploy; or `exclude` it
      see: unclobber explain env-in-job
    …
     ---
    +apiVersion: v1
    +kind: Secret
    +metadata:
    +  name: hook-deployment-env
    +  annotations:
    +    unclobber/env-of: Deployment.apps
    +    helm.sh/hook: pre-install
    +    helm.sh/hook-weight: "-1"
    +    helm.sh/hook-delete-policy: before-hook-creation
    +type: Opaque
    +data:
    +  app.A: aHVzaA==
    +---
     apiVersion: apps/v1
    …
             env:
    -        - {name: A, value: hush}
    +        - {name: A, valueFrom: {secretKeyRef: {name: hook-deployment-env, key: app.A}}}
    "#);
}

#[test]
fn a_hooks_secret_is_a_hook_that_runs_first() {
    let annotations = "helm.sh/hook: pre-install, helm.sh/hook-weight: '-5', argocd.argoproj.io/sync-wave: '2', \
                       argocd.argoproj.io/tracking-id: x, config.kubernetes.io/index: '3'";
    let job = workload(
        "batch/v1",
        "Job",
        &format!("generateName: migrate-, annotations: {{{annotations}}}"),
        "{name: A, value: b}",
    );
    let output = configured("env: [{lift: [A], includeJobs: true}]").on(job).ok();
    assert_snapshot!(output.split("---").next().unwrap(), @r#"
    apiVersion: v1
    kind: Secret
    metadata:
      name: migrate-job-env
      annotations:
        unclobber/env-of: Job.batch
        argocd.argoproj.io/sync-wave: "2"
        helm.sh/hook: pre-install
        helm.sh/hook-weight: "-6"
        helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"
    type: Opaque
    data:
      app.A: Yg==
    "#);
}

#[test]
fn a_taken_name_refuses() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: web-deployment-env}\n---\n";
    let web = deployment("{name: A, value: b}");
    assert_snapshot!(unclobber("--lift-env A").on(format!("{secret}{web}")).fails(1), @"
    error[secret-name-taken]: Deployment web: its values would replace Secret web-deployment-env in the input
      in the input, line 5
      help: rename that Secret, or `exclude` this workload from the env rule
      see: unclobber explain secret-name-taken
    unclobber refused, and printed no manifests
    ");
    assert_mentions(
        &unclobber("--lift-env A").on(format!("{web}---\n{web}")).fails(1),
        &["secret-name-taken"],
    );
}

#[test]
fn a_secret_that_the_server_would_reject_refuses() {
    let input = deployment(&format!("{{name: A, value: {}}}", "x".repeat((1 << 20) + 1)));
    assert_mentions(&unclobber("--lift-env A").on(input).fails(1), &["secret-too-large"]);
}

#[test]
fn the_checksum_follows_the_value_and_the_key() {
    let plain = |value| {
        checksum(unclobber("--lift-env A").on(deployment(&format!("{{name: A, value: {value}}}"))))
    };
    let keyed = |key| {
        let call = configured("env: [{lift: [A], checksum: keyed}]")
            .args("--lift-env A")
            .env("UNCLOBBER_CHECKSUM_KEY", key);
        call.on(deployment("{name: A, value: one}"))
    };
    let all = [plain("one"), plain("two"), checksum(keyed("k1")), checksum(keyed("k2"))];
    assert!(itertools::Itertools::all_unique(&mut all.iter()), "{all:?}");
    assert_mentions(&keyed("").fails(2), &["UNCLOBBER_CHECKSUM_KEY"]);
}

#[test]
fn a_secret_in_a_custom_resource_is_lifted_or_refused() {
    let env = "env: [{name: DB_PASSWORD, value: plum-tree-42}]";
    let template = format!("template: {{spec: {{containers: [{{name: main, {env}}}]}}}}");
    let run = |kind: &str, spec: &str| {
        let input = format!(
            "apiVersion: a.test/v1\nkind: {kind}\nmetadata: {{name: x}}\nspec: {{{spec}}}\n"
        );
        unclobber("--lift-env *PASSWORD").on(input)
    };
    let lifted = run("Db", &format!("workers: [{{{template}}}]")).objects();
    assert_eq!(decoded(&lifted[0]["data"]["main.DB_PASSWORD"]), "plum-tree-42");
    assert!(!lifted[1].to_string().contains("plum"));

    let embedded =
        format!("manifest: {{apiVersion: apps/v1, kind: Deployment, spec: {{{template}}}}}");
    let as_a_map = "extraEnv: {DB_PASSWORD: plum-tree-42}";
    for (kind, spec) in [("Db", env), ("Db", as_a_map), ("Db", &embedded), ("ClusterDb", &template)]
    {
        let refusal = run(kind, spec).fails(1);
        assert!(refusal.contains("error[unreached-env]") && !refusal.contains("plum"), "{refusal}");
    }
}
