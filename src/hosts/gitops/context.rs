//! What all apps of one run share: the flags, the files, the cluster and the secrets seen so far.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::Result;
use serde_json::Value;

use super::cluster::GateCluster;
use super::failure::Failure;
use super::files::{Checkouts, FileTree};
use super::resource::{AppKind, Destination, Resource};
use crate::catalog::Catalog;
use crate::config::Config;
use crate::flags::{FilterArgs, ReviewArgs};
use crate::hosts::helm::Helm;
use crate::hosts::render::{Trust, Workspace};
use crate::input::Folder;
use crate::manifest::Field;
use crate::masking::SecretValues;
use crate::sources::{Capabilities, Location};
use crate::support::memo::Memo;

/// With no cluster, charts are told of these. Many fail without them.
const USUAL_APIS: [&str; 4] = [
    "monitoring.coreos.com/v1",
    "monitoring.coreos.com/v1/PodMonitor",
    "monitoring.coreos.com/v1/PrometheusRule",
    "monitoring.coreos.com/v1/ServiceMonitor",
];

pub struct Gate {
    pub args: FilterArgs,
    pub review: ReviewArgs,
    pub catalog: Catalog,
    pub workspace: Workspace,
    pub checkouts: Checkouts,
    /// `None` if the base's render stands in for it.
    pub cluster: Option<GateCluster>,
    /// The Go templates that Helm has filled, by its input.
    pub templates: Memo<String, Result<Vec<String>, Failure>>,
    /// The files of Flux's sources, by all that decides them.
    pub artifacts: Memo<(FileTree, String), Result<FileTree, Failure>>,
    pub flux_is_strict: OnceLock<bool>,
    secrets: Mutex<SecretValues>,
}

/// Whether the gate sees the cluster that an app deploys to.
#[derive(PartialEq)]
pub enum Reach {
    Seen,
    /// The user has said that the context is another one.
    Skipped,
    /// It may be the context, under a name that we do not know.
    Unmatched(String),
}

impl Gate {
    pub fn open(review: ReviewArgs, args: FilterArgs) -> Result<Self> {
        let workspace =
            Workspace::new(Trust::Proposed, Helm::find().program(), review.source.clone())?;
        let checkouts =
            Checkouts::open(&review.app[0], review.base.as_deref(), &review.source, &workspace)?;
        let config = load_config(&args, &checkouts)?;
        let cluster = match args.live.location_with(Some(&config))? {
            _ if review.base.is_some() && args.live.context.is_none() => None,
            Some(Location::Cluster(connection)) => Some(GateCluster::connect(*connection)?),
            _ => anyhow::bail!(
                "--app needs something to compare with; pass --base REF, --context NAME, or both"
            ),
        };
        Ok(Self {
            catalog: Catalog::new(config.operators).with_databases(config.databases),
            args,
            review,
            workspace,
            checkouts,
            cluster,
            templates: Memo::default(),
            artifacts: Memo::default(),
            flux_is_strict: OnceLock::new(),
            secrets: Mutex::default(),
        })
    }

    pub fn config(&self) -> Result<Config> {
        load_config(&self.args, &self.checkouts)
    }

    pub fn capabilities(&self) -> Result<Capabilities> {
        Ok(match &self.cluster {
            Some(cluster) => cluster.capabilities()?.clone(),
            None => {
                Capabilities { version: String::new(), apis: USUAL_APIS.map(String::from).into() }
            }
        })
    }

    pub fn reach(&self, resource: &Resource) -> Reach {
        let destination = resource.destination();
        let server = self.cluster.as_ref().and_then(|cluster| cluster.server.as_deref());
        let chosen = self.review.destination.as_deref();
        let is_named =
            [server, chosen].into_iter().flatten().any(|it| Destination::named(it) == destination);
        match destination {
            _ if is_named => Reach::Seen,
            // Only an Application has a destination in Argo CD's sense.
            Destination::Home if chosen.is_none() || resource.kind != AppKind::Application => {
                Reach::Seen
            }
            _ if chosen.is_some() => Reach::Skipped,
            Destination::Other(name) if self.cluster.is_some() => Reach::Unmatched(name),
            _ => Reach::Seen,
        }
    }

    /// The values that any app has taken from a Secret. No app's report shows them.
    pub fn secrets(&self) -> MutexGuard<'_, SecretValues> {
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes each text in `values` for a secret.
    pub fn keep_secret(&self, values: &Value) {
        let mut secrets = self.secrets();
        secrets.learn_settings(values);
        Field::root(values)
            .descendants()
            .filter_map(|field| field.text())
            .for_each(|it| secrets.add(&it));
    }
}

/// A config that the user has not named comes with the change, so it may read only the checkout.
fn load_config(args: &FilterArgs, checkouts: &Checkouts) -> Result<Config> {
    let here = std::env::current_dir()?.canonicalize()?;
    let root = if here.starts_with(checkouts.root()) { checkouts.root() } else { &here };
    let folder = if args.config.is_named() {
        Folder::default()
    } else {
        Folder::confined("".as_ref(), root)
    };
    Ok(args.config.load(None, &folder)?.unwrap_or_default())
}
