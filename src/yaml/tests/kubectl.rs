//! kubectl decides what YAML means.

use std::process::Command;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::generate::{Dice, Node, awkward_text};
use crate::yaml::{Syntax, block, read};

const HEAD: &str = "apiVersion: v1\nkind: X\n";

fn samples<T>(strategy: impl Strategy<Value = T>, count: usize) -> Vec<T> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// What kubectl makes of each body, in one run. It reads on after a file that it cannot read.
fn read_by_kubectl(bodies: &[String]) -> Vec<Option<Value>> {
    let folder = tempfile::tempdir().unwrap();
    for (index, body) in bodies.iter().enumerate() {
        std::fs::write(
            folder.path().join(format!("{index}.yaml")),
            format!("{HEAD}metadata: {{name: '{index}'}}\n{body}"),
        )
        .unwrap();
    }
    let output = Command::new("kubectl")
        .args(["patch", "--local", "--type=merge", "-p", "{}", "-o", "json", "-f"])
        .arg(folder.path())
        .env("KUBECONFIG", folder.path().join("none"))
        .output()
        .unwrap();
    let mut values = vec![None; bodies.len()];
    for object in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let Value::Object(mut object) = object.unwrap() else { panic!("kubectl prints objects") };
        let index: usize = object["metadata"]["name"].as_str().unwrap().parse().unwrap();
        object.retain(|key, _| !["apiVersion", "kind", "metadata"].contains(&key.as_str()));
        values[index] = Some(with_large_numbers_as_floats(object.into()));
    }
    values
}

fn with_large_numbers_as_floats(value: Value) -> Value {
    match value {
        Value::Number(number) if !number.is_i64() => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(with_large_numbers_as_floats).collect(),
        Value::Object(map) => {
            map.into_iter().map(|(key, value)| (key, with_large_numbers_as_floats(value))).collect()
        }
        other => other,
    }
}

fn assert_agreement(bodies: Vec<String>) {
    let theirs = read_by_kubectl(&bodies);
    let ours = bodies.iter().map(|body| {
        read(&format!("top: 0\n{body}"), Syntax::Yaml).ok().map(|mut reading| {
            reading.value.as_object_mut().unwrap().shift_remove("top");
            reading.value
        })
    });
    let disagreements =
        bodies.iter().zip(ours).zip(&theirs).filter(|((_, ours), theirs)| ours != *theirs);
    let report = disagreements
        .map(|((body, ours), theirs)| format!("{body:?}: we read {ours:?}, kubectl {theirs:?}"))
        .join("\n");
    assert!(report.is_empty(), "{report}");
    assert!(theirs.iter().flatten().count() > bodies.len() / 2, "kubectl read too few");
}

#[test]
#[ignore = "needs scripts/test"]
fn we_read_scalars_as_kubectl_does() {
    let places = |text: String| {
        [
            format!("v: {text}\n"),
            format!("v: [{text}]\n"),
            format!("v:\n  {text}: a\n"),
            format!("v: {{a: \"{text}\"}}\n"),
        ]
    };
    assert_agreement(
        samples(awkward_text(), 2500)
            .into_iter()
            .unique()
            .flat_map(places)
            .filter(|body| !body.contains("\n---"))
            .collect(),
    );
}

#[test]
#[ignore = "needs scripts/test"]
fn we_end_a_tag_where_kubectl_does() {
    let places = |tag| {
        [
            format!("v: [{tag} b]\n"),
            format!("v: [a,{tag} é, {tag}\n  c]\n"),
            format!("v: {{k: {tag} 1}}\n"),
            format!("v: {tag} b\n"),
        ]
    };
    let tags = samples("!(!|!str|<a>)?[a,\\[\\]]{0,4}", 300);
    assert_agreement(tags.into_iter().unique().flat_map(places).collect());
}

#[test]
#[ignore = "needs scripts/test"]
fn we_read_documents_as_kubectl_does() {
    assert_agreement(
        samples((Node::document(), Dice::any()), 1000)
            .into_iter()
            .map(|(node, dice)| node.write(dice).to_string())
            .collect(),
    );
}

#[test]
#[ignore = "needs scripts/test"]
fn kubectl_reads_back_the_strings_that_we_write() {
    let values = samples(prop_oneof![awkward_text(), any::<String>()], 2000)
        .into_iter()
        .map(|text| json!({"v": { &text: [text] }}))
        .collect_vec();
    for (value, read) in values.iter().zip(read_by_kubectl(&values.iter().map(block).collect_vec()))
    {
        assert_eq!(read.as_ref(), Some(value));
    }
}
