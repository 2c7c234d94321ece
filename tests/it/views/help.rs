use std::collections::HashSet;

use serde_json::Value;

use super::on_a_terminal;
use crate::support::*;

#[test]
fn the_committed_schema_is_current_and_describes_every_key() {
    let schema = unclobber("schema").run().ok();
    let committed = std::fs::read_to_string(repository("docs/unclobber.schema.json")).unwrap();
    assert!(schema == committed, "run: cargo run -- schema > docs/unclobber.schema.json");

    let schema: Value = serde_json::from_str(&schema).unwrap();
    for map in schema["definitions"].as_object().unwrap().values().chain([&schema]) {
        for (key, property) in map["properties"].as_object().into_iter().flatten() {
            assert!(
                property["description"].is_string() && map["additionalProperties"] == false,
                "{key}"
            );
        }
    }
}

#[test]
fn every_flag_and_config_key_is_in_the_manual() {
    let manual = ["cli", "config", "operators", "kustomize"]
        .map(|page| {
            std::fs::read_to_string(repository(&format!("docs/reference/{page}.md"))).unwrap()
        })
        .concat();
    let help = unclobber("plan --help").run().ok();
    let schema: Value = serde_json::from_str(&unclobber("schema").run().ok()).unwrap();
    let maps = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys = maps
        .flat_map(|map| map["properties"].as_object().into_iter().flatten())
        .map(|(key, _)| key.as_str());
    let flags = help
        .split(|c: char| !c.is_ascii_lowercase() && c != '-')
        .filter(|word| word.starts_with("--"));
    // Only code counts, so that a key is not found in prose or inside a longer one.
    let code = manual.split('`').skip(1).step_by(2);
    let words = code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '-'));
    let known: HashSet<_> = words.chain(["--server-side", "--show-managed-fields"]).collect();
    let missing: Vec<_> = keys.chain(flags).filter(|word| !known.contains(word)).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_short_help_fits_a_screen_and_agrees_with_the_long_one() {
    let (short, long) = (unclobber("--help").run().ok(), unclobber("--help-all").run().ok());
    assert!(short.lines().count() < 36, "{short}");
    let commands = long.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let commands = commands.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    assert_mentions(&short, &Vec::from_iter(commands));
    let flags = short.split("Main flags:").nth(1).unwrap().split("\n\n").next().unwrap();
    assert_mentions(&long, &Vec::from_iter(flags.split(' ').filter(|it| it.starts_with("--"))));
}

#[test]
fn help_version_and_completions_print_to_stdout() {
    assert_mentions(&unclobber("--help").run().ok(), &["Examples:", "Exit codes"]);
    assert_eq!(
        unclobber("--version").run().ok(),
        format!("unclobber {}\n", env!("CARGO_PKG_VERSION"))
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_mentions(&unclobber("completions").arg(shell).run().ok(), &["storage-class"]);
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn on_a_terminal_with_no_input_it_shows_usage() {
    for line in ["unclobber", "unclobber --storage-class a", "unclobber plan", "unclobber init"] {
        let ran = on_a_terminal(line).run();
        assert!(ran.code == 2 && ran.stdout.contains("Usage:"), "{line}: {ran:?}");
    }
}

#[test]
fn an_excerpt_never_shows_what_may_be_secret() {
    let configs = [
        "patches:\n  - merg: {stringData: {a: hush}}\n",
        "patches:\n  - merge:\n      stringData:\n        a: hush: hush\n",
        "patches: hush\n",
        "{patchs: [{merge: {a: hush}}]}",
        r#"{"kind": "Secret", "data": {"a": "hush"}}"#,
        "hush",
    ];
    for config in configs {
        let message = configured(config).on(testdata("shop.yaml")).fails(2);
        assert!(message.contains("line ") && !message.contains("hush"), "{message}");
    }
}

#[test]
fn a_mistyped_command_is_not_just_a_missing_file() {
    assert_mentions(&unclobber("paln").run().fails(2), &["did you mean `plan`"]);
}
