//! The only code that sees the network: live state from a cluster, a snapshot or a file.

mod answer;
mod cluster;
mod file;
mod listing;
pub mod release;
pub mod snapshot;
mod stand_in;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::catalog::Catalog;
use crate::changeset::live::tracking;
use crate::changeset::{DryRun, Known, LiveState, Pruning, Query, Reply};
use crate::config::MaxAge;
use crate::findings::Finding;
use crate::input;
use crate::manifest::{Object, Objects, keys};
use crate::stream::Source;
use crate::support::wording::way_to_a_new_snapshot;
use answer::Answer;
pub use answer::Unreadable;
pub use cluster::{
    Capabilities, Connection, ListRequest, Listed, Overrides, Portion, Survey, helm_storage,
};
use listing::Listing;
pub use release::HelmRecord;
pub use stand_in::StandIn;

/// Where the user says that live state is.
#[derive(Debug, Clone)]
pub enum Location {
    Cluster(Box<Connection>),
    File(PathBuf),
    /// The text of one that has just been taken.
    Snapshot(String),
    StandIn(Arc<StandIn>),
}

pub enum LiveSource {
    Cluster(Box<cluster::Cluster>),
    Objects(file::ObjectFile),
    Snapshot(snapshot::Snapshot),
    StandIn(Arc<StandIn>),
}

impl LiveSource {
    pub fn open(location: &Location) -> Result<Self, Unreadable> {
        match location {
            Location::Cluster(to) => Ok(Self::Cluster(cluster::Cluster::connect(to)?.into())),
            Location::StandIn(stand_in) => Ok(Self::StandIn(Arc::clone(stand_in))),
            Location::File(path) => {
                let file =
                    input::read_file(path).map_err(|error| Unreadable(format!("{error:#}")))?;
                Self::of_file(file)
            }
            Location::Snapshot(text) => Self::of_file(Source {
                name: "the cluster".into(),
                text: text.clone(),
                is_file: false,
            }),
        }
    }

    fn of_file(text: Source) -> Result<Self, Unreadable> {
        Ok(match file::open(text)? {
            file::LiveFile::Objects(objects) => Self::Objects(objects),
            file::LiveFile::Snapshot(snapshot) => Self::Snapshot(snapshot),
        })
    }

    /// For a snapshot, the cluster once its input has been applied, if that creates any data.
    pub fn after_the_apply(&self) -> Option<Self> {
        let Self::Snapshot(snapshot) = self else { return None };
        snapshot.after_the_apply().map(Self::Snapshot)
    }

    /// Whether this is a snapshot that was taken before `object` or its PVC was created.
    pub fn is_older_than(&self, object: &Object) -> bool {
        matches!(self, Self::Snapshot(snapshot) if snapshot.expects(&Query::of(object)))
    }

    /// Fails if an object with data has left the render, and the snapshot cannot show whether it exists.
    pub fn check_what_has_left(&self, objects: &Objects) -> Result<(), Unreadable> {
        let Self::Snapshot(snapshot) = self else { return Ok(()) };
        let rendered: BTreeSet<_> =
            objects.iter().map(|object| Query::of(object).to_string()).collect();
        let Some(gone) = snapshot.to_create.difference(&rendered).next() else { return Ok(()) };
        Err(Unreadable(format!(
            "{gone} is no longer rendered, and the snapshot is older than that object, so its data may be deleted; {}",
            way_to_a_new_snapshot()
        )))
    }

    pub fn check_age(&self, limit: MaxAge) -> Result<(), Unreadable> {
        let taken_at = match self {
            Self::Cluster(_) => return Ok(()),
            Self::Objects(_) | Self::StandIn(_) => None,
            Self::Snapshot(snapshot) => snapshot.taken_at,
        };
        let problem = match taken_at {
            Some(time) if limit.admits(time) => return Ok(()),
            Some(time) => format!("the snapshot is from {time}, more than {limit} ago"),
            None => format!("the live file must be at most {limit} old, and does not say its age"),
        };
        Err(Unreadable(format!("{problem}; take it again with `unclobber snapshot --timestamp`")))
    }

    /// Only a cluster can answer.
    pub fn dry_run(&mut self, runs: &[DryRun]) -> Result<Vec<Known<Reply>>, Unreadable> {
        let Self::Cluster(cluster) = self else {
            return Err(Unreadable("--ask-server always needs a cluster; pass --context".into()));
        };
        cluster.dry_run(runs)
    }

    /// The objects that may have Argo CD's marks, and what could not be listed.
    pub fn listing(&mut self, namespaces: &BTreeSet<&str>) -> Result<Listing> {
        let all = |objects| Listing { objects, gaps: Vec::new() };
        Ok(match self {
            Self::Cluster(cluster) => cluster.list_everything(namespaces)?,
            Self::Objects(file) => all(file.all()),
            Self::Snapshot(snapshot) => all(snapshot.named()),
            Self::StandIn(_) => all(Vec::new()),
        })
    }

    /// Reads what a sync of `objects` would prune from `app`, whose namespace is `destination`.
    pub fn fetch_pruned(
        &mut self,
        app: &str,
        objects: &Objects,
        destination: Option<&str>,
        catalog: &Catalog,
        state: &mut LiveState,
    ) -> Result<Option<Finding>> {
        if matches!(self, Self::Snapshot(snapshot) if !snapshot.has_whole_app) {
            let problem = "the snapshot has only the objects of its input, so it cannot show what Argo CD would prune";
            return Err(Unreadable(format!("{problem}; {}", way_to_a_new_snapshot())).into());
        }
        let namespaces = objects.iter().filter_map(|it| it.identity.namespace.as_deref());
        let listing = self.listing(&namespaces.chain(destination).collect())?;
        let pruned = tracking::pruned(app, &Vec::from_iter(&listing.objects), objects);
        self.fetch(pruned.into_iter().filter_map(tracking::query_for).collect(), state)?;
        Ok(listing.note_on_gaps("Argo CD", catalog)?)
    }

    /// Reads the objects that the applier counts as its own.
    pub fn fetch_prunable(
        &mut self,
        pruning: &Pruning,
        objects: &Objects,
        namespace: Option<&str>,
        catalog: &Catalog,
        state: &mut LiveState,
    ) -> Result<Option<Finding>> {
        let mut listing = Listing { objects: Vec::new(), gaps: Vec::new() };
        if !matches!(pruning, Pruning::Inventory(_)) {
            let is_snapshot = matches!(self, Self::Snapshot(_));
            ensure!(
                !is_snapshot,
                Unreadable(
                    "a snapshot cannot show what kubectl would prune; pass --context".into()
                )
            );
            let mut namespaces: BTreeSet<_> = objects
                .iter()
                .filter_map(|object| object.identity.namespace.as_deref())
                .chain(namespace)
                .collect();
            listing = self.listing(&namespaces)?;
            // The parent of an apply set names the other namespaces that the set has had.
            let earlier = listing.objects.iter().filter_map(|object| {
                keys::annotation(object, "applyset.kubernetes.io/additional-namespaces")
            });
            let earlier = earlier
                .flat_map(|list| list.split_terminator(','))
                .filter(|name| !namespaces.contains(name))
                .map(String::from)
                .collect_vec();
            if !earlier.is_empty() {
                namespaces.extend(earlier.iter().map(String::as_str));
                listing = self.listing(&namespaces)?;
            }
        }
        state.prunable = pruning.among(&listing.objects, namespace);
        self.fetch(
            state.prunable.iter().filter(|query| !state.has(query)).cloned().collect(),
            state,
        )?;
        state.narrow_prunable(pruning, catalog);
        Ok(listing.note_on_gaps("kubectl", catalog)?)
    }

    pub fn fetch(&mut self, queries: Vec<Query>, state: &mut LiveState) -> Result<()> {
        let answers: Vec<Answer> = match self {
            _ if queries.is_empty() => Vec::new(),
            Self::Cluster(cluster) => cluster.answer(&queries)?,
            Self::Objects(file) => {
                queries.iter().map(|it| file.answer(it)).collect::<Result<_>>()?
            }
            Self::Snapshot(snapshot) => queries.iter().map(|it| snapshot.answer(it)).collect(),
            Self::StandIn(stand_in) => queries.iter().map(|it| stand_in.answer(it)).collect(),
        };
        queries.into_iter().zip(answers).try_for_each(|(query, answer)| {
            let malformed = Unreadable(format!("the answer for {query} is malformed"));
            state.learn(query, answer).map_err(|_| malformed.into())
        })
    }
}
