//! One policy for many releases: `extends`, `--with`, selectors by release, and `drop`.

use insta::assert_snapshot;
use itertools::Itertools;
use serde_json::{Value, json};

use super::namespace;
use crate::support::*;

fn label(name: &str) -> String {
    format!("namespaces:\n  - labels: {{last: {name}, {name}: a}}\n")
}

#[test]
fn layers_apply_in_order_and_a_file_counts_once() {
    let sandbox = Sandbox::new();
    sandbox
        .write("shared/base.yaml", label("base") + "  - from: own.yaml\nnamespace: first")
        .write("shared/own.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: a, labels: {own: a}}")
        .write("shared/team.yaml", label("team") + "extends: [base.yaml]")
        .write("unclobber.yaml", label("app") + "extends: [shared/team.yaml, shared/base.yaml]")
        .write("extra.yaml", "extends: [shared/base.yaml]\nnamespace: a\nnamespaces: [{ofRelease: true, labels: {extra: a}}]");
    let output = sandbox.command("unclobber --with extra.yaml").on(namespace("a")).objects();
    let expected =
        json!({"last": "app", "base": "a", "own": "a", "team": "a", "app": "a", "extra": "a"});
    assert_eq!(output[0]["metadata"]["labels"], expected);

    let plan = sandbox.command("unclobber plan -o json").on(namespace("a")).ok();
    let plan: Value = serde_json::from_str(&plan).unwrap();
    let place = |it: &Value| {
        format!("{} {}:{}", it["rule"], it["ruleFile"], it["ruleLine"]).replace('"', "")
    };
    assert_snapshot!(plan["changes"].as_array().unwrap().iter().map(place).sorted().join("\n"), @r#"
    namespaces[0] shared/base.yaml:2
    namespaces[0] shared/team.yaml:2
    namespaces[0] unclobber.yaml:2
    namespaces[1] shared/base.yaml:3
    "#);

    let ran = sandbox.command("unclobber -c gone.yaml -c shared/team.yaml").on(namespace("a"));
    assert_mentions(&ran.fails(2), &["gone.yaml", "--with"]);
}

#[test]
fn a_mistake_three_files_deep_shows_the_chain() {
    let sandbox = Sandbox::new();
    sandbox.write("unclobber.yaml", "extends: [b.yaml]").write("b.yaml", "\nextends:\n  - c.yaml");
    let fails = |code| sandbox.command("unclobber").on(namespace("a")).fails(code);
    let mut said = fails(2);
    for (config, code) in
        [("extends: [b.yaml]", 2), ("storage:\n  - clas: a", 2), ("\nstorage: [{class: a}]", 1)]
    {
        sandbox.write("c.yaml", config);
        said += &fails(code);
    }
    assert_snapshot!(said, @"
    error: cannot read c.yaml: No such file or directory (os error 2)
      extended by b.yaml, line 3
      extended by unclobber.yaml, line 1
    error: b.yaml extends itself; remove it from one `extends`
      extended by c.yaml, line 1
      extended by b.yaml, line 3
      extended by unclobber.yaml, line 1
    error: c.yaml, line 2, column 5: storage[0]: unknown key `clas`; did you mean `class`?
      |
    2 |   - clas: a
      |     ^^^^
      extended by b.yaml, line 3
      extended by unclobber.yaml, line 1
    error[unmatched-rule]: storage[0] matches nothing: there is no claim
      by storage[0] in c.yaml, line 2
      help: if that is expected, add `optional: true` to the rule or pass --allow-unmatched
      see: unclobber explain unmatched-rule
    unclobber refused, and printed no manifests
    ");
}

#[test]
fn a_rule_for_another_release_is_skipped() {
    let config = "namespaces:
  - {select: {release: [web, dev-*]}, labels: {a: a}}
  - {exclude: {release: web}, labels: {b: b}}
  - {exclude: {release: web, name: [x, shop]}, labels: {c: c}, optional: true}
protect: [{select: {release: dev-1}}]
services: [{select: {release: other}, name: none, labels: {d: d}}]";
    let run = |release: &str| configured(config).args(release).on(testdata("shop.yaml"));
    let keys = |release: &str| {
        let labels = run(release).objects()[0]["metadata"]["labels"].clone();
        labels.as_object().unwrap().keys().filter(|key| key.len() == 1).join("")
    };
    assert_eq!(["--release web", "--release dev-1", "--release db"].map(keys), ["a", "abc", "bc"]);
    // With only a release selected, `protect` still takes just what holds data.
    assert_eq!(run("--release dev-1").ok().matches("resource-policy").count(), 2);
    assert_mentions(&run("").fails(2), &["unclobber.yaml, line 2", "--release"]);
    let unnamed = configured("namespaces: [{ofRelease: true, labels: {a: a}}]").on(namespace("a"));
    assert_mentions(&unnamed.fails(2), &["`ofRelease`", "-n NAMESPACE"]);
}

#[test]
fn drop_leaves_out_what_it_selects_but_never_a_namespace_or_everything() {
    let (service, drop) = (
        "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n",
        "drop: [{select: {name: [a, n]}}]",
    );
    let input = format!("{}---\n{service}", namespace("a"));
    assert_eq!(configured(drop).on(input).ok(), namespace("a"));
    assert_mentions(&configured(drop).on(namespace("a")).fails(1), &["unmatched-rule"]);
    assert_mentions(&configured(drop).on(service).fails(2), &["leaves no objects"]);
    for config in ["drop: [{}]", "drop: [{select: {release: a}}]"] {
        assert_mentions(&configured(config).on(service).fails(2), &["drop everything"]);
    }
}

#[test]
fn check_says_that_it_applies_no_rule() {
    let check = |config| configured(config).args("check -o json").on(namespace("a"));
    let ran = check("storage: [{class: a}]");
    assert_mentions(&ran.stderr, &["note[rules-not-applied]", "unclobber diff"]);
    assert_eq!((ran.ok(), check("namespace: a").stderr), (check("{}").ok(), String::new()));
}
