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

/// A record is at most 1 MiB in the cluster, so this leaves room for one that packs very well.
const MAX_BYTES: usize = 32 << 20;
/// A record that grows more than this is refused, once it is past `ALWAYS_READ`.
const MAX_GROWTH: usize = 200;
const ALWAYS_READ: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
pub enum BadRecord {
    #[error("cannot be decoded")]
    Damaged,
    #[error("unpacks to more than {} MiB, which is the limit for a record of its size", .0 >> 20)]
    TooLarge(usize),
}

impl BadRecord {
    pub fn of_release(self, name: &str) -> Unreadable {
        Unreadable(format!("Helm's record of release {name} {self}"))
    }
}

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
    chart: StoredChart,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredChart {
    values: Value,
    templates: Option<Vec<StoredTemplate>>,
}

#[derive(Deserialize)]
struct StoredTemplate {
    /// In base64.
    data: Option<String>,
}

impl HelmRecord {
    /// From the Secret or ConfigMap that Helm stores it in.
    pub fn decode(stored: &Value) -> Result<Self, BadRecord> {
        let encoded = match stored["kind"].as_str() {
            Some("ConfigMap") => stored["data"]["release"].as_str().map(Into::into),
            _ => SecretValue::of(&Field::root(stored), "release").bytes(),
        };
        let bytes = encoded.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
        let bytes = bytes.ok_or(BadRecord::Damaged)?;
        let limit = (bytes.len() * MAX_GROWTH).clamp(ALWAYS_READ, MAX_BYTES);
        let mut json = Vec::new();
        let unpacked = GzDecoder::new(&*bytes).take(limit as u64 + 1).read_to_end(&mut json);
        if json.len() > limit {
            return Err(BadRecord::TooLarge(limit));
        }
        let json = if unpacked.is_ok() { &json } else { &bytes };
        serde_json::from_slice(json).map_err(|_| BadRecord::Damaged)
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

/// A label of the Secret or ConfigMap that holds a record.
pub fn label<'a>(record: &'a Value, key: &str) -> &'a str {
    record["metadata"]["labels"][key].as_str().unwrap_or_default()
}

pub fn revision(record: &Value) -> u64 {
    label(record, "version").parse().unwrap_or(0)
}

/// The records of a release that matter.
pub struct History<'a> {
    pub last: &'a Value,
    pub deployed: Option<&'a Value>,
}

impl<'a> History<'a> {
    /// The metadata of the records is enough.
    pub fn of(records: impl Iterator<Item = &'a Value> + Clone) -> Option<Self> {
        let deployed = records.clone().filter(|record| label(record, "status") == "deployed");
        Some(Self {
            last: records.max_by_key(|record| revision(record))?,
            deployed: deployed.max_by_key(|record| revision(record)),
        })
    }
}

/// Picks from the Secrets or ConfigMaps of a release's history as Helm does: the deployed
/// revision, else the last.
pub(super) fn summarize(name: &str, is_latest: bool, history: &[Value]) -> Result<Vec<Value>> {
    let namespaces = history.iter().filter_map(|record| record["metadata"]["namespace"].as_str());
    let namespaces: Vec<_> = namespaces.unique().collect();
    if namespaces.len() > 1 {
        bail!("a release {name} is in each of {}; pass -n NAMESPACE", namespaces.join(", "));
    }
    let namespace = namespaces.concat();
    let Some(History { last, deployed }) = History::of(history.iter()) else {
        return Ok(Vec::new());
    };
    if label(last, "status") == "uninstalled" {
        return Ok(Vec::new());
    }
    let current = if is_latest { last } else { deployed.unwrap_or(last) };

    let decode = |stored| HelmRecord::decode(stored).map_err(|error| error.of_release(name));
    let record = decode(current)?;
    let values = record.values().collect();
    let HelmRecord { manifest: text, mut apply_method, namespace: own_namespace, .. } = record;
    let manifest =
        [Source { name: format!("the manifest of release {name}"), text, is_file: false }];
    let objects = crate::input::objects_of(&manifest, None)
        .map_err(|error| Unreadable(format!("{error:#}")))?;
    if revision(current) != revision(last) {
        apply_method = decode(last)?.apply_method;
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
