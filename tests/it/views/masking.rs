//! A Secret's value is put into random fields, in each encoding. No output may show it.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::support::*;

const MAP: usize = 1;
const PLACES: [(usize, &str); 9] = [
    (MAP, "/data/text"),
    (MAP, "/metadata/annotations/note"),
    (2, "/spec/template/spec/containers/0/args/0"),
    (2, "/spec/template/spec/containers/0/livenessProbe/httpGet/path"),
    (2, "/spec/template/spec/containers/0/env/0/value"),
    (2, "/spec/template/metadata/annotations/note"),
    (3, "/spec/deep/list/0"),
    (3, "/spec/text"),
    (4, "/metadata/annotations/note"),
];
const SURROUNDINGS: [&str; 4] =
    ["@", "run @ now", "first line\nsecond @\nthird VERSION\n", "{\"a\": \"x@y\"}"];
const COMMANDS: [&str; 5] =
    ["diff", "diff --expand --reveal-env *", "plan --reveal-env *", "check", "snapshot"];

/// Each spelling, and a part of it that gives the value away.
fn spellings(value: &str) -> [(String, String); 4] {
    let escaped = utf8_percent_encode(value, NON_ALPHANUMERIC).to_string();
    let spellings = [
        value.into(),
        escaped,
        BASE64_STANDARD.encode(value),
        BASE64_STANDARD.encode(format!("user:{value}")),
    ];
    spellings.map(|spelling: String| (spelling.clone(), spelling[8..16].into()))
}

fn release(dice: &mut TestRng, value: &str, version: &str) -> Vec<Value> {
    let metadata = json!({"name": "web", "namespace": "shop", "annotations": {"note": version}});
    let container = json!({"name": "main", "image": "app", "args": [version], "env": [{"name": "PLAIN", "value": version}], "livenessProbe": {"httpGet": {"port": 80, "path": "/"}}});
    let mut objects = vec![
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"any": BASE64_STANDARD.encode(value)}}),
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"text": "", "version": version}}),
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"template": {"metadata": {"annotations": {"note": ""}}, "spec": {"containers": [container]}}}}),
        json!({"apiVersion": "example.test/v1", "kind": "Thing", "metadata": metadata, "spec": {"text": "", "deep": {"list": [""]}}}),
        json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 80}]}}),
    ];
    let mut roll = |sides: usize| dice.next_u32() as usize % sides;
    for _ in 0..6 {
        let (object, pointer) = PLACES[roll(PLACES.len())];
        let text = SURROUNDINGS[roll(SURROUNDINGS.len())]
            .replace("VERSION", version)
            .replace('@', &spellings(value)[roll(4)].0);
        *objects[object].pointer_mut(pointer).unwrap() = text.into();
    }
    objects
}

#[test]
fn a_secrets_value_is_in_no_output() {
    for seed in 0..24 {
        let mut dice = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let [old, new] =
            [(); 2].map(|()| format!("{:08x}/+ &{:08x}", dice.next_u32(), dice.next_u32()));
        let stream = |objects: &[Value]| {
            objects.iter().map(|object| format!("---\n{object}\n")).collect::<String>()
                + "# The end\n"
        };
        let (live, input) = (release(&mut dice, &old, "one"), release(&mut dice, &new, "two"));
        let sandbox = Sandbox::new();
        let config = json!({"patches": [{"select": {"kind": "Thing"}, "merge": {"spec": null}}], "keep": [{"select": {"kind": "Service"}, "paths": ["/metadata/annotations/note"]}]});
        // With every other seed most objects are new, and so are shown whole.
        sandbox.write("live.yaml", stream(&live[..if seed % 2 == 0 { live.len() } else { 1 }]));
        sandbox.write("unclobber.yaml", config.to_string());
        for command in COMMANDS {
            let format = ["text", "json", "markdown", "github"][usize::from(seed) / 2 % 4];
            let format = if command == "snapshot" { String::new() } else { format!("-o {format}") };
            let call = sandbox.command(&format!(
                "unclobber {command} {format} --live-file live.yaml --applier kubectl"
            ));
            let ran = call.on(stream(&input));
            assert!(ran.code <= 1, "seed {seed}, {command}: {}", ran.stderr);
            let said = ran.stdout + &ran.stderr;
            for (_, part) in spellings(&old).into_iter().chain(spellings(&new)) {
                assert!(!said.contains(&part), "seed {seed}, {command}: {part} is in\n{said}");
            }
        }
    }
}

#[test]
fn common_values_names_and_the_word_env_stay_visible() {
    let release = |level: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: warehouse}}\nstringData: {{a: admin, b: '5432', c: 'true', d: warehouse}}\n---\n\
         apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata: {{env: {level}, line: {level} admin 5432 true warehouse, apiKey: hush-{level}}}\n"
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write("live.yaml", release("staging"));
    let diff = sandbox
        .command("unclobber diff --live-file live.yaml --applier kubectl -n a")
        .on(release("prod"))
        .ok();
    assert_mentions(
        &diff,
        &["data.env: staging → prod", "prod admin 5432 true warehouse", "data.apiKey"],
    );
    assert!(!leaks(&diff), "{diff}");
}

#[test]
fn a_secret_that_is_a_word_of_a_marker_leaves_the_marker_whole() {
    let secret = |password: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\nstringData: {{password: {password}}}\n"
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write("live.yaml", secret("withheld"));
    let command = "unclobber diff --live-file live.yaml --applier kubectl -n a";
    let diff = sandbox.command(command).on(secret("changed")).ok();
    assert_mentions(&diff, &[r#""<withheld>" → "<withheld, changed>""#]);
}
