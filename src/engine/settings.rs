//! All that a run is told, checked before any work starts.

use crate::catalog::Catalog;
use crate::changeset::{Applier, IgnoreRule, LiveState, LiveView, Neighbours};
use crate::config::{Allow, AskServer, Config, MaxAge};
use crate::guards::GivenValues;
use crate::manifest::{SecretValues, Severity};
use crate::rules::checksum::ChecksumKey;
use crate::sources::Location;
use crate::stream::Source;

pub struct Settings {
    /// The config, with the flags laid over it.
    pub config: Config,
    pub purpose: Purpose,
    pub catalog: Catalog,
    pub checksum_key: Option<ChecksumKey>,
    pub live: Option<Location>,
    pub max_age: Option<MaxAge>,
    pub applier: Applier,
    pub release: Option<String>,
    pub ask_server: AskServer,
    pub chart: Option<Box<dyn Chart>>,
    /// The same chart rendered again, by the user.
    pub second_render: Option<Vec<Source>>,
    /// The fields that keep their live values, whatever the render says.
    pub ignored: Vec<IgnoreRule>,
    /// Values from outside the input that no report may show.
    pub secret_values: SecretValues,
    pub neighbours: Neighbours,
    pub allow_unmatched: bool,
    pub allow_empty: bool,
    pub strict: bool,
    pub require_checks: bool,
    /// Those of `config.allow` that were typed for this one run.
    pub allow_flags: Vec<Allow>,
    pub parse_all: bool,
    pub verbose: bool,
    /// Reports list every object and every line.
    pub expand: bool,
}

impl Settings {
    pub(super) fn view_of<'a>(&'a self, state: &'a LiveState) -> LiveView<'a> {
        let has_a_cluster = state.is_cluster && self.purpose != Purpose::Snapshot;
        LiveView {
            state,
            applier: &self.applier,
            namespace: self.config.namespace.as_deref(),
            has_a_cluster,
        }
    }

    /// The least severity that stops the run.
    pub fn threshold(&self) -> Severity {
        if self.strict { Severity::Warning } else { Severity::Error }
    }

    /// The release, the namespace and the cluster, as far as they are known.
    pub fn subject(&self) -> String {
        let release = self
            .release
            .as_deref()
            .or(self.applier.release())
            .map(|name| format!("release {name}"));
        let app = self.applier.app.as_ref().map(|name| format!("app {name}"));
        let namespace = self.config.namespace.as_ref().map(|name| format!("namespace {name}"));
        let cluster = match &self.live {
            Some(Location::Cluster(connection)) => Some(connection.name()),
            Some(Location::File(path)) => Some(format!("live file {}", path.display())),
            _ => None,
        };
        itertools::join([release, app, namespace, cluster].into_iter().flatten(), ", ")
    }
}

/// What the input came from, where the host can render that again.
pub trait Chart: GivenValues {
    /// Whether it may have hooks that are not in the input.
    fn hides_hooks(&self) -> bool;

    /// With no rule applied.
    fn render(&self, which: Render) -> anyhow::Result<&Rendered>;
}

#[derive(Clone, Copy)]
pub enum Render {
    Second,
    Third,
}

pub struct Rendered {
    /// What the host would give to the filter.
    pub manifest: Source,
    pub hidden_hooks: Source,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The output will be applied.
    Deploy,
    /// The output is only looked at, so what needs live state may do without.
    Preview,
    /// A preview of what `unclobber helm` would deploy. That needs no config, so neither does this.
    ClientDryRun,
    Check,
    Diff,
    /// A controller will apply the input as it is, so no rule and no fix applies.
    Gate,
    Snapshot,
    Export,
}
