//! Renders the apps of both commits, and leaves out those that the change cannot affect.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::commit::{App, Commit};
use super::plan::Recipe;
use crate::catalog::data_keys;
use crate::engine::Unchecked;
use crate::hosts::gitops::context::{Gate, Reach};
use crate::hosts::gitops::failure::Failure;
use crate::hosts::gitops::files::CommitSide;
use crate::hosts::gitops::output::AppOutput;
use crate::hosts::gitops::resource::{AppKey, AppKind};
use crate::manifest::{Identity, Kind, Object};
use crate::support::memo::Memo;

/// Each round follows one more level of apps, or one more setting from one app into another.
const MAX_ROUNDS: usize = 64;

pub struct PullRequest {
    pub base: Option<Commit>,
    pub head: Commit,
    /// Whether the two commits have the same files.
    pub is_empty: bool,
}

type BothRenders = Memo<Recipe, Result<Arc<AppOutput>, Failure>>;

impl PullRequest {
    pub fn render(gate: &Gate) -> Result<Self> {
        let base = gate
            .checkouts
            .has_a_base()
            .then(|| Commit::read(gate, CommitSide::Base))
            .transpose()?;
        let is_empty = base.is_some()
            && gate.checkouts.working(CommitSide::Base) == gate.checkouts.working(CommitSide::Head);
        let mut change = Self { base, head: Commit::read(gate, CommitSide::Head)?, is_empty };
        let (renders, mut needed) = (BothRenders::default(), HashSet::new());
        for _ in 0..MAX_ROUNDS {
            let mut has_news =
                change.base.as_mut().map_or(Ok(false), |base| base.plan(gate, None))?;
            has_news |= change.head.plan(gate, change.base.as_ref())?;
            ensure!(
                change.apps().next().is_some(),
                "there is no Application, ApplicationSet, Flux Kustomization or HelmRelease in {}",
                gate.review.app.iter().map(|path| path.display()).join(", ")
            );
            change.render_only(&needed, gate, &renders);
            let more = change.also_needed(gate, &needed);
            if !has_news && more.is_empty() {
                return Ok(change);
            }
            needed.extend(more);
            change.render_only(&needed, gate, &renders);
        }
        bail!(Unchecked("the apps keep changing each other's settings; check for a cycle".into()))
    }

    /// With no base, every app is.
    pub fn affects(&self, key: &AppKey) -> bool {
        match (self.before(key), self.head.apps.get(key)) {
            (Some(before), Some(after)) => !before.is_the_same_as(after),
            _ => true,
        }
    }

    pub fn before(&self, key: &AppKey) -> Option<&App> {
        self.base.as_ref()?.apps.get(key)
    }

    fn apps(&self) -> impl Iterator<Item = &App> {
        self.head.apps.values().chain(self.base.iter().flat_map(|base| base.apps.values()))
    }

    fn render_only(&mut self, needed: &HashSet<AppKey>, gate: &Gate, renders: &BothRenders) {
        let apps = self
            .head
            .apps
            .values_mut()
            .chain(self.base.iter_mut().flat_map(|it| it.apps.values_mut()));
        let apps = apps.filter(|app| app.output.is_none() && needed.contains(&app.resource.key));
        apps.collect_vec().into_par_iter().with_max_len(1).for_each(|app| {
            let render =
                |recipe: Recipe| renders.get(recipe.clone(), || Ok(recipe.render(gate)?.into()));
            app.output = Some(app.plan.recipe.clone().and_then(render));
        });
    }

    /// An app that the change leaves alone must still be rendered, if it can hold an app that the
    /// change affects, or something that such an app needs.
    fn also_needed(&self, gate: &Gate, needed: &HashSet<AppKey>) -> Vec<AppKey> {
        let checkouts = &gate.checkouts;
        let (signs, settings) = (checkouts.signs_of_a_reader(), self.changed_settings());
        let shaken = if gate.cluster.is_none() { self.shaken_namespaces() } else { HashSet::new() };
        let affected = self.apps().filter(|app| self.affects(&app.resource.key));
        let missed = affected.flat_map(|app| &app.plan.usage.missed).unique().collect_vec();
        let may_hold_a_missed_setting =
            |text: &str| missed.iter().any(|it| text.contains(&it.kind) && may_name(text, it));
        let may_hold_an_affected_app = |text: &str| {
            signs.iter().any(|sign| text.contains(sign))
                || settings.iter().any(|it| may_read(text, it))
        };
        let is_needed = |app: &&App| {
            let resource = &app.resource;
            let is_seen = gate.reach(resource) == Reach::Seen;
            let is_near =
                resource.target_namespace().map_or(!shaken.is_empty(), |it| shaken.contains(it));
            resource.kind == AppKind::ApplicationSet
                || is_seen && (self.affects(&resource.key) || is_near)
                || !missed.is_empty() && app.plan.has_text(may_hold_a_missed_setting)
                || !self.is_empty && app.plan.has_text(may_hold_an_affected_app)
        };
        let waiting = self.apps().filter(|app| !needed.contains(&app.resource.key));
        let waiting = waiting.unique_by(|app| &app.resource.key).collect_vec();
        waiting.into_par_iter().filter(is_needed).map(|app| app.resource.key.clone()).collect()
    }

    fn changed_settings(&self) -> Vec<&Identity> {
        let Some(base) = &self.base else { return Vec::new() };
        let mut changed = Vec::new();
        for (one, other) in [(base, &self.head), (&self.head, base)] {
            for (cluster, declared) in &one.declared {
                let theirs = |identity| other.declared.get(cluster)?.get(identity);
                changed.extend(declared.identities().filter(|it| declared.get(it) != theirs(it)));
            }
        }
        changed.into_iter().unique().collect()
    }

    /// Those in which the change takes away something that a workload of another app may need.
    fn shaken_namespaces(&self) -> HashSet<&str> {
        let mut shaken = HashSet::new();
        for before in self.base.iter().flat_map(|base| base.apps.values()) {
            if !self.affects(&before.resource.key) {
                continue;
            }
            let Some(old) = before.rendered() else {
                continue;
            };
            let new = self.head.apps.get(&before.resource.key).and_then(App::rendered);
            let stays: HashSet<_> = new.iter().flat_map(|new| new.identities()).collect();
            let is_needed = |it: &&Identity| {
                matches!(
                    it.kind(),
                    Kind::SECRET | Kind::CONFIG_MAP | Kind::SERVICE_ACCOUNT | Kind::PVC
                )
            };
            let gone = old.identities().filter(is_needed).filter(|it| !stays.contains(it));
            let is_weakened = |old: &&Object| {
                let mut declarations = new.iter().flat_map(|new| &new.declarations);
                declarations.any(|new| new.identity == old.identity && takes_away(old, new))
            };
            let weakened = old.declarations.iter().filter(is_weakened).map(|it| &it.identity);
            shaken
                .extend(gone.chain(weakened).filter_map(|identity| identity.namespace.as_deref()));
        }
        shaken
    }
}

/// Whether an app in this text may refer to `setting`.
fn may_read(text: &str, setting: &Identity) -> bool {
    let keys: &[_] = match setting.kind() {
        Kind::CONFIG_MAP | Kind::SECRET => &["valuesFrom", "substituteFrom"],
        _ => &["sourceRef", "chartRef"],
    };
    keys.iter().any(|key| text.contains(key)) && may_name(text, setting)
}

/// A variable can stand for any name.
fn may_name(text: &str, object: &Identity) -> bool {
    text.contains(&object.name) || text.contains("${")
}

fn takes_away(old: &Object, new: &Object) -> bool {
    match old.identity.kind() {
        Kind::SECRET => {
            ["data", "stringData"].iter().any(|key| old.value()[key] != new.value()[key])
        }
        Kind::CONFIG_MAP => data_keys(old).any(|key| !data_keys(new).contains(&key)),
        _ => false,
    }
}
