use insta::assert_snapshot;
use serde_json::json;

use super::{deployment, namespace};
use crate::support::*;

fn patch(body: &str) -> Call {
    configured(&format!("patches:\n  - {body}"))
}

#[test]
fn merge_joins_named_lists_and_keeps_their_order() {
    let body = "{select: {kind: StatefulSet}, merge: {spec: {serviceName: null, revisionHistoryLimit: 3, template: {spec: {containers: \
                [{name: sidecar, image: x, args: null}, {name: postgres, env: [{name: POSTGRES_DB, value: other}]}]}}, \
                volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteMany]}}]}}}";
    let once = patch(body).on(testdata("shop.yaml")).ok();
    assert_eq!(patch(body).on(&once).ok(), once);
    assert_snapshot!(patch(body).on(testdata("shop.yaml")).diff(), @r#"
    …
     spec:
    -  serviceName: db
    +  revisionHistoryLimit: 3
       selector:
    …
                 - name: POSTGRES_DB
    -              value: 'shop'
    +              value: 'other'
                 - name: POSTGRES_PASSWORD
                   value: "sample-password"
    +        - name: sidecar
    +          image: x
       volumeClaimTemplates:
    …
           spec:
    -        accessModes: [ReadWriteOnce]
    +        accessModes: [ReadWriteMany]
             resources:
    "#);
}

#[test]
fn json_add_makes_missing_maps_and_values_mean_what_they_do_in_a_manifest() {
    let body = "json: [{op: add, path: /spec/a/b, value: {mode: 0644, flag: on, text: 'on'}}, {op: add, path: /spec/list/-, value: 1}, \
                {op: test, path: /kind, value: Namespace}, {op: copy, from: /spec/list, path: /spec/copy}, {op: remove, path: /spec/list}]";
    let output = patch(body).on(namespace("a")).objects();
    assert_eq!(
        output[0]["spec"],
        json!({"a": {"b": {"mode": 420, "flag": true, "text": "on"}}, "copy": [1]})
    );
}

#[test]
fn a_failed_patch_names_its_rule_object_and_path() {
    let failures = [
        ("json: [{op: replace, path: /spec/gone, value: hush}]", "/spec/gone"),
        ("json: [{op: test, path: /kind, value: hush}]", "/kind"),
        ("json: [{op: add, path: /spec/tolerations/0, value: hush}]", "/spec/tolerations/0"),
        (
            "json: [{op: add, path: /spec/template/spec/containers/3/image, value: hush}]",
            "/containers/3/image",
        ),
        (
            "merge: {spec: {template: {spec: {containers: [{name: app, env: [{name: A, value: hush}]}]}}}}",
            "/containers/0/env",
        ),
        ("merge: {kind: null}", "`kind` is missing"),
    ];
    for (body, path) in failures {
        let message =
            patch(body).on(deployment("{name: A, value: hush}\n{name: A, value: hush}")).fails(1);
        assert_mentions(&message, &["error[patch-failed]", "patches[0]", "Deployment web", path]);
        assert!(!message.contains("hush"), "{message}");
    }
}

#[test]
fn a_malformed_patch_is_a_config_error() {
    for body in [
        "{select: {kind: A}}",
        "{json: [], merge: {}}",
        "json: [{op: ad, path: /a, value: hush}]",
        "json: [{op: add, path: a, value: hush}]",
        "merge: hush",
    ] {
        let message = patch(body).on(namespace("a")).fails(2);
        assert!(message.contains("line 2") && !message.contains("hush"), "{message}");
    }
}

#[test]
fn editing_through_an_alias_or_an_anchor_changes_only_the_place_named() {
    let bodies = [
        "merge: {spec: {template: {metadata: {labels: {tier: back}}}}}",
        "merge: {spec: {selector: {matchLabels: {tier: back}}}}",
        "json: [{op: replace, path: /spec/template/spec/containers/0/image, value: other}]",
        "json: [{op: remove, path: /spec/template/spec/containers/1/image}]",
    ];
    let diffs = bodies.map(|body| patch(body).on(testdata("cases/anchors-merge-keys.yaml")).diff());
    assert_snapshot!(diffs.join("\n=====\n"), @r#"
    …
         metadata:
    -      labels: *pick
    +      labels:
    +        app: rowan
    +        tier: back
         spec:
    =====
    …
       selector:
    -    matchLabels: &pick {app: rowan}
    +    matchLabels: &pick {app: rowan, tier: back}
       template:
         metadata:
    -      labels: *pick
    +      labels:
    +        app: rowan
         spec:
    =====
    …
             name: first
    -        image: example.test/rowan:1
    +        image: other
             args: [serve]
    …
             args: [sweep]
    +        image: "example.test/rowan:1"
    =====
    …
             args: [serve]
    -      - <<: *base
    -        name: second
    +      - name: second
             args: [sweep]
    "#);
}

#[test]
fn a_patched_value_that_is_then_lifted_is_repeatable() {
    let config = |value| {
        format!(
            "patches: [{{select: {{kind: Deployment}}, merge: {{spec: {{template: {{spec: {{containers: [{{name: app, env: [{{name: A, value: {value}}}]}}]}}}}}}}}}}]\nenv: [{{lift: [A]}}]"
        )
    };
    let once = configured(&config("one")).on(deployment("{name: A, value: chart}")).ok();
    assert_eq!(configured(&config("one")).on(&once).ok(), once);
    assert_eq!(decoded(&configured(&config("two")).on(&once).objects()[0]["data"]["app.A"]), "two");
}

#[test]
fn copies_cannot_grow_without_limit() {
    let copies: Vec<_> = (0..60)
        .map(|at| format!("{{op: copy, from: /metadata, path: /metadata/copy{at}}}"))
        .collect();
    let config =
        format!("patches: [{{select: {{kind: Namespace}}, json: [{}]}}]", copies.join(", "));
    assert_mentions(
        &configured(&config).on(testdata("shop.yaml")).fails(1),
        &["patch-failed", "3 MiB"],
    );
}

#[test]
fn members_of_a_flow_collection_come_and_go_as_lines() {
    let input = "apiVersion: v1\nkind: A\nmetadata: {name: a}\nmap: {\n  a: 1, # one\n  b: 2 # two\n}\nlist: [\n  1, # one\n  2, # two\n  3 # three\n]\n";
    let config = "patches: [{select: {kind: A}, json: [{op: add, path: /map/c, value: 3}, {op: remove, path: /list/2}, {op: add, path: /list/0, value: 0}]}]";
    let expected = input
        .replace("2 # two\n}", "2, # two\n  c: 3\n}")
        .replace("[\n", "[\n  0,\n")
        .replace("  3 # three\n", "");
    assert_eq!(configured(config).on(input).ok(), expected);
}
