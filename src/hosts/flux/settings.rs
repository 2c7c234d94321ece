//! The ConfigMaps and Secrets that Flux reads values and variables from.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;

use crate::catalog::{data_keys, data_value, no_objects};
use crate::changeset::Query;
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::scope::{AppScope, Referred};
use crate::hosts::render::parse_yaml;
use crate::manifest::{Field, Identity, Kind};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum SettingsHolder {
    #[default]
    ConfigMap,
    Secret,
}

pub type Data = BTreeMap<String, String>;

/// The keys of an object beside the app. `None` if the app must be rendered without it.
pub fn data_of(
    scope: &AppScope,
    holder: SettingsHolder,
    name: &str,
    is_optional: bool,
) -> Result<Option<Data>> {
    let kind = if holder == SettingsHolder::Secret { Kind::SECRET } else { Kind::CONFIG_MAP };
    let identity = scope.resource.identity().neighbour(kind, name);
    match scope.setting(&identity, "v1")? {
        Referred::Found(object) => data_in(scope.gate, object).map(Some),
        Referred::Absent if is_optional => Ok(None),
        Referred::Absent => {
            bail!("it reads {identity}, which is in neither the change nor the cluster")
        }
        Referred::Unknown => {
            scope.do_without(identity);
            Ok(None)
        }
    }
}

/// Keeps secret what the live app has read. The old side of a diff shows those values.
pub fn learn_old_secrets(gate: &Gate, app: &Identity, record: &Value) -> Result<()> {
    let Some(cluster) = &gate.cluster else { return Ok(()) };
    let spec = Field::root(record).get("spec");
    let references =
        spec.get("valuesFrom").items().chain(spec.at("postBuild.substituteFrom").items());
    for reference in references.filter(|reference| reference.value["kind"] == "Secret") {
        let name = reference.get("name").str().unwrap_or_default();
        cluster
            .get(&Query::beside(app, Kind::SECRET, name))?
            .map(|secret| data_in(gate, secret))
            .transpose()?;
    }
    Ok(())
}

/// It keeps the values of a Secret out of every report.
pub fn data_in(gate: &Gate, object: Value) -> Result<Data> {
    let mut objects = no_objects(None);
    let id = objects.push(object)?;
    let object = &objects[id];
    let entry =
        |key: &str| Some((key.to_owned(), String::from_utf8(data_value(object, key)?).ok()?));
    let data: Data = data_keys(object).filter_map(entry).collect();
    if object.is(Kind::SECRET) {
        gate.secrets().learn(object.value());
        for text in data.values() {
            let spellings = [text, &text.replace('\n', ""), text.trim_matches(['"', '\''])];
            gate.keep_secret(&serde_json::json!([spellings, parse_yaml(text).unwrap_or_default()]));
        }
    }
    Ok(data)
}
