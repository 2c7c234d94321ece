//! The annotation that restarts pods when a value changes that they read only at start.
//!
//! With a cluster it is a counter, which says nothing about the values. Otherwise it is a digest.

mod counter;
mod digest;
mod watch;

use itertools::Itertools;

use crate::changeset::LiveView;
use crate::findings::{Edit, Outcome};
use crate::manifest::patch;
use counter::Counters;
pub use digest::ChecksumKey;
pub use watch::{Watch, Watched};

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
