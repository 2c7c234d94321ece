//! The only code that sees the network: live state from a cluster, a snapshot or a file.
//!
//! Guards do no I/O. They look in a [`State`], and say what they miss; a [`Source`] then fetches
//! all that is missed at once. So nothing is read that no guard asks for.

mod cluster;
mod file;
mod query;
mod release;
pub mod snapshot;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use crate::outcome::Finding;
pub use cluster::{Connection, Overrides};
pub use query::{Query, unknown_namespace};
pub use release::Release;
use state::Extent;
pub use state::{Halt, State};

/// Live state could not be read: exit 3.
#[derive(Debug, thiserror::Error)]
#[error("cannot read live state: {0}")]
pub struct Unreadable(pub String);

/// Where the user says that live state is.
#[derive(Debug, Clone)]
pub enum Location {
    Cluster(Box<Connection>),
    File(PathBuf),
}

/// Each query, with the `--allow` values that together would do without it.
pub type Needs = BTreeMap<Query, BTreeSet<String>>;

pub enum Source {
    Cluster(Box<cluster::Cluster>),
    Objects(file::ObjectFile),
    Snapshot(snapshot::Snapshot),
}

impl Source {
    pub fn open(location: &Location, findings: &mut Vec<Finding>) -> Result<Self, Unreadable> {
        match location {
            Location::Cluster(connection) => {
                Ok(Self::Cluster(Box::new(cluster::Cluster::connect(connection)?)))
            }
            Location::File(path) => file::open(path, findings),
        }
    }

    /// An empty state, which knows how far this source can be trusted.
    pub fn state(&self) -> State {
        State::new(match self {
            Self::Snapshot(snapshot) => {
                Extent::Snapshot { field_manager: snapshot.field_manager.clone() }
            }
            Self::Cluster(_) | Self::Objects(_) => Extent::Whole,
        })
    }

    pub fn fetch(&mut self, needs: &Needs, state: &mut State) -> Result<()> {
        let answers: Vec<Vec<Value>> = match self {
            Self::Cluster(cluster) => cluster.answer(needs)?,
            Self::Objects(file) => {
                needs.keys().map(|query| file.answer(query)).collect::<Result<_>>()?
            }
            Self::Snapshot(snapshot) => {
                needs.iter().map(|need| snapshot.answer(need)).collect::<Result<_>>()?
            }
        };
        needs
            .keys()
            .zip(answers)
            .try_for_each(|(query, answer)| Ok(state.learn(query.clone(), answer)?))
    }
}

/// How to do without a read.
fn skip_advice(allows: &BTreeSet<String>) -> String {
    let flags = itertools::join(allows.iter().map(|allow| format!("--allow {allow}")), " ");
    format!("or do without this read, and the protection it gives, with {flags}")
}
