//! The closed world. A field of a controller's resource is understood if a struct reads it, and
//! harmless if the table says why. Any other field makes the app unchecked.

mod harmless;
#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_ignored::Path;
use serde_json::Value;

use harmless::HARMLESS;

/// A null under one of these keys is the user's own data.
const FREE_FORM: [&str; 3] = ["values", "valuesObject", "elements"];

pub struct ReadSpec<T> {
    pub spec: T,
    /// Paths with dots, without the indexes of lists.
    pub unknown: Vec<String>,
}

/// Reads the `spec` of `resource`.
pub fn read<T: DeserializeOwned>(resource: &Value) -> Result<ReadSpec<T>> {
    let kind = resource["kind"].as_str().unwrap_or_default();
    let (spec, mut ignored) = read_all(resource)?;
    ignored.retain(|path| reason(kind, path).is_none());
    // Such as an Application's `operation`, which starts a sync with options of its own.
    let keys = resource.as_object().into_iter().flat_map(|map| map.keys());
    let others = keys.filter(|key| {
        !["apiVersion", "kind", "metadata", "spec", "status"].contains(&key.as_str())
    });
    let unknown = ignored.iter().map(|path| format!("spec.{path}")).chain(others.cloned());
    Ok(ReadSpec { spec, unknown: unknown.unique().collect() })
}

/// With each path that `T` does not read.
fn read_all<T: DeserializeOwned>(resource: &Value) -> Result<(T, Vec<String>)> {
    let (spec, mut ignored) = (without_nulls(&resource["spec"]), Vec::new());
    let spec = if spec.is_null() { Value::Object(Default::default()) } else { spec };
    let mut note = |path: Path| ignored.push(keys_of(&path).join("."));
    let read = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(&spec, &mut note));
    // serde's own message could quote a value.
    let read = read.map_err(|error| {
        anyhow!("`spec.{}` has a value that its CRD does not allow", error.path())
    })?;
    Ok((read, ignored))
}

/// Why a field that no struct reads changes nothing that we judge.
fn reason(kind: &str, path: &str) -> Option<&'static str> {
    let path = path.replace("matrix.generators.", "").replace("merge.generators.", "");
    let path = path.replace("sources.", "source.");
    let is_it =
        |row: &&harmless::HarmlessRow| row.kinds.contains(&kind) && row.paths.contains(&&*path);
    HARMLESS.iter().find(is_it).map(|row| row.reason)
}

fn keys_of(path: &Path) -> Vec<String> {
    match path {
        Path::Root => Vec::new(),
        Path::Map { parent, key } => [keys_of(parent), vec![key.clone()]].concat(),
        Path::Seq { parent, .. }
        | Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => keys_of(parent),
    }
}

/// The API server drops them.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        Value::Object(map) => {
            let set = map.iter().filter(|(_, value)| !value.is_null());
            let inner = |key: &str, value: &Value| {
                if FREE_FORM.contains(&key) { value.clone() } else { without_nulls(value) }
            };
            set.map(|(key, value)| (key.clone(), inner(key, value))).collect()
        }
        other => other.clone(),
    }
}
