//! Judges one app of the change, and each app that goes because of it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::change::PullRequest;
use super::commit::App;
use super::plan::Recipe;
use super::stakes::may_hold_data;
use crate::changeset::Neighbours;
use crate::config::Allow;
use crate::findings::{Finding, Id};
use crate::hosts::argocd::apps::{application, set};
use crate::hosts::flux::{kustomization, upgrade};
use crate::hosts::gitops::case::{Case, Deployment, Verdict};
use crate::hosts::gitops::context::{Gate, Reach};
use crate::hosts::gitops::failure::{Failure, FailureCause, not_understood};
use crate::hosts::gitops::inventory;
use crate::hosts::gitops::output::AppOutput;
use crate::hosts::gitops::resource::{AppKind, Resource};
use crate::hosts::gitops::world::World;
use crate::manifest::Identity;
use crate::support::suggest::first_few;
use crate::support::wording::quoted;

const MAX_LISTED: usize = 3;

#[derive(Clone, Copy)]
pub enum AppTask<'a> {
    Sync(&'a App),
    /// An app of the base, with a render of its own, to see what it would be refused for anyway.
    SyncAgain(&'a App),
    Delete(&'a Resource),
}

pub struct Judged {
    pub resource: Resource,
    pub is_deleted: bool,
    pub outcome: AppOutcome,
}

pub enum AppOutcome {
    Checked(Verdict),
    Unchecked {
        failure: Failure,
        may_hold_data: bool,
    },
    /// It is for another cluster.
    Skipped,
}

pub struct AppJudge<'a> {
    pub gate: &'a Arc<Gate>,
    pub change: &'a PullRequest,
    world: World,
    owners: HashMap<Identity, Vec<&'a Resource>>,
}

impl<'a> AppJudge<'a> {
    pub fn new(gate: &'a Arc<Gate>, change: &'a PullRequest) -> Result<Self> {
        let owned = |app: &'a App| {
            let objects = app.rendered().into_iter().flat_map(AppOutput::identities);
            objects.map(|object| (object.clone(), &app.resource))
        };
        let owners = change.head.apps.values().flat_map(owned).into_group_map();
        Ok(Self { gate, change, world: World::new(gate, change)?, owners })
    }

    /// The app of `task` comes first.
    pub fn run(&self, task: AppTask, neighbours: &Neighbours, allows: &[Allow]) -> Vec<Judged> {
        let mut all = vec![self.one(task, neighbours, allows)];
        let (mut next, mut seen) = (0, HashSet::new());
        while let Some(judged) = all.get(next) {
            let deleted = match &judged.outcome {
                AppOutcome::Checked(verdict) => verdict.deleted_apps.clone(),
                AppOutcome::Unchecked { .. } | AppOutcome::Skipped => Vec::new(),
            };
            for app in deleted.iter().filter(|app| seen.insert(app.key.clone())) {
                all.push(self.one(AppTask::Delete(app), neighbours, allows));
            }
            next += 1;
        }
        all
    }

    fn one(&self, task: AppTask, neighbours: &Neighbours, allows: &[Allow]) -> Judged {
        let resource = match task {
            AppTask::Sync(app) | AppTask::SyncAgain(app) => &app.resource,
            AppTask::Delete(resource) => resource,
        };
        let (gate, world, owners) = (&**self.gate, &self.world, &self.owners);
        let mut case =
            Case { gate, world, resource, record: Default::default(), neighbours, owners, allows };
        let verdict = match gate.reach(resource) {
            Reach::Skipped => None,
            Reach::Unmatched(name) => Some(Err(unmatched(&name).into())),
            Reach::Seen => Some(world.record(gate, resource).and_then(|record| {
                case.record = record;
                self.verdict(&case, task)
            })),
        };
        let outcome = match verdict {
            None => AppOutcome::Skipped,
            Some(Ok(verdict)) => AppOutcome::Checked(verdict),
            Some(Err(error)) => AppOutcome::Unchecked {
                failure: error.into(),
                may_hold_data: may_hold_data(&case, self.change.before(&resource.key)),
            },
        };
        Judged {
            resource: resource.clone(),
            is_deleted: matches!(task, AppTask::Delete(_)),
            outcome,
        }
    }

    fn verdict(&self, case: &Case, task: AppTask) -> Result<Verdict> {
        let before = self.change.before(&case.resource.key);
        let (AppTask::Sync(app) | AppTask::SyncAgain(app)) = task else {
            self.require_a_stand_in(before)?;
            return judge_deletion(case);
        };
        if case.resource.kind == AppKind::ResourceSet
            && case.record["spec"] == case.resource.value["spec"]
        {
            return Ok(Verdict::default());
        }
        // A field that we do not know may be the cause of a failure, as a misspelt `source` is.
        let doubts = app.plan.usage.doubts.iter().unique().join("; ");
        let recipe = app.plan.recipe.as_ref().map_err(|failure| with_doubts(failure, &doubts))?;
        ensure!(doubts.is_empty(), not_understood(doubts));
        let Some(output) = &app.output else { bail!("it has not been rendered") };
        let mut output = output.clone()?;
        self.require_a_stand_in(before)?;
        let mut findings = self.on_unknown_settings(app, before)?;
        findings.extend(self.on_the_record(case, before));
        let keeps_its_values = output.chart.as_ref().is_some_and(|chart| !chart.uses_lookup);
        if matches!(task, AppTask::SyncAgain(_))
            && self.gate.cluster.is_none()
            && recipe.may_generate()
            && !keeps_its_values
        {
            output = recipe.render(self.gate)?.into();
        }
        let mut deployment = Deployment::of(&output);
        deployment.findings.extend(findings);
        if recipe.may_generate() {
            let (gate, recipe) = (Arc::clone(self.gate), recipe.clone());
            deployment.render_again = Some(Rc::new(move || Ok(recipe.render(&gate)?.text)));
        }
        match recipe {
            Recipe::Application(recipe) => {
                application::judge(case, deployment, recipe.uses_a_plugin())
            }
            Recipe::Set(..) => set::judge(case, Some(&output)),
            Recipe::Kustomization(_) => kustomization::judge(case, &deployment),
            Recipe::Release(_) => upgrade::judge(case, deployment),
        }
    }

    /// With no cluster, only the base's render shows what the app has.
    fn require_a_stand_in(&self, before: Option<&App>) -> Result<()> {
        if self.gate.cluster.is_some() {
            return Ok(());
        }
        let Some(before) = before else { return Ok(()) };
        let why = match (&before.output, before.plan.usage.doubts.first()) {
            (Some(Err(failure)), _) => &failure.message,
            (_, Some(doubt)) => doubt,
            _ => return Ok(()),
        };
        bail!(not_understood(format!(
            "its base cannot be rendered, so only a cluster can show what it has; pass --context\n{why}"
        )))
    }

    /// A render without some values says little, unless the base lacks the same ones.
    fn on_unknown_settings(&self, app: &App, before: Option<&App>) -> Result<Vec<Finding>> {
        let unknown = &app.plan.usage.unknown;
        let (is_comparable, all) = match (&self.gate.cluster, before) {
            (Some(_), _) => (unknown.is_empty(), unknown.iter().collect_vec()),
            (None, None) => (true, unknown.iter().collect()),
            (None, Some(before)) => (
                before.plan.usage.unknown == *unknown,
                unknown.iter().chain(&before.plan.usage.unknown).unique().collect(),
            ),
        };
        let names = first_few(&all, MAX_LISTED);
        ensure!(
            is_comparable,
            not_understood(format!("it takes values from {names}, which unclobber cannot read"))
        );
        let note = Finding::note(
            Id::NotChecked,
            format!("it was rendered without the values of {names}, which only the cluster has"),
        );
        Ok(Vec::from_iter((!unknown.is_empty()).then(|| note.about(app.resource.identity()))))
    }

    /// If our render of the base is not what the controller has applied, that of the change may not be either.
    fn on_the_record(&self, case: &Case, before: Option<&App>) -> Option<Finding> {
        let (output, recorded) = (before?.rendered()?, inventory::recorded(&case.record));
        let plain = |it: &Identity| (it.kind.clone(), it.name.clone());
        let rendered: HashSet<_> = output.identities().map(plain).collect();
        let missing = recorded
            .iter()
            .filter_map(|it| it.identity())
            .filter(|it| !rendered.contains(&plain(it)))
            .collect_vec();
        if missing.is_empty() || output.chart.is_some() {
            return None;
        }
        let message = format!(
            "its controller has recorded {}, which the base does not render",
            first_few(&missing, MAX_LISTED)
        );
        let advice = "check that the cluster has synced the base, and that your renderers have the controller's versions";
        Some(Finding::note(Id::NotChecked, message).about(case.resource.identity()).advise(advice))
    }
}

fn judge_deletion(case: &Case) -> Result<Verdict> {
    match case.resource.kind {
        AppKind::Application => application::judge_deletion(case),
        AppKind::ApplicationSet => set::judge(case, None),
        AppKind::Kustomization => kustomization::judge_deletion(case),
        AppKind::HelmRelease => upgrade::judge_deletion(case),
        AppKind::ResourceSet => bail!(not_understood(
            "unclobber cannot tell what the deletion of a ResourceSet takes with it"
        )),
    }
}

fn with_doubts(failure: &Failure, doubts: &str) -> Failure {
    match failure.cause {
        FailureCause::Broken if !doubts.is_empty() => {
            Failure { message: format!("{}\n{doubts}", failure.message), ..failure.clone() }
        }
        _ => failure.clone(),
    }
}

fn unmatched(destination: &str) -> Failure {
    not_understood(format!(
        "it deploys to the cluster {destination}; if that is this context, pass --destination {}, and if not, pass --destination in-cluster to skip it",
        quoted(destination)
    ))
}
