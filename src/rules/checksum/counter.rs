//! A checksum that counts changes.
//!
//! Each Secret or ConfigMap records the count at which a key last changed, and the pods carry the
//! highest count of the keys that they read. The record is written with the value, so it holds
//! even if an apply fails between the two objects.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::digest;
use super::watch::{Watch, Watched};
use crate::catalog::{KeyKind, data_keys, data_value};
use crate::changeset::{DoWithout, FieldChange, Known, LiveView};
use crate::findings::{Edit, Outcome};
use crate::manifest::{Object, ObjectId, keys, patch};
use crate::rules::is_placeholder;

const READABLE: &str = "`can_count` has seen that it can be read";

pub struct Counters<'a> {
    live: LiveView<'a>,
    holders: IndexMap<ObjectId, CountHolder<'a>>,
}

struct CountHolder<'a> {
    object: &'a Object,
    first_reader: &'a Watch<'a>,
    revisions: BTreeMap<&'a str, u64>,
    /// The keys that this apply changes under running pods.
    changing: Vec<&'a str>,
}

/// Whether the cluster shows if the values change. It does not for a placeholder, whose live value
/// another tool has filled in, or for a hook, which may be gone.
pub fn can_count(watch: &Watch, live: LiveView) -> bool {
    let is_readable =
        |object| live_version(object, live).if_known("a digest is used then").is_some();
    let has_placeholder =
        watch.content.values().any(|value| str::from_utf8(value).is_ok_and(is_placeholder));
    !has_placeholder
        && is_readable(watch.workload)
        && watch.reads.iter().all(|read| is_readable(read.holder) && !read.holder.is_hook())
}

impl<'a> Counters<'a> {
    pub fn of(watches: &[&'a Watch<'a>], live: LiveView<'a>) -> Self {
        let mut readers: IndexMap<ObjectId, Vec<(&Watch, &Watched)>> = IndexMap::new();
        for watch in watches {
            for read in &watch.reads {
                readers.entry(read.holder.id).or_default().push((watch, read));
            }
        }
        let holders =
            readers.into_iter().map(|(id, readers)| (id, CountHolder::of(&readers, live)));
        Self { live, holders: holders.collect() }
    }

    /// `None` where running pods have no such annotation, and nothing has changed for them.
    pub fn annotation_of(&self, watch: &Watch) -> Option<String> {
        let holder_of = |read: &Watched| &self.holders[&read.holder.id];
        let latest = watch.reads.iter().map(|read| holder_of(read).latest(read)).max().unwrap_or(0);
        if running(watch.workload, self.live).is_none() {
            return Some(latest.to_string());
        }
        let (current, count) = (live_annotation(watch, self.live), live_count(watch, self.live));
        let changes_own_values = self.changes_own_values(watch);
        let is_changing = changes_own_values
            || watch
                .reads
                .iter()
                .any(|read| holder_of(read).changing.iter().any(|key| read.takes(key)));
        let next = latest.max(count.unwrap_or(0) + u64::from(changes_own_values));
        match (current, count) {
            (None, _) if next == 0 => None,
            (Some(older), None)
                if !is_changing
                    && !self.restarts_anyway(watch)
                    && digest::stands_for(older, watch) =>
            {
                Some(older.into())
            }
            _ => Some(next.to_string()),
        }
    }

    /// The changes that write each holder's record.
    pub fn records(&self) -> Outcome {
        let mut outcome = Outcome::default();
        for holder in self.holders.values().filter(|holder| !holder.revisions.is_empty()) {
            let record =
                holder.revisions.iter().map(|(key, count)| format!("{key}={count}")).join(",");
            let field = KeyKind::Annotation.of(&holder.object.root()).get(keys::KEY_REVISIONS);
            let Watch { id, origin, .. } = *holder.first_reader;
            let edit = Edit::patch(holder.object, [patch::set(&field, record)]);
            outcome.add(id, origin, "records when each key last changed", edit);
        }
        outcome
    }

    fn changes_own_values(&self, watch: &Watch) -> bool {
        let Some(live) = running(watch.workload, self.live) else { return false };
        watch.own_values.iter().any(|own| {
            let before = live.root().follow(&own.pointer);
            (own.has_content() || before.has_content()) && own.value != before.value
        })
    }

    /// Without the schema of a custom resource, a default could look like a change.
    fn restarts_anyway(&self, watch: &Watch) -> bool {
        let transition = self.live.transition(watch.workload);
        let update = transition.update(watch.workload).if_known(READABLE).flatten();
        if watch.workload.identity.kind().is_custom() {
            return false;
        }
        let Some(update) = update else {
            return false;
        };
        let is_not_ours = |change: FieldChange| {
            let place = change.live.pointer();
            !watch.annotation.pointer.starts_with(place) && !place.as_str().contains("/unclobber~1")
        };
        watch.template.iter().flat_map(|part| update.field_changes(part)).any(is_not_ours)
    }
}

impl<'a> CountHolder<'a> {
    fn of(readers: &[(&'a Watch<'a>, &'a Watched<'a>)], live: LiveView<'a>) -> Self {
        let (first_reader, Watched { holder: object, .. }) = readers[0];
        let before = running(object, live);
        let record = before.and_then(|it| it.annotation(keys::KEY_REVISIONS)).unwrap_or_default();
        let entries = record.split(',').filter_map(|entry| entry.split_once('='));
        let mut revisions: BTreeMap<_, u64> = entries
            .filter_map(|(key, count)| Some((key, count.parse::<u32>().ok()?.into())))
            .collect();

        let is_read = |key: &&str| {
            readers
                .iter()
                .any(|(watch, read)| read.takes(key) && running(watch.workload, live).is_some())
        };
        let changing =
            changing_keys(object, before, live).into_iter().filter(is_read).collect_vec();
        let counts = readers.iter().filter_map(|(watch, _)| live_count(watch, live));
        let next = counts.chain(revisions.values().copied()).max().unwrap_or(0) + 1;
        revisions.extend(changing.iter().map(|key| (*key, next)));
        Self { object, first_reader, revisions, changing }
    }

    fn latest(&self, read: &Watched) -> u64 {
        let counts = self.revisions.iter().filter(|(key, _)| read.takes(key));
        counts.map(|(_, count)| *count).max().unwrap_or(0)
    }
}

impl Watched<'_> {
    fn takes(&self, key: &str) -> bool {
        self.key.is_none_or(|own| own == key)
    }
}

fn changing_keys<'a>(
    holder: &'a Object,
    before: Option<&'a Object>,
    live: LiveView,
) -> Vec<&'a str> {
    let Some(before) = before else { return data_keys(holder).collect() };
    let transition = live.transition(holder);
    let update = transition.update(holder).if_known(READABLE).flatten();
    // A key that someone else has added stays.
    let is_removed = |key: &str| {
        let field = holder.root().get("data").get(key);
        update
            .as_ref()
            .is_none_or(|it| it.changes(&field.pointer).if_known(READABLE) != Some(false))
    };
    let changes = |key: &&str| match data_value(holder, key) {
        None => is_removed(key),
        value => value != data_value(before, key),
    };
    data_keys(holder).chain(data_keys(before)).unique().filter(changes).collect()
}

fn live_version<'a>(object: &Object, live: LiveView<'a>) -> Known<Option<&'a Object>> {
    live.state.version_of(object)?.map(|version| version.whole()).transpose()
}

fn running<'a>(object: &Object, live: LiveView<'a>) -> Option<&'a Object> {
    live_version(object, live).if_known(READABLE).flatten()
}

fn live_annotation<'a>(watch: &Watch, live: LiveView<'a>) -> Option<&'a str> {
    running(watch.workload, live)?.root().follow(&watch.annotation.pointer).str()
}

fn live_count(watch: &Watch, live: LiveView) -> Option<u64> {
    live_annotation(watch, live)?.parse::<u32>().ok().map(u64::from)
}
