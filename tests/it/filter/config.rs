use insta::assert_snapshot;

use super::namespace;
use crate::support::*;

fn complaint(config: &str) -> String {
    configured(config).on(namespace("a")).fails(2)
}

#[test]
fn without_a_config_nothing_deploys() {
    assert_mentions(&unclobber("").on(namespace("a")).fails(2), &["unclobber init"]);
    assert_mentions(
        &unclobber("-c gone.yaml --storage-class a").on(namespace("a")).fails(2),
        &["gone.yaml"],
    );
}

#[test]
fn the_flag_wins_over_the_environment_over_the_default() {
    let sandbox = Sandbox::new();
    for name in ["flag", "env", "unclobber"] {
        sandbox
            .write(&format!("{name}.yaml"), format!("namespaces: [{{labels: {{from: {name}}}}}]"));
    }
    let source =
        |call: Call| call.on(namespace("a")).objects()[0]["metadata"]["labels"]["from"].clone();
    assert_eq!(source(sandbox.command("unclobber")), "unclobber");
    assert_eq!(source(sandbox.command("unclobber").env("UNCLOBBER_CONFIG", "env.yaml")), "env");
    assert_eq!(
        source(sandbox.command("unclobber -c flag.yaml").env("UNCLOBBER_CONFIG", "env.yaml")),
        "flag"
    );
}

#[test]
fn a_config_with_no_rules_changes_no_byte() {
    let input = testdata("shop.yaml");
    for config in [
        "{}",
        "# nothing\n",
        "---\nstorage:\nenv:\n---\n",
        "apiVersion: unclobber/v1\nkind: Unclobber\nmetadata: {name: a}",
    ] {
        assert_eq!(configured(config).on(&input).ok(), input, "{config}");
    }
}

#[test]
fn an_unknown_key_gets_its_line_and_a_suggestion() {
    assert_snapshot!(complaint("# ours\n---\nstorage:\n  - class: a\n    onlyunset: true\n"), @"
    error: unclobber.yaml, line 5, column 5: storage[0]: unknown key `onlyunset`; did you mean `onlyUnset`?
      |
    5 |     onlyunset: true
      |     ^^^^^^^^^
    ");
}

#[test]
fn each_mistake_names_its_line() {
    let mistakes = [
        (
            "storage:\n  - class: a\n  - class: b\n    inherit: true\n",
            "line 3",
            "either `class` or `inherit",
        ),
        ("storage:\n  - class: Fast\n", "line 2", "not a valid storage class"),
        ("services:\n  - labels:\n      a b: c\n", "line 3", "not a valid label key"),
        ("services:\n  - labels:\n      a: b/c\n", "line 3", "not a valid label value"),
        ("services:\n  - name: a\n", "line 2", "does nothing"),
        ("env:\n  - lift: ['{A,B}']\n", "line 2", "not a glob"),
        ("env:\n  - lift: [*_FILE]\n", "line 2", "quote a value that starts with `*`"),
        ("env: []\nenv: []\n", "line 2", "written twice"),
        ("env: []\n---\nstorage: []\n", "line 3", "one document"),
        ("namespaces:\n  - from: gone.yaml\n", "line 2", "gone.yaml"),
        ("apiVersion: unclobber/v2\n", "line 1", "unclobber/v1"),
    ];
    for (config, line, why) in mistakes {
        assert_mentions(&complaint(config), &["unclobber.yaml", line, why]);
    }
}

#[test]
fn flag_values_are_checked_like_the_configs() {
    assert_mentions(&unclobber("--namespace-label a").on(namespace("a")).fails(2), &["KEY=VALUE"]);
    assert_mentions(
        &unclobber("--service-label a=b/c").on(namespace("a")).fails(2),
        &["not a valid label value"],
    );
}

#[test]
fn diagnostics_are_appended_to_the_log_file() {
    let sandbox = Sandbox::new();
    let first =
        sandbox.command("unclobber --storage-class a --log-file log").on(namespace("a")).fails(1);
    let second = sandbox.command("unclobber").env("UNCLOBBER_LOG_FILE", "log").on("").fails(2);
    assert_eq!(sandbox.read("log"), first + &second);
}

#[test]
fn a_config_means_the_same_however_it_was_saved() {
    let labels =
        |config: &str| configured(config).on(namespace("a")).objects()[0]["metadata"].clone();
    let clean = "# ours\nnamespaces:\n  - labels: {y: on, v: 1.10}\n    annotations: {a: \u{1f600}}\n    optional: true\n";
    let expected = serde_json::json!({"y": "on", "v": "1.10"});
    assert_eq!(labels(clean)["labels"], expected);
    let json = r#"{"namespaces": [{"labels": {"y": "on", "v": 1.10}, "annotations": {"a": "\ud83d\ude00"}}]}"#;
    let merged = "metadata: {x: &x {y: on}}\nnamespaces: [{labels: {<<: *x, v: 1.10}, annotations: {a: \u{1f600}}}]";
    for config in [&clean.replace('\n', "\r"), &clean.replace("true", "yes"), json, merged] {
        assert_eq!(labels(config), labels(clean), "{config}");
    }
    for empty in ["", "\u{feff}", "\r\n"] {
        assert_mentions(&complaint(empty), &["is empty", "`{}`"]);
    }
    assert_eq!(unclobber("-c /dev/null").on(namespace("a")).ok(), namespace("a"));
}
