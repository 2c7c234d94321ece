//! What Helm recorded of a release.

use std::collections::HashMap;
use std::io::Read;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Unreadable;
use crate::manifest::{Field, Identity, Object, ObjectId, Objects};
use crate::places::SecretValue;
use crate::stream::Source;

const MOST_BYTES: u64 = 256 << 20;

/// The revision that an upgrade would start from.
pub struct Release {
    pub namespace: String,
    pub is_server_side: bool,
    pub objects: Objects,
    by_identity: HashMap<Identity, ObjectId>,
}

/// A release as an answer, and in a snapshot.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    pub namespace: String,
    pub server_side: bool,
    pub objects: Vec<Value>,
}

/// The parts of Helm's own record that we use.
#[derive(Deserialize)]
struct Record {
    #[serde(default)]
    manifest: String,
    #[serde(default)]
    apply_method: String,
}

impl Release {
    pub fn object(&self, identity: &Identity) -> Option<&Object> {
        self.by_identity.get(identity).map(|&id| &self.objects[id])
    }

    pub(super) fn from_value(value: Value) -> Option<Self> {
        let Summary { namespace, server_side, objects: values } =
            serde_json::from_value(value).ok()?;
        let mut objects = Objects::new(Some(&namespace));
        values.into_iter().try_for_each(|value| objects.push(value).map(drop)).ok()?;
        let by_identity = objects.ids_by_identity();
        Some(Self { namespace, is_server_side: server_side, objects, by_identity })
    }
}

/// Picks from the Secrets or ConfigMaps of a release's history as Helm does: the deployed
/// revision, else the last.
pub(super) fn summarize(name: &str, mut history: Vec<Value>) -> Result<Vec<Value>> {
    let label = |record: &Value, key: &str| {
        record["metadata"]["labels"][key].as_str().unwrap_or_default().to_owned()
    };
    let namespaces: Vec<_> = history
        .iter()
        .filter_map(|record| record["metadata"]["namespace"].as_str())
        .unique()
        .collect();
    if namespaces.len() > 1 {
        bail!("a release {name} is in each of {}; pass -n NAMESPACE", namespaces.join(", "));
    }
    let namespace = namespaces.concat();
    history.sort_by_key(|record| label(record, "version").parse::<u64>().ok());
    let Some(last) = history.last().filter(|last| label(last, "status") != "uninstalled") else {
        return Ok(Vec::new());
    };
    let current =
        history.iter().rfind(|record| label(record, "status") == "deployed").unwrap_or(last);

    let unreadable = || Unreadable(format!("Helm's record of release {name} cannot be decoded"));
    let Record { manifest: text, mut apply_method } = decode(current).ok_or_else(unreadable)?;
    let manifest = [Source { name: format!("the manifest of release {name}"), text }];
    let objects = crate::input::objects_of(&manifest, None)
        .map_err(|error| Unreadable(format!("{error:#}")))?;
    if !std::ptr::eq(current, last) {
        apply_method = decode(last).ok_or_else(unreadable)?.apply_method;
    }
    let summary = Summary {
        namespace,
        server_side: apply_method == "ssa",
        objects: objects.iter().map(|object| object.value().clone()).collect(),
    };
    Ok(vec![serde_json::to_value(summary)?])
}

fn decode(stored: &Value) -> Option<Record> {
    let encoded = match stored["kind"].as_str() {
        Some("ConfigMap") => stored["data"]["release"].as_str()?.into(),
        _ => SecretValue::of(&Field::root(stored), "release").bytes()?,
    };
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let mut json = Vec::new();
    let is_packed = GzDecoder::new(&*bytes).take(MOST_BYTES).read_to_end(&mut json).is_ok();
    serde_json::from_slice(if is_packed { &json } else { &bytes }).ok()
}
