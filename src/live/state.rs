//! What has been read so far. Looking in it does no I/O.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Query, Release, Unreadable};
use crate::manifest::{Field, Object, Objects, is_withheld};

/// Why a guard cannot go on.
#[derive(Debug)]
pub enum Halt {
    /// It will be run again once these are answered.
    Needs(Vec<Query>),
    /// It needs what the snapshot does not hold.
    Withheld(String),
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

impl Halt {
    /// Stops unless all of `field`, in the live `object`, is known.
    pub fn unless_known<'a>(object: &Object, field: Field<'a>) -> Result<Field<'a>, Self> {
        if is_withheld(field.value) { Err(Self::withheld(object, &field)) } else { Ok(field) }
    }

    pub fn withheld(object: &Object, field: &Field) -> Self {
        Self::Withheld(format!("{} of {}", field.pointer, object.identity))
    }
}

pub struct State {
    pub(super) objects: BTreeMap<Query, Objects>,
    pub(super) releases: BTreeMap<Query, Option<Release>>,
    extent: Extent,
}

/// How much of the cluster's truth a source holds.
pub(super) enum Extent {
    Whole,
    /// Pruned, at some earlier time. It holds ownership for one field manager at most.
    Snapshot {
        field_manager: Option<String>,
    },
}

impl State {
    pub(super) fn new(extent: Extent) -> Self {
        Self { objects: BTreeMap::new(), releases: BTreeMap::new(), extent }
    }

    /// Whether values that controllers change may be out of date.
    pub fn is_stale(&self) -> bool {
        matches!(self.extent, Extent::Snapshot { .. })
    }

    pub fn require_ownership(&self, field_manager: &str) -> Result<(), Halt> {
        match &self.extent {
            Extent::Snapshot { field_manager: taken_for }
                if taken_for.as_deref() != Some(field_manager) =>
            {
                Err(Halt::Withheld(format!(
                    "field ownership for a server-side apply as {field_manager}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Asks for several things at once, so that they are fetched together.
    pub fn require(&self, queries: impl IntoIterator<Item = Query>) -> Result<(), Halt> {
        let is_missing =
            |query: &Query| !self.objects.contains_key(query) && !self.releases.contains_key(query);
        let missing: Vec<_> = queries.into_iter().filter(is_missing).collect();
        if missing.is_empty() { Ok(()) } else { Err(Halt::Needs(missing)) }
    }

    pub fn list(&self, query: Query) -> Result<impl Iterator<Item = &Object>, Halt> {
        self.objects.get(&query).map(Objects::iter).ok_or(Halt::Needs(vec![query]))
    }

    pub fn get(&self, query: Query) -> Result<Option<&Object>, Halt> {
        Ok(self.list(query)?.next())
    }

    pub fn release(&self, query: Query) -> Result<Option<&Release>, Halt> {
        self.releases.get(&query).map(Option::as_ref).ok_or(Halt::Needs(vec![query]))
    }

    pub(super) fn learn(&mut self, query: Query, mut answer: Vec<Value>) -> Result<(), Unreadable> {
        let malformed = |query: &Query| Unreadable(format!("the answer for {query} is malformed"));
        if let Query::Release { .. } = query {
            let release = answer
                .pop()
                .map(|value| Release::from_value(value).ok_or_else(|| malformed(&query)));
            self.releases.insert(query.clone(), release.transpose()?);
        } else {
            let mut objects = Objects::default();
            answer
                .into_iter()
                .try_for_each(|value| objects.push(value).map(drop))
                .map_err(|_| malformed(&query))?;
            self.objects.insert(query, objects);
        }
        Ok(())
    }
}
