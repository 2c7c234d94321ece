//! Properties of generated documents. The seed is fixed; `PROPTEST_CASES` runs more.

mod generate;
mod kubectl;

use std::borrow::Cow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::edit::{edit_lines, edit_whole};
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
            let edited = edit(document, Syntax::Yaml, None, &json!({"a": text, &text: value})).unwrap();
            prop_assert_eq!(value_of(&edited.text), json!({"a": text, &text: value}));
        }
    }

    #[test]
    fn an_edit_reads_back_and_other_lines_keep_their_bytes(node in Node::document(), style in Dice::any(), change in Dice::any(), new in Node::any()) {
        let text = node.write(style);
        let mut wanted = node.value();
        prop_assert_eq!(&value_of(&text.to_string()), &wanted);

        let path = generate::change(&mut wanted, change, new.value());
        for edited in [edit_lines(&text.to_string(), Cow::Owned(node.value()), &wanted), edit_whole(&text.to_string(), &wanted)] {
            let edited = edited.ok_or_else(|| TestCaseError::fail(format!("no edit at {path} of\n{text}")))?;
            prop_assert_eq!(&value_of(&edited), &wanted);
            let mut lines = edited.split_inclusive('\n');
            for line in text.lines_apart_from(&path) {
                prop_assert!(lines.any(|kept| kept == line), "{line:?} is gone, for a change at {path} of\n{text}\nto\n{edited}");
            }
        }
    }

    #[test]
    fn sniffing_is_never_wrong(lines in prop::collection::vec(prop::sample::select(generate::MISLEADING_LINES), 0..4), at in 0..3_usize) {
        let mut all = vec!["apiVersion: v1\n", "kind: ConfigMap\n"];
        all.splice(at..at, lines);
        let text = all.concat();
        if let (Some(header), Ok(Reading { value, .. })) = (sniff(&text), read(&text, Syntax::Yaml)) {
            prop_assert!(value["kind"] == header.kind && value["apiVersion"] == header.api_version && value.get("items").is_none(), "{text}");
        }
    }
}

#[test]
fn sniffing_sees_a_key_at_any_offset() {
    for length in 0..600 {
        let text = format!("apiVersion: v1\ndata:\n  a: {}\nkind: List", "b".repeat(length));
        assert_eq!(sniff(&text).map(|header| header.kind), Some("List"), "{length}");
        assert_eq!(sniff(&format!("{text}\nitems:")), None, "{length}");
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
    assert!(!may_hold("expr: remote_storage_bytes\nsummary: No more storage.", "storage"));
}

#[test]
fn a_line_edit_that_is_misled_gives_up() {
    for (text, path) in
        [("a: &x\n  b: 1\nc: *x\n", "/a/b"), ("a: \"x\nb: y\"\n<<: {b: 1, c: 1}\n", "/b")]
    {
        let current = value_of(text);
        let mut wanted = current.clone();
        *wanted.pointer_mut(path).unwrap() = 2.into();
        assert!(line_edit::edit(text, &current, &wanted).is_some(), "{text}");
        assert_eq!(edit_lines(text, Cow::Borrowed(&current), &wanted), None);
    }
}

#[test]
fn an_item_keeps_its_lines_beside_a_new_one_of_the_same_name() {
    let text = "- name: 'a'\n  b: ~\n";
    let wanted = json!([{"name": "a"}, {"name": "a", "b": null}]);
    let expected = Some(format!("- name: a\n{text}"));
    assert_eq!(edit_whole(text, &wanted), expected);
    assert_eq!(edit_lines(text, Cow::Owned(value_of(text)), &wanted), expected);
}
