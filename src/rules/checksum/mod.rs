//! The annotation that restarts pods when a value changes that they read only at start.
//!
//! With a cluster it is a counter, which says nothing about the values. Otherwise it is a digest.

mod counter;
mod digest;

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::changeset::LiveView;
use crate::config::Checksum;
use crate::manifest::{Edit, Field, Id, Object, Origin, Outcome, PointerBuf, patch};
use counter::Counters;
pub use digest::ChecksumKey;

/// One set of pods, and the values whose change must restart them.
pub struct Watch<'a> {
    pub workload: &'a Object,
    pub annotation: Field<'a>,
    /// The fields that the pods are made from.
    pub template: Vec<PointerBuf>,
    pub reads: Vec<Read<'a>>,
    /// Values in the workload itself, for which its operator does not restart the pods.
    pub own_values: Vec<Field<'a>>,
    /// The named bytes that a digest is made of.
    pub content: BTreeMap<String, Vec<u8>>,
    /// `None` is the default.
    pub kind: Option<Checksum>,
    pub id: Id,
    pub origin: Origin,
}

pub struct Read<'a> {
    /// A Secret or a ConfigMap.
    pub holder: &'a Object,
    /// `None` is all keys.
    pub key: Option<&'a str>,
}

pub fn add(mut watches: Vec<Watch>, key: Option<&ChecksumKey>, live: Option<LiveView>) -> Outcome {
    // A hook is made anew each time.
    watches.retain(|watch| watch.kind.is_some() || !watch.workload.is_hook());
    let cluster = live.filter(|live| live.has_a_cluster);
    let (counted, digested): (Vec<_>, Vec<_>) = watches.iter().partition(|watch| {
        watch.kind.is_none() && cluster.is_some_and(|live| counter::can_count(watch, live))
    });
    let mut outcome = Outcome::default();
    let mut values = digest::of_each(&digested, key).into_iter().map(Some).collect_vec();
    if let Some(live) = cluster {
        let counters = Counters::of(&counted, live);
        values.extend(counted.iter().map(|watch| counters.annotation_of(watch)));
        outcome = counters.records();
    }
    for (watch, value) in digested.iter().chain(&counted).zip(values) {
        let edit =
            Edit::patch(watch.workload, value.map(|value| patch::set(&watch.annotation, value)));
        outcome.add(watch.id, watch.origin, "rolls the pods when a value changes", edit);
    }
    outcome
}
