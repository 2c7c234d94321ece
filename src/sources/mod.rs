//! The only code that sees the network: live state from a cluster, a snapshot or a file.

mod cluster;
mod file;
mod release;
pub mod snapshot;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use crate::changeset::{DryRun, Known, LiveState, Query, Reply, Revision};
use crate::manifest::Finding;
pub use cluster::{Connection, Overrides};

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

pub enum LiveSource {
    Cluster(Box<cluster::Cluster>),
    Objects(file::ObjectFile),
    Snapshot(snapshot::Snapshot),
}

/// What a source cannot tell matters only once a guard needs it.
type Answer = Known<Vec<Value>>;

impl LiveSource {
    pub fn open(location: &Location, findings: &mut Vec<Finding>) -> Result<Self, Unreadable> {
        match location {
            Location::Cluster(to) => Ok(Self::Cluster(cluster::Cluster::connect(to)?.into())),
            Location::File(path) => file::open(path, findings),
        }
    }

    /// The reads that it is sure to have been made for. A cluster's role may be of any release.
    pub fn revision(&self) -> Revision {
        if let Self::Snapshot(snapshot) = self { snapshot.revision } else { 1 }
    }

    /// Only a cluster can answer.
    pub fn dry_run(&mut self, runs: &[DryRun]) -> Result<Vec<Known<Reply>>, Unreadable> {
        let Self::Cluster(cluster) = self else {
            return Err(Unreadable("--ask-server always needs a cluster; pass --context".into()));
        };
        cluster.dry_run(runs)
    }

    pub fn fetch(&mut self, queries: Vec<Query>, state: &mut LiveState) -> Result<()> {
        let answers: Vec<Answer> = match self {
            _ if queries.is_empty() => Vec::new(),
            Self::Cluster(cluster) => cluster.answer(&queries)?,
            Self::Objects(file) => {
                queries.iter().map(|it| file.answer(it)).collect::<Result<_>>()?
            }
            Self::Snapshot(snapshot) => queries.iter().map(|it| snapshot.answer(it)).collect(),
        };
        queries.into_iter().zip(answers).try_for_each(|(query, answer)| {
            let malformed = Unreadable(format!("the answer for {query} is malformed"));
            state.learn(query, answer).map_err(|_| malformed.into())
        })
    }
}
