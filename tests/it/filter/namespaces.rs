use insta::assert_snapshot;

use super::namespace;
use crate::support::*;

#[test]
fn keys_go_beside_the_bundles_own_as_typed() {
    let config =
        "namespaces: [{name: sh*, labels: {mesh: on, v: 1.10}, annotations: {a/b: 'x: #y'}}]";
    assert_snapshot!(configured(config).on(testdata("shop.yaml")).diff(), @r#"
    …
         app.kubernetes.io/name: shop # the chart's own
    +    mesh: "on"
    +    v: "1.10"
    +  annotations:
    +    a/b: "x: #y"
     ---
    "#);
}

#[test]
fn a_later_rule_wins_and_flags_come_last() {
    let config = "namespaces: [{labels: {a: first, b: first, c: first}}, {labels: {b: second}, remove: [c]}]";
    let once = configured(config).args("--namespace-label a=flag").on(namespace("shop")).ok();
    assert_eq!(
        objects(&once)[0]["metadata"]["labels"],
        serde_json::json!({"a": "flag", "b": "second"})
    );
    assert_eq!(configured(config).args("--namespace-label a=flag").on(&once).ok(), once);
}

#[test]
fn removing_the_last_key_leaves_an_empty_map() {
    let config = "namespaces: [{remove: [app.kubernetes.io/name]}]";
    assert_snapshot!(configured(config).on(testdata("shop.yaml")).diff(), @"
    …
       name: shop
    -  labels:
    -    app.kubernetes.io/name: shop # the chart's own
    +  labels: {}
     ---
    ");
}

#[test]
fn duplicates_become_one_without_a_rule() {
    let input = format!(
        "{0}  labels: {{a: first, b: first}}\n---\n{1}---\n{0}  labels: {{b: second}}\n  annotations: {{c: d}}\n",
        namespace("shop"),
        namespace("other")
    );
    assert_snapshot!(configured("{}").on(input).ok(), @"
    apiVersion: v1
    kind: Namespace
    metadata:
      name: shop
      labels: {a: first, b: second}
      annotations:
        c: d
    ---
    apiVersion: v1
    kind: Namespace
    metadata:
      name: other
    ");
}

#[test]
fn keys_reach_an_operator_that_rewrites_the_namespace() {
    let ran = unclobber("--namespace-label istio-injection=enabled")
        .on(testdata("operators/knative.yaml"));
    assert_snapshot!(ran.diff(), @"
    …
         app.kubernetes.io/name: knative-serving
    +    istio-injection: enabled
     ---
    …
       namespace: knative-serving
    +spec:
    +  namespace:
    +    labels:
    +      app.kubernetes.io/name: knative-serving
    +      istio-injection: enabled
    ");
}

#[test]
fn the_operators_resource_alone_is_a_match() {
    let resource =
        "apiVersion: operator.knative.dev/v1beta1\nkind: KnativeServing\nmetadata: {name: s}\n";
    let config = "namespaces: [{name: knative-*, labels: {a: b}}]";
    let output = configured(config).args("-n knative-serving").on(resource).objects();
    assert_eq!(output[0]["spec"]["namespace"]["labels"]["a"], "b");
    assert!(output[0]["metadata"]["namespace"].is_null());
    assert_mentions(
        &configured(config).on(resource).fails(2),
        &["KnativeServing s", "-n NAMESPACE"],
    );
}

#[test]
fn into_operators_can_be_turned_off() {
    let config = "namespaces: [{labels: {a: b}, intoOperators: false}]";
    let output = configured(config).on(testdata("operators/knative.yaml")).objects();
    assert_eq!(output[0]["metadata"]["labels"]["a"], "b");
    assert!(output[1]["spec"].is_null());
}

#[test]
fn from_and_create_add_a_namespace_that_no_host_deletes() {
    let own = format!(
        "{}  labels: {{mesh: enabled, kubernetes.io/metadata.name: shop}}\n",
        namespace("shop")
    );
    let sandbox = Sandbox::new();
    sandbox
        .write("conf/ns.yaml", own)
        .write("conf/u.yaml", "namespaces: [{name: shop, from: ns.yaml, create: true}]");
    let once = sandbox
        .command("unclobber -c conf/u.yaml")
        .on("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n")
        .ok();
    assert_snapshot!(once, @r#"
    apiVersion: v1
    kind: Namespace
    metadata:
      name: shop
      annotations:
        helm.sh/resource-policy: keep
        argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
      labels:
        mesh: enabled
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    "#);
    assert_eq!(sandbox.command("unclobber -c conf/u.yaml").on(&once).ok(), once);
}

#[test]
fn create_is_never_blind() {
    let blind = configured("namespaces: [{name: shop, create: true}]").on(namespace("a")).fails(2);
    assert_mentions(&blind, &["live state", "`from`"]);
    let glob =
        configured("namespaces: [{name: 'shop-*', create: true}]").on(namespace("a")).fails(2);
    assert_mentions(&glob, &["no wildcard"]);
}

#[test]
fn a_rule_that_matches_nothing_refuses() {
    let config = "namespaces: [{name: shpo, labels: {a: b}}]";
    let input = testdata("shop.yaml");
    assert_snapshot!(configured(config).on(&input).fails(1), @r#"
    error[unmatched-rule]: namespaces[0] matches nothing: there is no Namespace `shpo`
      by namespaces[0] in unclobber.yaml, line 1
      help: the input has: shop
      help: if that is expected, add `optional: true` to the rule or pass --allow-unmatched
      help: the render never has a Namespace that Helm's --create-namespace or Argo CD's CreateNamespace creates; with live state, unclobber checks the keys of the release's namespace in the cluster; to add a new Namespace, write a rule with `name` and `create: true`
      see: unclobber explain unmatched-rule
    unclobber refused, and printed no manifests
    "#);
    assert_eq!(configured(config).args("--allow-unmatched").on(&input).ok(), input);
    assert_eq!(configured(&config.replace("}}", "}, optional: true}")).on(&input).ok(), input);
}
