//! Reads the live version of each object that the apply touches.

use anyhow::Result;
use itertools::Itertools;

use super::Settings;
use super::run::Run;
use crate::catalog::is_cluster_scoped;
use crate::changeset::{Applier, Cause, ChangeSet, DoWithout, LiveState};
use crate::findings::Finding;
use crate::guards::PRUNED_STATE;
use crate::manifest::{Identity, Objects};
use crate::rules;
use crate::sources::{LiveSource, Location};

pub struct LiveReader {
    pub source: LiveSource,
    pub state: LiveState,
}

impl LiveReader {
    /// `None` if the run has no live state.
    pub fn open(run: &Run) -> Result<Option<Self>> {
        let Some(location) = &run.settings.live else { return Ok(None) };
        // Only the source can tell whether a custom kind has a namespace.
        let lacks_namespace = |identity: &&Identity| {
            let kind = identity.kind();
            identity.namespace.is_none() && !kind.is_custom() && !is_cluster_scoped(kind)
        };
        let mut identities = run.objects.iter().map(|object| &object.identity);
        if let Some(identity) = identities.find(lacks_namespace) {
            return Err(Cause::NoNamespace(identity.clone()).into());
        }
        let source = LiveSource::open(location)?;
        if let (Location::File(_), Some(limit)) = (location, run.settings.max_age) {
            source.check_age(limit)?;
        }
        Self::of(source, run).map(Some)
    }

    pub fn of(source: LiveSource, run: &Run) -> Result<Self> {
        let mut state = LiveState::default();
        state.is_snapshot = matches!(source, LiveSource::Snapshot(_));
        state.is_cluster = matches!(source, LiveSource::Cluster(_));
        state.neighbours = run.settings.neighbours.clone();
        let mut reader = Self { source, state };
        let Settings { applier, config, .. } = run.settings;
        let release = ChangeSet::release_query(applier, config.namespace.as_deref());
        reader.source.fetch(Vec::from_iter(release), &mut reader.state)?;
        reader.read(&run.objects)?;
        Ok(reader)
    }

    /// Reads those of `objects`, and of the release, that have not been read yet.
    pub fn read(&mut self, objects: &Objects) -> Result<()> {
        let mut queries = ChangeSet::queries(objects, &self.state);
        queries.retain(|query| !self.state.has(query));
        self.source.fetch(queries, &mut self.state)
    }

    /// Reads what the rules need beside the rendered objects.
    pub fn read_for_the_rules(&mut self, run: &Run) -> Result<()> {
        loop {
            let live = run.settings.view_of(&self.state);
            let queries = rules::queries(&run.settings.config, run.view(), live).into_iter();
            let new = queries.filter(|query| !self.state.has(query)).unique().collect_vec();
            if new.is_empty() {
                return Ok(());
            }
            self.source.fetch(new, &mut self.state)?;
        }
    }

    /// The run's applier. The plugin will be the one to use a snapshot of an Argo CD app's objects.
    pub fn applier(&self, run: &Run) -> Applier {
        let settings = run.settings;
        let mut applier = settings.applier.clone();
        if settings.is_for_a_snapshot && applier.app.is_none() && applier.verb().is_none() {
            let versions = run.objects.iter().filter_map(|object| {
                self.state.version_of(object).if_known("the guards then fail on it").flatten()
            });
            applier.app = versions.filter_map(|live| live.app()).next().map(Into::into);
        }
        applier
    }

    /// Reads what `applier` deletes because it has left the render. Gives a note on what it could not.
    pub fn read_pruned(&mut self, applier: &Applier, run: &Run) -> Result<Vec<Finding>> {
        let (Self { source, state }, objects) = (self, &run.objects);
        let Settings { config, catalog, .. } = run.settings;
        let namespace = config.namespace.as_deref();
        let deletes = applier.app.is_some() || applier.release().is_some();
        if deletes && !config.allows_everywhere(PRUNED_STATE) {
            source.check_what_has_left(objects)?;
        }
        let mut notes = Vec::new();
        if let Some(app) = &applier.app {
            notes.extend(source.fetch_pruned(app, objects, namespace, catalog, state)?);
        }
        if let Some(pruning) = &applier.pruning {
            notes.extend(source.fetch_prunable(pruning, objects, namespace, catalog, state)?);
        }
        Ok(notes)
    }
}
