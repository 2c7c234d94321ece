//! The fields of a CRD's schema that may name a storage class.

use itertools::Itertools;
use serde_json::Value;

use super::BUCKET_WORDS;
use super::rows::Catalog;
use crate::manifest::{FieldPath, Kind};

const CLASS_NAMES: [&str; 2] = ["storageClassName", "storageClass"];
const VOLUME_SETTINGS: [&str; 6] =
    ["accessModes", "accessMode", "volumeMode", "capacity", "size", "storageSize"];
const VOLUME_WORDS: [&str; 5] = ["volume", "persistence", "pvc", "claim", "disk"];

/// A string field with a name like a storage class's.
pub struct Candidate<'a> {
    pub path: String,
    schema: &'a Value,
    /// The schemas of the fields beside it.
    block: &'a Value,
}

#[derive(PartialEq)]
pub enum Guess {
    Volume,
    ObjectStore,
    Unsure(&'static str),
}

pub fn candidates(schema: &Value) -> Vec<Candidate<'_>> {
    let mut found = Vec::new();
    find(schema, "", &mut found);
    found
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
        } else if is_class && child["properties"]["name"]["type"] == "string" {
            let name = &child["properties"]["name"];
            found.push(Candidate { path: path + ".name", schema: name, block });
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
    pub fn guess(&self, kind: Kind, catalog: &Catalog) -> Guess {
        let (parent, key) = self.parent_and_key();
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

    /// A class can also be a map with a `name`.
    pub fn parent_and_key(&self) -> (&str, &str) {
        let path = self.path.trim_end_matches(".name");
        path.rsplit_once('.').unwrap_or(("", path))
    }

    fn size_key(&self) -> Option<&'static str> {
        let is_amount = |schema: &Value| {
            schema["type"] == "string" || schema["x-kubernetes-int-or-string"] == true
        };
        ["size", "storageSize", "storage"]
            .into_iter()
            .find(|key| is_amount(&self.block[key]) && self.block[key]["enum"].is_null())
    }

    /// The path of the size beside it, if there is one.
    pub fn size_path(&self) -> Option<String> {
        let (parent, _) = self.parent_and_key();
        self.size_key().map(|key| format!("{parent}.{key}").trim_start_matches('.').into())
    }

    pub fn description(&self) -> &str {
        description(self.schema)
    }
}

fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}
