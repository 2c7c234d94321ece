//! What has been read so far. Looking in it does no I/O.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::index::Indexes;
use super::ownership::fill_in_untracked;
use super::unknown::DoWithout;
use crate::catalog::no_objects;
use crate::changeset::{Cause, Known, Live, Neighbours, Query};
use crate::manifest::{Identity, Object};

#[derive(Default)]
pub struct LiveState {
    pub(in crate::changeset) objects: BTreeMap<Query, Known<Vec<Rc<Live>>>>,
    pub(in crate::changeset) release: Option<(Query, Known<Option<LiveRelease>>)>,
    /// It is redacted, and what controllers change may be out of date.
    pub is_snapshot: bool,
    pub is_cluster: bool,
    /// The objects that the applier counts as its own, where it goes by a `Pruning`.
    pub prunable: Vec<Query>,
    pub neighbours: Neighbours,
    pub(in crate::changeset) indexes: Indexes,
    /// What has been asked for in vain.
    missed: RefCell<Vec<Query>>,
}

/// The revision of a Helm release that an upgrade starts from.
pub(in crate::changeset) struct LiveRelease {
    pub namespace: String,
    pub is_server_side: bool,
    pub is_pending: bool,
    pub objects: IndexMap<Identity, Rc<Live>>,
    pub values: Vec<String>,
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
    /// Each text in the release's values. They can be secret, so no snapshot has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

impl LiveState {
    pub fn has(&self, query: &Query) -> bool {
        self.objects.contains_key(query)
    }

    pub fn take_missed(&mut self) -> Vec<Query> {
        self.missed.take()
    }

    fn known_release(&self) -> Option<&LiveRelease> {
        self.release().if_known("each deletion and each update then fails on it").flatten()
    }

    pub fn has_release(&self) -> bool {
        self.known_release().is_some()
    }

    /// Whether Helm's last revision has any object.
    pub fn has_released_objects(&self) -> Known<bool> {
        Ok(self.release()?.is_some_and(|release| !release.objects.is_empty()))
    }

    pub fn is_release_pending(&self) -> bool {
        self.known_release().is_some_and(|release| release.is_pending)
    }

    /// Whether the user or the chart has given `value` to Helm.
    pub fn is_among_the_values(&self, value: &[u8]) -> bool {
        self.known_release()
            .is_some_and(|release| release.values.iter().any(|own| own.as_bytes() == value))
    }

    pub(in crate::changeset) fn is_released_server_side(&self) -> bool {
        self.known_release().is_some_and(|release| release.is_server_side)
    }

    /// The object of this name in the cluster, if there is one.
    pub fn version_of(&self, object: &Object) -> Known<Option<&Rc<Live>>> {
        if object.identity.name.is_empty() {
            return Ok(None);
        }
        Ok(self.answer(Query::of(object))?.first())
    }

    /// The objects of a list whose names start with `prefix`.
    pub fn starting_with(&self, list: Query, prefix: &str) -> Known<Vec<&Live>> {
        let all = self.answer(list)?;
        let from = &all[all.partition_point(|live| *live.identity().name < *prefix)..];
        let found = from.iter().take_while(|live| live.identity().name.starts_with(prefix));
        Ok(found.map(|live| &**live).collect())
    }

    /// The objects that were asked for by name. A snapshot withholds none of their tracking marks.
    pub fn named(&self) -> Vec<&Value> {
        self.by_name().map(|live| live.object.value()).collect()
    }

    /// A snapshot has none.
    pub fn uids(&self) -> HashMap<&Identity, &str> {
        let all = self.objects.values().flatten().flatten().filter(|_| !self.is_snapshot);
        all.filter_map(|live| {
            Some((live.identity(), live.object.value()["metadata"]["uid"].as_str()?))
        })
        .collect()
    }

    /// Each object that has been read.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let released =
            self.release().into_iter().flatten().flat_map(|release| release.objects.values());
        self.objects.values().flatten().flatten().chain(released).map(|live| live.object.value())
    }

    pub(in crate::changeset) fn by_name(&self) -> impl Iterator<Item = &Rc<Live>> {
        let answers = self
            .objects
            .iter()
            .filter(|(query, _)| matches!(query, Query::Objects { .. }) && !query.is_list());
        answers.flat_map(|(_, answer)| answer).flatten()
    }

    pub fn learn(&mut self, query: Query, answer: Known<Vec<Value>>) -> Result<()> {
        self.indexes = Indexes::default();
        if let Query::Release { .. } = query {
            let release = match answer {
                Ok(mut found) => Ok(found.pop().map(|value| self.release_of(value)).transpose()?),
                Err(unknown) => Err(unknown),
            };
            self.release = Some((query, release));
            return Ok(());
        }
        let objects = match answer {
            Ok(mut found) => {
                self.neighbours.foresee(&query, &mut found);
                if self.is_cluster {
                    found.iter_mut().for_each(fill_in_untracked);
                }
                let mut objects = self.objects_of(found, None)?;
                objects.sort_by(|left, right| left.identity().cmp(right.identity()));
                Ok(objects)
            }
            Err(unknown) => Err(unknown),
        };
        self.objects.insert(query, objects);
        Ok(())
    }

    pub(in crate::changeset) fn answer(&self, query: Query) -> Known<&[Rc<Live>]> {
        let Some(answer) = self.objects.get(&query) else {
            self.missed.borrow_mut().push(query.clone());
            return Err(Cause::NotFetched(query).into());
        };
        answer.as_deref().map_err(Clone::clone)
    }

    /// `None` unless Helm applies, to a release that exists.
    pub(in crate::changeset) fn release(&self) -> Known<Option<&LiveRelease>> {
        let Some((_, release)) = &self.release else { return Ok(None) };
        release.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    fn release_of(&self, value: Value) -> Result<LiveRelease> {
        let StoredRelease { namespace, server_side, pending, objects, values } =
            serde_json::from_value(value)?;
        let objects = self.objects_of(objects, Some(&namespace))?.into_iter();
        let objects = objects.map(|live| (live.identity().clone(), live)).collect();
        Ok(LiveRelease {
            namespace,
            is_server_side: server_side,
            is_pending: pending,
            objects,
            values,
        })
    }

    fn objects_of(&self, values: Vec<Value>, namespace: Option<&str>) -> Result<Vec<Rc<Live>>> {
        let mut objects = no_objects(namespace);
        values.into_iter().try_for_each(|value| objects.push(value).map(drop))?;
        Ok(objects.into_iter().map(|object| Live::new(object, self.is_snapshot).into()).collect())
    }
}
