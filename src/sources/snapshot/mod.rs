//! Live state as one document that is safe to commit.

mod stored;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::Value;

use super::answer::Answer;
use crate::changeset::live::tracking;
use crate::changeset::{Cause, Query};
pub use stored::Contents;

/// Objects, by the text of the query that finds them.
pub type Answers = BTreeMap<String, Vec<Value>>;

/// A snapshot of any release, once it has been read. Whatever it lacks is marked as withheld.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) taken_at: Option<Timestamp>,
    sought: Answers,
    /// The objects with data that may have been created since.
    pub(super) to_create: BTreeSet<String>,
    as_rendered: Answers,
    /// It has every object that Argo CD counted as the app's, and not only those of its input.
    pub(super) has_whole_app: bool,
    /// The objects that may have been created since, and that `as_rendered` lacks.
    undescribed: BTreeSet<String>,
    /// The objects of which nothing is known.
    unknown: BTreeSet<String>,
}

impl Snapshot {
    /// The objects that were sought by name.
    pub(super) fn named(&self) -> Vec<Value> {
        let answers = self.sought.iter().filter(|(query, _)| !is_list(query));
        let found = answers.flat_map(|(_, found)| found);
        found.filter(|object| object["kind"].is_string()).cloned().collect()
    }

    pub(super) fn answer(&self, query: &Query) -> Answer {
        let text = query.to_string();
        if self.unknown.contains(&text) {
            return Err(Cause::MayExist(query.clone()).into());
        }
        let found = self.sought.get(&text).or_else(|| self.sought_in_a_namespace(query));
        Ok(found.cloned().ok_or_else(|| Cause::NeverSought(query.clone()))?)
    }

    /// An object of a custom kind with no namespace may have been sought as if it had one.
    fn sought_in_a_namespace(&self, query: &Query) -> Option<&Vec<Value>> {
        let identity = query.identity()?;
        if identity.namespace.is_some() || !identity.kind().is_custom() {
            return None;
        }
        let mut answers = self.sought.values();
        answers.find(|found| found.first().and_then(tracking::query_for).as_ref() == Some(query))
    }

    /// Whether the cluster may by now hold what the snapshot's input had for this query.
    pub(super) fn expects(&self, query: &Query) -> bool {
        let text = query.to_string();
        self.undescribed.contains(&text) || self.as_rendered.contains_key(&text)
    }

    /// The cluster once the snapshot's input has been applied. `None` if that creates no data.
    pub(super) fn after_the_apply(&self) -> Option<Self> {
        if self.undescribed.is_empty() && self.as_rendered.is_empty() {
            return None;
        }
        let mut later = self.clone();
        later.unknown.clone_from(&self.undescribed);
        for (query, rendered) in &self.as_rendered {
            let found = later.sought.entry(query.clone()).or_default();
            found.retain(|object| is_list(query) && !has_namesake(rendered, object));
            found.extend(rendered.iter().cloned());
        }
        Some(later)
    }
}

fn is_list(query: &str) -> bool {
    query.ends_with('*')
}

fn has_namesake(objects: &[Value], object: &Value) -> bool {
    objects.iter().any(|other| other["metadata"]["name"] == object["metadata"]["name"])
}
