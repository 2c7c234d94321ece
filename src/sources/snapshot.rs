//! Live state as one document that is safe to commit. Users keep these, so every later release
//! reads this format.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Answer;
use crate::changeset::{ALWAYS_RECORDED, Cause, INCOMPLETE, Query, Revision, tracking};
use crate::manifest::{API_VERSION, Kind};
use crate::yaml;

const KIND: &str = "Snapshot";
const HEADER: &str =
    "# Written by `unclobber snapshot`. It holds no Secret data and no env values.\n";
pub(super) const DAMAGED: &str = "the snapshot is damaged or cut short; take it again";

/// Whether `text` is a snapshot that ends in its header, which would read as an empty cluster.
pub(super) fn is_only_begun(text: &str) -> bool {
    !text.trim_end().is_empty() && HEADER.starts_with(text.trim_end())
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    api_version: String,
    kind: String,
    /// That of the newest guard when it was taken.
    #[serde(default = "first_revision")]
    pub(super) revision: Revision,
    /// Only on request, since it makes each snapshot differ from the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) taken_at: Option<Timestamp>,
    /// All that was looked for. What was absent has an empty list.
    sought: BTreeMap<String, Vec<Value>>,
    /// The objects with data that the input had, and the cluster did not have yet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    to_create: Vec<String>,
    /// Last, so that a file that was cut short is not taken for whole.
    complete: bool,
}

impl Snapshot {
    pub fn text(
        sought: BTreeMap<String, Vec<Value>>,
        to_create: Vec<String>,
        revision: Revision,
        taken_at: Option<Timestamp>,
    ) -> Result<String> {
        let (api_version, kind) = (API_VERSION.into(), KIND.into());
        let snapshot =
            Self { api_version, kind, revision, taken_at, sought, to_create, complete: true };
        Ok(yaml::rewrite(HEADER, yaml::Syntax::Yaml, &serde_json::to_value(snapshot)?)?)
    }

    pub(super) fn from_value(value: &Value) -> Result<Self, String> {
        if value["apiVersion"] != API_VERSION || value["kind"] != KIND {
            return Err(format!(
                "this is not an {API_VERSION} {KIND}; check the path, or upgrade unclobber"
            ));
        }
        let whole = Self::deserialize(value).ok().filter(|snapshot| snapshot.complete);
        whole.ok_or(DAMAGED.into())
    }

    /// The objects that were sought by name.
    pub(super) fn named(&self) -> Vec<Value> {
        let answers = self.sought.iter().filter(|(query, _)| !query.ends_with('*'));
        answers.flat_map(|(_, found)| found).filter(|it| it["kind"].is_string()).cloned().collect()
    }

    /// The objects with data that may have been created since. Before revision 3, a PVC was sought
    /// by its name only if the input had it.
    pub(super) fn maybe_created(&self) -> Vec<&String> {
        let is_a_new_claim = |(query, found): &(&String, &Vec<Value>)| {
            self.revision < 3
                && found.is_empty()
                && !query.ends_with('*')
                && query.split(' ').next() == Some(Kind::PVC.name)
        };
        self.sought
            .iter()
            .filter(is_a_new_claim)
            .map(|(query, _)| query)
            .chain(&self.to_create)
            .collect()
    }

    pub(super) fn answer(&self, query: &Query) -> Answer {
        // One of a custom kind with no namespace may have been sought as if it had one.
        let is_it = |found: &&Vec<Value>| {
            found.first().and_then(tracking::query_for).as_ref() == Some(query)
        };
        let found = self.sought.get(&query.to_string()).or_else(|| {
            let is_bare = matches!(query, Query::Objects { identity, .. } if identity.namespace.is_none() && identity.kind().is_custom());
            self.sought.values().filter(|_| is_bare).find(is_it)
        });
        let mut found = found.cloned().ok_or_else(|| Cause::NeverSought(query.clone()))?;
        for value in &mut found {
            match value.get_mut("objects").filter(|_| matches!(query, Query::Release { .. })) {
                Some(Value::Array(objects)) => objects.iter_mut().for_each(mark_gaps),
                _ if query.is_list() && self.revision == 1 => mark_gaps_of_first_lists(value),
                _ => mark_gaps(value),
            }
        }
        Ok(found)
    }
}

fn first_revision() -> Revision {
    1
}

/// Marks what a snapshot leaves out without saying so.
fn mark_gaps(object: &mut Value) {
    if let Some(map) = object.as_object_mut() {
        map.entry("status").or_insert(json!({ INCOMPLETE: true }));
        mark(object.get_mut("metadata"), &ALWAYS_RECORDED);
    }
}

/// The first release kept only these fields of the objects in a list.
fn mark_gaps_of_first_lists(object: &mut Value) {
    let kept = ["storageClassName", "resources", "scaleTargetRef"];
    mark(object.get_mut("spec"), &kept);
    mark(object.get_mut("metadata"), &["namespace", "annotations"]);
    mark(Some(object), &["allowVolumeExpansion"]);
}

/// Says that of the keys that `map` lacks, only the `recorded` ones are really absent.
fn mark(map: Option<&mut Value>, recorded: &[&str]) {
    if let Some(Value::Object(map)) = map {
        recorded.iter().for_each(|key| _ = map.entry(*key).or_insert(Value::Null));
        map.insert(INCOMPLETE.into(), true.into());
    }
}
