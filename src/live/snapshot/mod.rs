//! Live state as one document that is safe to commit. Users keep these, so every later release
//! reads this format.

mod prune;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::release::Summary;
use super::{Query, State, Unreadable, skip_advice};
use crate::config::API_VERSION;
use crate::yaml;
pub use prune::Pruner;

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
    /// The server-side applier that ownership is recorded for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) field_manager: Option<String>,
    /// All that was looked for. What was absent has an empty list.
    sought: BTreeMap<String, Vec<Value>>,
    /// Last, so that a file that was cut short is not taken for whole.
    complete: bool,
}

impl Snapshot {
    pub fn text(state: &State, pruner: &Pruner) -> Result<String> {
        let mut sought = BTreeMap::new();
        for (query, objects) in &state.objects {
            let prune =
                if let Query::List { .. } = query { Pruner::listed } else { Pruner::object };
            let mut objects: Vec<_> = objects.iter().collect();
            objects.sort_by_key(|object| &object.identity);
            sought.insert(
                query.to_string(),
                objects.into_iter().map(|object| prune(pruner, object)).collect(),
            );
        }
        for (query, release) in &state.releases {
            let summary = release.as_ref().map(|release| Summary {
                namespace: release.namespace.clone(),
                server_side: release.is_server_side,
                objects: release.objects.iter().map(|object| pruner.record(object)).collect(),
            });
            sought.insert(
                query.to_string(),
                summary.into_iter().map(serde_json::to_value).collect::<Result<_, _>>()?,
            );
        }
        let field_manager = pruner.field_manager.map(Into::into);
        let snapshot = Self {
            api_version: API_VERSION.into(),
            kind: KIND.into(),
            field_manager,
            sought,
            complete: true,
        };
        Ok(yaml::rewrite(HEADER, yaml::Syntax::Yaml, &serde_json::to_value(snapshot)?)?)
    }

    pub(super) fn from_value(value: &Value) -> Result<Self, String> {
        if value["apiVersion"] != API_VERSION || value["kind"] != KIND {
            return Err(format!(
                "this is no {API_VERSION} {KIND}; check the path, or upgrade unclobber"
            ));
        }
        let whole = Self::deserialize(value).ok().filter(|snapshot| snapshot.complete);
        whole.ok_or(DAMAGED.into())
    }

    pub(super) fn answer(
        &self,
        (query, allows): (&Query, &BTreeSet<String>),
    ) -> Result<Vec<Value>> {
        let never_sought = || {
            Unreadable(format!(
                "the snapshot never looked for {query}; take it again with this input, config and flags, {}",
                skip_advice(allows)
            ))
        };
        Ok(self.sought.get(&query.to_string()).cloned().ok_or_else(never_sought)?)
    }
}
