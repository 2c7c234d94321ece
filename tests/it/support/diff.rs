//! Holds `diff -o json` against what an apply really changes.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

use super::applier::Applier;

/// What controllers write in their own time, and the appliers' records.
const UPKEEP: &str = "/status /metadata/managedFields /metadata/resourceVersion /metadata/generation \
    /metadata/uid /metadata/annotations/kubectl.kubernetes.io /metadata/annotations/deployment.kubernetes.io \
    /metadata/annotations/deprecated.daemonset /metadata/annotations/volume. /metadata/annotations/pv.";
/// The live objects that `manifests` name, by kind and name.
pub fn state(real: Applier, manifests: &str) -> BTreeMap<String, Value> {
    let found = real.kubectl("get --ignore-not-found -o json -f -").on(manifests).stdout;
    let found: Value = serde_json::from_str(&found).unwrap_or_default();
    let objects = found["items"].as_array().cloned().unwrap_or(vec![found]);
    let alive = objects.into_iter().filter(|it| {
        it["metadata"]["uid"].is_string() && it["metadata"]["deletionTimestamp"].is_null()
    });
    alive.map(|it| (format!("{} {}", it["kind"], it["metadata"]["name"]), it)).collect()
}

/// Where the report and the two states disagree.
pub fn mismatches(
    report: &str,
    before: &BTreeMap<String, Value>,
    after: &BTreeMap<String, Value>,
) -> Vec<String> {
    let report: Value = serde_json::from_str(report).expect(report);
    let objects = report["objects"].as_array().unwrap().iter();
    let named: BTreeMap<_, _> =
        objects.map(|it| (format!("{} {}", it["kind"], it["name"]), it)).collect();
    let mut wrong = Vec::new();
    for name in before.keys().chain(after.keys()).chain(named.keys()).unique() {
        let (mut changed, said) = (Vec::new(), named.get(name).copied().unwrap_or(&Value::Null));
        let action = match (before.get(name), after.get(name)) {
            (None, None) => None,
            (None, Some(_)) => Some("create"),
            (Some(_), None) => Some("delete"),
            (Some(old), Some(new)) if old["metadata"]["uid"] != new["metadata"]["uid"] => {
                Some("recreate")
            }
            (Some(old), Some(new)) => {
                differences(old, new, "", &mut changed);
                (!changed.is_empty()).then_some("update")
            }
        };
        let fields =
            said["fields"].as_array().filter(|_| action == Some("update")).into_iter().flatten();
        let fields = fields.map(|field| field["path"].as_str().unwrap()).collect_vec();
        let is_one = |a: &str, b: &str| {
            format!("{a}/").starts_with(&format!("{b}/")) || b.starts_with(&format!("{a}/"))
        };
        // `differences` passes over empty maps, but a new `emptyDir: {}` is a real change.
        let is_a_new_empty_map = |path: &str| {
            before[name].pointer(path).is_none()
                && after[name].pointer(path).is_some_and(|new| *new == serde_json::json!({}))
        };
        let is_real =
            |path: &str| is_a_new_empty_map(path) || changed.iter().any(|real| is_one(real, path));
        let has_another_value = said["fields"]
            .as_array()
            .filter(|_| action == Some("update"))
            .into_iter()
            .flatten()
            .any(|field| {
                let real = after[name].pointer(field["path"].as_str().unwrap());
                let is_plain = !field["after"].to_string().contains(['{', '[', '<'])
                    && !field["after"].is_null();
                let as_text = |value: &Value| value.to_string().replace('"', "");
                is_plain && real.is_none_or(|real| as_text(real) != as_text(&field["after"]))
            });
        // A controller makes new pods exactly when its template has changed.
        let rolls = ["\"Deployment", "\"StatefulSet", "\"DaemonSet"]
            .iter()
            .any(|kind| name.starts_with(kind))
            && changed.iter().any(|path| path.starts_with("/spec/template/"));
        if said["action"].as_str() != action
            || has_another_value
            || changed.iter().any(|real| !fields.iter().any(|field| is_one(real, field)))
            || fields.iter().any(|field| !is_real(field))
            || (said["restartsPods"] == true) != rolls
        {
            wrong.push(format!("{name}: really {action:?} {changed:?}, but the diff says {said}"));
        }
    }
    wrong
}

fn differences(old: &Value, new: &Value, path: &str, found: &mut Vec<String>) {
    let is_map = |value: &Value| value.is_object() || value.is_null();
    match (old, new) {
        _ if old == new || UPKEEP.split(' ').any(|upkeep| path.starts_with(upkeep)) => {}
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                differences(old, new, &format!("{path}/{index}"), found);
            }
        }
        _ if is_map(old) && is_map(new) => {
            for key in [old, new]
                .into_iter()
                .flat_map(Value::as_object)
                .flat_map(|map| map.keys())
                .unique()
            {
                differences(
                    &old[key],
                    &new[key],
                    &format!("{path}/{}", key.replace('/', "~1")),
                    found,
                );
            }
        }
        _ => found.push(path.into()),
    }
}
