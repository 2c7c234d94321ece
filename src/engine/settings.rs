//! All that a run is told, checked before any work starts.

use crate::catalog::Catalog;
use crate::changeset::{Applier, IgnoreRule, LiveState, LiveView, Neighbours};
use crate::config::{Allow, AskServer, Config, MaxAge};
use crate::findings::Severity;
use crate::guards::{GivenValues, Output};
use crate::masking::SecretValues;
use crate::rules::checksum::ChecksumKey;
use crate::sources::Location;
use crate::stream::Source;

pub struct Settings {
    /// The config, with the flags laid over it.
    pub config: Config,
    pub edits: Edits,
    pub output: Output,
    /// The run only finds out what a later one will read.
    pub is_for_a_snapshot: bool,
    /// Each change is kept with its reason. That takes as much memory as the objects.
    pub keeps_records: bool,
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
        let has_a_cluster = state.is_cluster && !self.is_for_a_snapshot;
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

/// What becomes of the changes that rules and fixes would make.
#[derive(Clone, Copy, PartialEq)]
pub enum Edits {
    Made,
    /// The input is judged as it is, and the report says what the filter would fix.
    Described,
    /// Something else applies the input as it is, as a controller or a rollback does.
    Impossible,
}
