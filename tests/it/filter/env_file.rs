use base64::prelude::{BASE64_STANDARD, Engine};
use insta::assert_snapshot;
use serde_json::Value;

use crate::support::*;

fn tenant_with(variable: &str) -> String {
    testdata("operators/minio.yaml")
        .replace("- name: MINIO_PROMETHEUS_AUTH_TYPE\n      value: public", variable)
}

fn checksums(input: String, glob: &str) -> Vec<Value> {
    let output = unclobber("--lift-env").arg(glob).on(input).objects();
    let pools = find(&output, "Tenant", "silo")["spec"]["pools"].as_array().unwrap();
    pools.iter().map(|pool| pool["annotations"]["unclobber/env-checksum"].clone()).collect()
}

#[test]
fn a_variable_moves_into_config_env_and_every_pool_gets_a_checksum() {
    let ran = unclobber("--lift-env MINIO_*").on(testdata("operators/minio.yaml"));
    let once = ran.stdout.clone();
    assert_snapshot!(ran.diff(), @r#"
    …
           export MINIO_ROOT_PASSWORD="sample\"password"
    +      export MINIO_PROMETHEUS_AUTH_TYPE="public"
     
    …
           example.test/owner: pickers
    -  env:
    -    - name: MINIO_PROMETHEUS_AUTH_TYPE
    -      value: public
    +  env: []
       pools:
    …
               resources: {requests: {storage: 1Gi}}
    +      annotations:
    +        unclobber/env-checksum: "389e1f8c5e628dc5780492a530d5288ac9c4a67e7c388db08a71946a7ba74f75"
         - name: far
    …
           volumesPerServer: 2
    -      annotations: {example.test/tier: cold}
    +      annotations: {example.test/tier: cold, unclobber/env-checksum: "389e1f8c5e628dc5780492a530d5288ac9c4a67e7c388db08a71946a7ba74f75"}
           volumeClaimTemplate:
    "#);
    assert_eq!(unclobber("--lift-env MINIO_*").on(&once).ok(), once);
}

#[test]
fn the_checksum_follows_a_variable_whether_or_not_it_is_lifted() {
    for glob in ["MINIO_*", "NOTHING"] {
        let [public, jwt] = ["public", "jwt"].map(|value| {
            checksums(tenant_with(&format!("- {{name: MINIO_A, value: {value}}}")), glob)
        });
        assert!(
            public.iter().zip(&jwt).all(|(before, after)| before.is_string() && before != after)
        );
    }
}

#[test]
fn what_the_file_cannot_hold_stays() {
    let variables = [
        "{name: MINIO_ROOT_USER, value: hush}",
        "{name: MINIO_KES_IDENTITY, value: hush}",
        r#"{name: LINES, value: "hush\nhush"}"#,
        r#"{name: QUOTE, value: 'hush"'}"#,
        "{name: DOLLARS, value: hu$$sh}",
    ];
    for variable in variables {
        let input = tenant_with(&format!("- {variable}"));
        let ran = unclobber("--lift-env *").on(&input);
        assert!(
            ran.stderr.contains("warning[env-file]") && !ran.stderr.contains("hush"),
            "{variable}"
        );
        let (before, after) = (objects(&input), ran.objects());
        assert_eq!((&after[0], &after[1]["spec"]["env"]), (&before[0], &before[1]["spec"]["env"]));
    }
}

#[test]
fn a_secret_that_is_not_in_the_stream_is_never_made() {
    let input = testdata("operators/minio.yaml");
    let ran = unclobber("--lift-env *").on(input.split_once("---\n").unwrap().1);
    assert_mentions(&ran.stderr, &["Secret silo-env is not in the input"]);
    assert_eq!(ran.objects().len(), 1);
}

#[test]
fn a_file_under_data_is_edited_there() {
    let data = BASE64_STANDARD.encode("export A=\"b\"");
    let secret = format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: silo-env}}\ndata: {{config.env: {data}}}\n---\n"
    );
    let output = unclobber("--lift-env *")
        .on(secret + testdata("operators/minio.yaml").split_once("---\n").unwrap().1)
        .objects();
    assert_eq!(
        decoded(&output[0]["data"]["config.env"]),
        "export A=\"b\"\nexport MINIO_PROMETHEUS_AUTH_TYPE=\"public\""
    );
    assert!(output[0]["stringData"].is_null());
}
