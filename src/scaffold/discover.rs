//! Suggests rows from CRD schemas. The filter itself never does this: a class cannot be changed
//! later, so its output must not depend on whether a host includes CRDs.

use std::fmt::Write;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;

use crate::catalog::{BUCKET_WORDS, Catalog};
use crate::manifest::{FieldPath, Kind, Objects};
use crate::yaml;

const CLASS_NAMES: [&str; 2] = ["storageClassName", "storageClass"];
const VOLUME_SETTINGS: [&str; 6] =
    ["accessModes", "accessMode", "volumeMode", "capacity", "size", "storageSize"];
const VOLUME_WORDS: [&str; 5] = ["volume", "persistence", "pvc", "claim", "disk"];
const UNDESCRIBED: &str = "The schema has no description.";
const MAX_DESCRIPTION_CHARS: usize = 300;

/// A string field with a name like a storage class's.
struct Candidate<'a> {
    path: String,
    schema: &'a Value,
    /// The schemas of the fields beside it.
    block: &'a Value,
}

enum Guess {
    Volume,
    ObjectStore,
    Unsure(&'static str),
}

/// A config that is valid as it stands.
pub fn rows_from_crds(objects: &Objects, catalog: &Catalog) -> Result<String> {
    let mut kinds: IndexMap<Kind, Vec<Candidate>> = IndexMap::new();
    for crd in objects.of_kind(Kind::CRD) {
        let spec = &crd.value()["spec"];
        let (Some(group), Some(kind)) = (spec["group"].as_str(), spec["names"]["kind"].as_str())
        else {
            continue;
        };
        let candidates = kinds.entry(Kind::new(group, kind)).or_default();
        let versions = spec["versions"].as_array().into_iter().flatten();
        for version in versions.filter(|version| version["served"] != false) {
            find(&version["schema"]["openAPIV3Schema"], "", candidates);
        }
    }
    ensure!(
        !kinds.is_empty(),
        "there is no CustomResourceDefinition there; try `kubectl get crds -o yaml | unclobber operators --crds -`"
    );

    let mut rows = String::new();
    for (kind, candidates) in &kinds {
        let (mut claims, mut doubts) = (String::new(), String::new());
        for candidate in candidates.iter().unique_by(|candidate| &candidate.path) {
            match candidate.guess(*kind, catalog) {
                Guess::Volume => claims += &candidate.row(),
                Guess::Unsure(why) => doubts += &candidate.comment(why),
                Guess::ObjectStore => {}
            }
        }
        let [group, kind] = [kind.group, kind.name].map(|name| yaml::inline(&name.into()));
        if !claims.is_empty() || !doubts.is_empty() {
            write!(rows, "  - group: {group}\n    kind: {kind}\n    claims:\n{claims}{doubts}")?;
        }
    }
    let header = "# Suggested from CRD schemas. A field is set only where an object has the block around it.";
    Ok(format!("{header}\noperators:{}\n{rows}", if rows.is_empty() { " []" } else { "" }))
}

fn find<'a>(schema: &'a Value, path: &str, found: &mut Vec<Candidate<'a>>) {
    let block = &schema["properties"];
    let fields = block.as_object().into_iter().flatten();
    for (key, child) in fields.filter(|(key, _)| !path.is_empty() || *key != "status") {
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        let name = key.to_lowercase();
        let is_class = name.contains("storageclass")
            || (name.ends_with("class")
                && description(child).to_lowercase().contains("storage class"));
        if is_class && child["type"] == "string" {
            found.push(Candidate { path, schema: child, block });
        } else {
            find(child, &path, found);
        }
    }
    for (key, step) in [("items", "[]"), ("additionalProperties", ".*")] {
        if schema[key].is_object() {
            find(&schema[key], &format!("{path}{step}"), found);
        }
    }
}

impl Candidate<'_> {
    fn guess(&self, kind: Kind, catalog: &Catalog) -> Guess {
        let (parent, key) = self.path.rsplit_once('.').unwrap_or(("", &self.path));
        let block_name =
            parent.rsplit('.').find(|name| !matches!(*name, "spec" | "*")).unwrap_or("");
        let mentions = |text: &str, words: &[&str]| {
            words.iter().any(|word| text.to_lowercase().contains(word))
        };
        let siblings = self.block.as_object().into_iter().flat_map(|block| block.keys()).join(" ");
        let has_modes = self.block.get("accessModes").is_some();
        if !has_modes && (mentions(block_name, &BUCKET_WORDS) || mentions(&siblings, &["bucket"])) {
            return Guess::ObjectStore;
        }
        let Ok(path) = self.path.parse::<FieldPath>() else {
            return Guess::Unsure("this path cannot be written in a row");
        };
        let is_volume = VOLUME_SETTINGS.iter().any(|setting| self.block.get(setting).is_some())
            || self.size_key().is_some()
            || mentions(block_name, &VOLUME_WORDS);
        let mut lookalikes = catalog.row(kind).into_iter().flat_map(|row| &row.not_claims);
        if lookalikes.any(|lookalike| path.starts_with(lookalike)) {
            Guess::Unsure("the operator table says that this is no claim")
        } else if parent
            .split('.')
            .any(|it| matches!(it, "backupSource" | "source" | "restoreFrom"))
        {
            Guess::Unsure("it may describe a volume that already exists")
        } else if !has_modes && mentions(description(self.schema), &BUCKET_WORDS) {
            Guess::Unsure("it may be an object-store tier")
        } else if !CLASS_NAMES.contains(&key) {
            Guess::Unsure("it has an unusual name")
        } else if !is_volume {
            Guess::Unsure("nothing beside it describes a volume")
        } else {
            Guess::Volume
        }
    }

    fn size_key(&self) -> Option<&'static str> {
        let is_amount = |schema: &Value| {
            schema["type"] == "string" || schema["x-kubernetes-int-or-string"] == true
        };
        ["size", "storageSize", "storage"]
            .into_iter()
            .find(|key| is_amount(&self.block[key]) && self.block[key]["enum"].is_null())
    }

    fn row(&self) -> String {
        let parent =
            self.path.rsplit_once('.').map(|(parent, _)| format!("{parent}.")).unwrap_or_default();
        let size = self.size_key().map(|key| yaml::inline(&format!("{parent}{key}").into()));
        let size = size.map(|size| format!("        size: {size}\n")).unwrap_or_default();
        format!("      - class: {}\n{size}", yaml::inline(&self.path.as_str().into()))
    }

    fn comment(&self, why: &str) -> String {
        let description = description(self.schema).split_whitespace().join(" ");
        let description: String = description.chars().take(MAX_DESCRIPTION_CHARS).collect();
        let description = if description.is_empty() { UNDESCRIBED } else { &description };
        let lines = [
            format!("Unsure, since {why}. {description}"),
            format!("- class: {}", yaml::inline(&self.path.as_str().into())),
        ];
        lines.iter().map(|line| format!("      {}", yaml::comment(line))).collect()
    }
}

fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}
