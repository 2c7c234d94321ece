use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

#[test]
fn keys_reach_a_service_in_the_stream() {
    let ran = unclobber("--service-label a=b --service-annotation c=d=e").on(testdata("shop.yaml"));
    assert_snapshot!(ran.diff(), @"
    …
       namespace: shop
    +  labels:
    +    a: b
    +  annotations:
    +    c: d=e
     spec:
    ");
}

#[test]
fn keys_reach_only_the_named_service_of_an_operator() {
    let config = "services: [{name: minio, labels: {linkerd.io/exported: true}, annotations: {metallb.io/pool: north}}]";
    assert_snapshot!(configured(config).on(testdata("operators/minio.yaml")).diff(), @r#"
    …
           example.test/owner: pickers
    +      metallb.io/pool: north
    +    minioServiceLabels:
    +      linkerd.io/exported: "true"
       env:
    "#);
}

#[test]
fn a_service_that_will_not_exist_is_no_match() {
    let config = "services: [{name: silo-kes-hl-svc, labels: {a: b}}]";
    assert_mentions(
        &configured(config).on(testdata("operators/minio.yaml")).fails(1),
        &["silo-console"],
    );
}

#[test]
fn a_selector_may_name_the_service_or_its_resource() {
    let config =
        "services: [{labels: {a: b}, select: {kind: Tenant}, exclude: {name: '*-console'}}]";
    let output = configured(config)
        .on(testdata("operators/minio.yaml") + "---\n" + &testdata("shop.yaml"))
        .objects();
    let metadata = &find(&output, "Tenant", "silo")["spec"]["serviceMetadata"];
    assert_eq!(
        (&metadata["minioServiceLabels"], &metadata["consoleServiceLabels"]),
        (&json!({"a": "b"}), &json!(null))
    );
    assert!(find(&output, "Service", "db")["metadata"]["labels"].is_null());
}

#[test]
fn a_list_keyed_by_name_gains_one_item_once() {
    let config =
        "services: [{name: webhook, labels: {a: b}}, {name: webhook, annotations: {c: d}}]";
    let once = configured(config).on(testdata("operators/knative.yaml")).ok();
    let expected = json!([{"name": "webhook", "labels": {"a": "b"}, "annotations": {"c": "d"}}]);
    assert_eq!(objects(&once)[1]["spec"]["services"], expected);
    assert_eq!(configured(config).on(&once).ok(), once);
}

#[test]
fn an_unknown_operators_service_fields_get_a_warning() {
    let warnings = |flags: &str, spec: &str| {
        let input =
            format!("apiVersion: example.test/v1\nkind: Db\nmetadata: {{name: a}}\nspec: {spec}\n");
        let ran = unclobber("--allow-unmatched").args(flags).on(input);
        ran.stderr.matches("warning[unreached-service]").count()
    };
    for spec in [
        "{serviceLabels: {}}",
        "{primary: {service: {labels: {x: z}}}}",
        "{serviceTemplate: {metadata: {labels: {}}}}",
    ] {
        assert_eq!(warnings("--service-label team=db", spec), 1, "{spec}");
        assert_eq!(warnings("--service-annotation team=db", spec), 0, "{spec}");
    }
    for spec in [
        "{serviceLabels: {team: db}}",
        "{serviceAccount: {labels: {}}, serviceMonitor: {labels: {}}, podLabels: {}}",
    ] {
        assert_eq!(warnings("--service-label team=db", spec), 0, "{spec}");
    }
}
