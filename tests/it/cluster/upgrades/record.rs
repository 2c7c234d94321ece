//! Writes the live state and the verdict of a case, for `tests/replay`.

use itertools::Itertools;
use serde_json::{Value, json};

use super::copy::Copy;
use crate::support::*;

pub fn is_wanted() -> bool {
    std::env::var_os("UNCLOBBER_RECORD").is_some()
}

/// In full, each object that a snapshot has, and Helm's record of the release.
pub fn live_objects(copy: &Copy, manifests: &str) -> Vec<Value> {
    let snapshot =
        objects(&copy.unclobber("snapshot --context local").on(manifests).ok()).remove(0);
    let found = snapshot["sought"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|found| found.as_array().unwrap());
    let namespace = &copy.cluster.namespace;
    let is_of_another_test = |object: &Value| {
        let place = object["metadata"]["namespace"]
            .as_str()
            .or(object["metadata"]["name"].as_str())
            .unwrap();
        place.contains("test-")
            && !format!("{place}-").replace('.', "-").contains(&format!("{namespace}-"))
    };
    let names = found.filter(|object| object["kind"].is_string() && !is_of_another_test(object)).map(|object| {
        let metadata = json!({"name": object["metadata"]["name"], "namespace": object["metadata"]["namespace"]});
        format!("---\n{}\n", json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": metadata}))
    });
    let named = copy
        .cluster
        .command("kubectl get --ignore-not-found --show-managed-fields -o json -f -")
        .on(names.unique().join(""));
    let releases = copy.cluster.kubectl("get secrets -l owner=helm -o json").run();
    let lists = [named.stdout, releases.stdout]
        .map(|json| serde_json::from_str::<Value>(&json).unwrap_or_default());
    let objects =
        lists.into_iter().flat_map(|list| list["items"].as_array().cloned().unwrap_or(vec![list]));
    objects.filter(Value::is_object).map(without_times).collect()
}

fn without_times(mut object: Value) -> Value {
    let metadata = object["metadata"].as_object_mut().unwrap();
    metadata
        .retain(|key, _| !["creationTimestamp", "resourceVersion", "generation"].contains(&&**key));
    for entry in
        metadata.get_mut("managedFields").into_iter().flat_map(|list| list.as_array_mut().unwrap())
    {
        entry
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !["time", "apiVersion", "fieldsType"].contains(&&**key));
    }
    object
}

pub fn write(case: &str, records: &[Value]) {
    let path = repository(&format!("testdata/upgrades/records/{case}.jsonl"));
    std::fs::write(path, records.iter().map(|record| format!("{record}\n")).join("")).unwrap();
}
