//! Every stream under every rule, with kubectl as the reader.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::{claims, files};
use crate::support::*;

const FLAGS: &str = "--allow-unmatched --namespace-label team=on --storage-class fast --lift-env *";

#[test]
#[ignore = "needs scripts/test"]
fn no_rule_changes_no_byte() {
    for (name, input) in files("UNCLOBBER_CORPUS") {
        assert!(configured("{}").on(&input).ok() == input, "{name}");
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn all_rules_do_their_job_and_nothing_else() {
    for (name, input) in files("UNCLOBBER_CORPUS") {
        let ran = unclobber(FLAGS).on(&input);
        assert!(!ran.stderr.contains("rewritten-document"), "{name}: {}", ran.stderr);
        let output = ran.ok();
        assert!(unclobber(FLAGS).on(&output).ok() == output, "{name} changes again");

        let after = read_by_kubectl(&output).unwrap();
        for object in after.iter().filter(|object| object["kind"] != "CustomResourceDefinition") {
            let has_class = |claim: &&Value| claim["storageClassName"] == "fast";
            assert!(claims(object).iter().all(has_class), "{name}: {}", object["metadata"]["name"]);
            assert!(
                object["kind"] != "Namespace" || object["metadata"]["labels"]["team"] == "on",
                "{name}"
            );
        }
        let (before, after) = (essence(read_by_kubectl(&input).unwrap()), essence(after));
        assert_eq!(before.len(), after.len(), "{name}");
        for (before, after) in before.iter().zip(&after) {
            assert_eq!(
                json_patch::diff(before, after).0,
                [],
                "{name}: {}",
                before["metadata"]["name"]
            );
        }
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn skipping_documents_never_changes_the_output() {
    let rules =
        ["--namespace-label a=b", "--service-label a=b", "--storage-class fast", "--lift-env *"];
    for ((name, input), rule) in files("UNCLOBBER_CORPUS").iter().cartesian_product(rules) {
        let [skipping, whole] =
            ["", "--parse-all"].map(|flag| unclobber(rule).args(flag).on(input));
        assert!(
            (skipping.code, skipping.stdout, skipping.stderr)
                == (whole.code, whole.stdout, whole.stderr),
            "{name} {rule}"
        );
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn a_label_on_every_object_changes_no_other_line_and_check_is_silent() {
    for (name, input) in files("UNCLOBBER_CORPUS") {
        let diff =
            configured("patches: [{merge: {metadata: {labels: {added: here}}}}]").on(&input).diff();
        let is_unasked = |line: &&str| {
            !line.starts_with([' ', '…', '\\'])
                && !line.contains("added: here")
                && !line.contains("labels:")
        };
        assert_eq!(diff.lines().filter(is_unasked).collect_vec(), [""; 0], "{name}");
        let check = unclobber("check").on(&input);
        assert_eq!(check.code, 0, "{name}: {}", check.stdout);
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn init_suggests_rules_that_match_and_plan_shows_no_secret() {
    for (name, input) in files("UNCLOBBER_CORPUS") {
        let config = unclobber("init").on(&input).ok();
        assert!(
            config.lines().count() < 80 && configured(&config).on(&input).ok() == input,
            "{name}"
        );
        let ran = configured(&config.replace("\n# ", "\n")).arg("plan").on(&input);
        assert_eq!(ran.code, 0, "{name}: {}{}", ran.stdout, ran.stderr);

        let output = read_by_kubectl(unclobber(FLAGS).on(&input).ok()).unwrap();
        let ours = output
            .iter()
            .filter(|object| object["metadata"]["annotations"]["unclobber/env-of"].is_string());
        let stored =
            ours.flat_map(|secret| secret["data"].as_object().unwrap().values()).collect_vec();
        for format in ["text", "json"] {
            let plan = unclobber(FLAGS).args("plan -o").arg(format).on(&input).ok();
            for value in stored.iter().filter(|value| decoded(value).len() > 8) {
                let forms = [
                    value.as_str().unwrap().to_owned(),
                    format!("value: {}", decoded(value)),
                    format!("value: {:?}", decoded(value)),
                ];
                assert!(!forms.iter().any(|form| plan.contains(form)), "{name}: {forms:?}");
            }
        }
    }
}

/// The objects with env as containers see it, and without the fields that the rules set.
fn essence(objects: Vec<Value>) -> Vec<Value> {
    let is_ours =
        |object: &Value| object["metadata"]["annotations"]["unclobber/env-of"].is_string();
    let (ours, mut objects): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_ours);
    let key = |object: &Value, name: &Value| format!("{}/{name}", object["metadata"]["namespace"]);
    let secrets: HashMap<_, _> = ours
        .iter()
        .map(|secret| (key(secret, &secret["metadata"]["name"]), &secret["data"]))
        .collect();
    join_env_files(&mut objects);
    for object in objects.iter_mut().filter(|object| object["kind"] != "CustomResourceDefinition") {
        let owner = object.clone();
        normalise(object, &|reference| {
            Some(decoded(
                &secrets.get(&key(&owner, &reference["name"]))?[reference["key"].as_str()?],
            ))
        });
    }
    objects
}

fn normalise(value: &mut Value, lifted: &dyn Fn(&Value) -> Option<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| normalise(item, lifted)),
        Value::Object(map) => {
            if let Some(Value::String(literal)) =
                map.get_mut("value").filter(|value| !value.to_string().contains("$("))
            {
                *literal = literal.replace("$$", "$");
            }
            if let Some(seen) =
                map.get("valueFrom").and_then(|source| lifted(&source["secretKeyRef"]))
            {
                assert!(map.insert("value".into(), seen.into()).is_none());
                map.remove("valueFrom");
            }
            map.values_mut().for_each(|child| normalise(child, lifted));
            let is_set_by_us = |key: &str, value: &Value| {
                matches!(
                    key,
                    "storageClassName" | "storageClass" | "class" | "unclobber/env-checksum"
                ) && value.is_string()
                    || (key, value) == ("team", &"on".into())
            };
            map.retain(|key, value| {
                !is_set_by_us(key, value) && !value.is_null() && *value != serde_json::json!({})
            });
        }
        _ => {}
    }
}

/// MinIO sees the union of a Tenant's `spec.env` and its `config.env`.
fn join_env_files(objects: &mut [Value]) {
    for tenant in objects.iter().positions(|object| object["kind"] == "Tenant").collect_vec() {
        let name = objects[tenant]["spec"]["configuration"]["name"].clone();
        let variables = objects[tenant]["spec"]["env"].take();
        let line = |item: &Value| {
            format!(
                "export {}=\"{}\"",
                item["name"].as_str().unwrap(),
                item["value"].as_str().unwrap()
            )
        };
        let secret = objects
            .iter_mut()
            .find(|object| object["kind"] == "Secret" && object["metadata"]["name"] == name)
            .unwrap();
        let file = &mut secret["stringData"]["config.env"];
        let lines = file.as_str().unwrap().lines().map(String::from);
        *file = lines.chain(variables.as_array().into_iter().flatten().map(line)).collect();
    }
}
