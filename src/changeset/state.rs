//! What has been read so far. Looking in it does no I/O.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::index::Indexes;
use super::ownership::fill_in_untracked;
use super::{Cause, Known, Live, Query};
use crate::catalog::no_objects;
use crate::manifest::Identity;

#[derive(Default)]
pub struct LiveState {
    pub(super) objects: BTreeMap<Query, Known<Vec<Rc<Live>>>>,
    pub(super) release: Option<(Query, Known<Option<Release>>)>,
    /// It is redacted, and what controllers change may be out of date.
    pub is_snapshot: bool,
    pub is_cluster: bool,
    /// The objects that the applier counts as its own, where it goes by a `Pruning`.
    pub prunable: Vec<Query>,
    pub(super) indexes: Indexes,
    /// What has been asked for in vain.
    missed: RefCell<Vec<Query>>,
}

/// The revision of a Helm release that an upgrade starts from.
pub(super) struct Release {
    pub namespace: String,
    pub is_server_side: bool,
    pub is_pending: bool,
    pub objects: IndexMap<Identity, Rc<Live>>,
}

/// A release as an answer, and in a snapshot.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredRelease {
    pub namespace: String,
    pub server_side: bool,
    /// Another Helm command is running, or was killed. That passes, so no snapshot has it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pending: bool,
    pub objects: Vec<Value>,
}

impl LiveState {
    pub fn has(&self, query: &Query) -> bool {
        self.objects.contains_key(query)
    }

    pub fn take_missed(&mut self) -> Vec<Query> {
        self.missed.take()
    }

    pub fn has_release(&self) -> bool {
        matches!(self.release(), Ok(Some(_)))
    }

    pub fn is_release_pending(&self) -> bool {
        matches!(self.release(), Ok(Some(release)) if release.is_pending)
    }

    pub(super) fn is_released_server_side(&self) -> bool {
        matches!(self.release(), Ok(Some(release)) if release.is_server_side)
    }

    /// The objects that were asked for by name. A snapshot withholds none of their tracking marks.
    pub fn named(&self) -> Vec<&Value> {
        self.by_name().map(|live| live.object.value()).collect()
    }

    /// Each object that has been read.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let released =
            self.release().into_iter().flatten().flat_map(|release| release.objects.values());
        self.objects.values().flatten().flatten().chain(released).map(|live| live.object.value())
    }

    pub(super) fn by_name(&self) -> impl Iterator<Item = &Rc<Live>> {
        let answers = self
            .objects
            .iter()
            .filter(|(query, _)| matches!(query, Query::Objects { .. }) && !query.is_list());
        answers.flat_map(|(_, answer)| answer).flatten()
    }

    pub fn learn(&mut self, query: Query, answer: Known<Vec<Value>>) -> Result<()> {
        self.indexes = Indexes::default();
        let values = answer.as_ref().map_err(Clone::clone).map(drop);
        let mut objects = answer.unwrap_or_default();
        if let Query::Release { .. } = query {
            let release = objects.pop().map(|value| self.release_of(value)).transpose()?;
            self.release = Some((query, values.map(|()| release)));
        } else {
            objects.iter_mut().filter(|_| self.is_cluster).for_each(fill_in_untracked);
            let mut objects = self.objects_of(objects, None)?;
            objects.sort_by(|left, right| left.identity().cmp(right.identity()));
            self.objects.insert(query, values.map(|()| objects));
        }
        Ok(())
    }

    pub(super) fn answer(&self, query: Query) -> Known<&[Rc<Live>]> {
        let Some(answer) = self.objects.get(&query) else {
            self.missed.borrow_mut().push(query.clone());
            return Err(Cause::NotFetched(query).into());
        };
        answer.as_deref().map_err(Clone::clone)
    }

    /// `None` unless Helm applies, to a release that exists.
    pub(super) fn release(&self) -> Known<Option<&Release>> {
        let Some((_, release)) = &self.release else { return Ok(None) };
        release.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    fn release_of(&self, value: Value) -> Result<Release> {
        let StoredRelease { namespace, server_side, pending, objects } =
            serde_json::from_value(value)?;
        let objects = self.objects_of(objects, Some(&namespace))?.into_iter();
        let objects = objects.map(|live| (live.identity().clone(), live)).collect();
        Ok(Release { namespace, is_server_side: server_side, is_pending: pending, objects })
    }

    fn objects_of(&self, values: Vec<Value>, namespace: Option<&str>) -> Result<Vec<Rc<Live>>> {
        let mut objects = no_objects(namespace);
        values.into_iter().try_for_each(|value| objects.push(value).map(drop))?;
        Ok(objects.into_iter().map(|object| Live::new(object, self.is_snapshot).into()).collect())
    }
}
