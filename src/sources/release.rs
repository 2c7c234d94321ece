//! What Helm recorded of a release.

use std::io::Read;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::answer::Unreadable;
use crate::catalog::SecretValue;
use crate::changeset::StoredRelease;
use crate::manifest::Field;
use crate::stream::Source;

const MAX_BYTES: u64 = 256 << 20;

/// The parts of Helm's own record that we use.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct HelmRecord {
    pub manifest: String,
    pub apply_method: String,
    /// Flux can store the record in another namespace than the release's own.
    namespace: Option<String>,
    /// The values that the user has given.
    pub config: Value,
    chart: Chart,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chart {
    values: Value,
    templates: Option<Vec<Template>>,
}

#[derive(Deserialize)]
struct Template {
    /// In base64.
    data: Option<String>,
}

impl HelmRecord {
    /// From the Secret or ConfigMap that Helm stores it in.
    pub fn decode(stored: &Value) -> Option<Self> {
        let encoded = match stored["kind"].as_str() {
            Some("ConfigMap") => stored["data"]["release"].as_str()?.into(),
            _ => SecretValue::of(&Field::root(stored), "release").bytes()?,
        };
        let bytes = BASE64_STANDARD.decode(encoded).ok()?;
        let mut json = Vec::new();
        let is_packed = GzDecoder::new(&*bytes).take(MAX_BYTES).read_to_end(&mut json).is_ok();
        serde_json::from_slice(if is_packed { &json } else { &bytes }).ok()
    }

    /// Whether a template of the chart itself may read the cluster. Helm stores no subcharts.
    pub fn has_lookup(&self) -> bool {
        let encoded = self.chart.templates.iter().flatten().filter_map(|it| it.data.as_ref());
        encoded
            .flat_map(|data| BASE64_STANDARD.decode(data))
            .any(|text| memchr::memmem::find(&text, b"lookup").is_some())
    }

    /// The chart's own values.
    pub fn defaults(&self) -> &Value {
        &self.chart.values
    }

    pub fn own_namespace(&self) -> Option<&str> {
        self.namespace.as_deref().filter(|name| !name.is_empty())
    }

    /// Each text among the user's values and the chart's own.
    pub fn values(&self) -> impl Iterator<Item = String> {
        [&self.config, &self.chart.values]
            .into_iter()
            .flat_map(|values| Field::root(values).descendants())
            .filter_map(|field| field.text())
    }
}

/// Picks from the Secrets or ConfigMaps of a release's history as Helm does: the deployed
/// revision, else the last.
pub(super) fn summarize(
    name: &str,
    is_latest: bool,
    mut history: Vec<Value>,
) -> Result<Vec<Value>> {
    let label = |record: &Value, key: &str| {
        record["metadata"]["labels"][key].as_str().unwrap_or_default().to_owned()
    };
    let namespaces = history.iter().filter_map(|record| record["metadata"]["namespace"].as_str());
    let namespaces: Vec<_> = namespaces.unique().collect();
    if namespaces.len() > 1 {
        bail!("a release {name} is in each of {}; pass -n NAMESPACE", namespaces.join(", "));
    }
    let namespace = namespaces.concat();
    history.sort_by_key(|record| label(record, "version").parse::<u64>().ok());
    let Some(last) = history.last().filter(|last| label(last, "status") != "uninstalled") else {
        return Ok(Vec::new());
    };
    let current =
        history.iter().rfind(|it| !is_latest && label(it, "status") == "deployed").unwrap_or(last);

    let unreadable = || Unreadable(format!("Helm's record of release {name} cannot be decoded"));
    let record = HelmRecord::decode(current).ok_or_else(unreadable)?;
    let values = record.values().collect();
    let HelmRecord { manifest: text, mut apply_method, namespace: own_namespace, .. } = record;
    let manifest =
        [Source { name: format!("the manifest of release {name}"), text, is_file: false }];
    let objects = crate::input::objects_of(&manifest, None)
        .map_err(|error| Unreadable(format!("{error:#}")))?;
    if !std::ptr::eq(current, last) {
        apply_method = HelmRecord::decode(last).ok_or_else(unreadable)?.apply_method;
    }
    let summary = StoredRelease {
        namespace: own_namespace.filter(|own| !own.is_empty()).unwrap_or(namespace),
        server_side: apply_method == "ssa",
        pending: label(last, "status").starts_with("pending-"),
        objects: objects.iter().map(|object| object.value().clone()).collect(),
        values,
    };
    Ok(vec![serde_json::to_value(summary)?])
}
