//! Properties of generated documents. The seed is fixed; `PROPTEST_CASES` runs more.

mod generate;
mod kubectl;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use generate::{Dice, Node, awkward_text};

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn value_of(text: &str) -> Value {
    read(text, Syntax::Yaml).unwrap_or_else(|error| panic!("{error}:\n{text}")).value
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_string_that_we_write_reads_back(text in prop_oneof![awkward_text(), any::<String>()]) {
        let value = json!({ &text: text, "list": [text, {"deep": [text]}] });
        prop_assert_eq!(value_of(&block(&value)), value.clone());
        prop_assert_eq!(value_of(&inline(&value)), value.clone());
        for document in ["a: 'b'\n", "a: \"b\"\r\n", "a: |\n    b\n\nc: d\n", "{a: b}"] {
            let edited = edit(document, Syntax::Yaml, &json!({"a": text, &text: value})).unwrap();
            prop_assert_eq!(value_of(&edited.text), json!({"a": text, &text: value}));
        }
    }

    #[test]
    fn an_edit_reads_back_and_other_lines_keep_their_bytes(node in Node::document(), style in Dice::any(), change in Dice::any(), new in Node::any()) {
        let text = node.write(style);
        let mut wanted = node.value();
        prop_assert_eq!(&value_of(&text.to_string()), &wanted);

        let path = generate::change(&mut wanted, change, new.value());
        let edited = edit(&text.to_string(), Syntax::Yaml, &wanted).unwrap();
        prop_assert_eq!(&value_of(&edited.text), &wanted);
        prop_assert_eq!(edited.method, Method::InPlace, "{}\nat {}", text, path);
        let mut lines = edited.text.split_inclusive('\n');
        for line in text.lines_apart_from(&path) {
            prop_assert!(lines.any(|kept| kept == line), "{line:?} is gone, for a change at {path} of\n{text}\nto\n{}", edited.text);
        }
    }

    #[test]
    fn a_glance_is_never_wrong(lines in prop::collection::vec(prop::sample::select(generate::MISLEADING_LINES), 0..4), at in 0..3_usize) {
        let mut all = vec!["apiVersion: v1\n", "kind: ConfigMap\n"];
        all.splice(at..at, lines);
        let text = all.concat();
        if let (Some(glance), Ok(Reading { value, .. })) = (glance(&text), read(&text, Syntax::Yaml)) {
            prop_assert!(value["kind"] == glance.kind && value["apiVersion"] == glance.api_version && value.get("items").is_none(), "{text}");
        }
    }
}

#[test]
fn a_word_is_found_however_it_is_spelt() {
    for key in [
        "storage",
        "'storage'",
        r#""stor\x61ge""#,
        "? \"stor\\\n  age\"\n",
        "!!binary c3RvcmFnZQ==",
    ] {
        let text = format!("{key}: 1\n");
        assert!(value_of(&text) == json!({"storage": 1}) && may_hold(&text, "storage"), "{text}");
    }
    assert!(!may_hold("expr: remote_storage_bytes", "storage"));
}
