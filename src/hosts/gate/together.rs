//! Judges the apps of a change together, and sets apart what the base has too.

use std::collections::HashSet;

use itertools::Itertools;
use rayon::prelude::*;

use super::commit::App;
use super::judge::{AppJudge, AppOutcome, AppTask, Judged};
use crate::changeset::{Action, Neighbours};
use crate::config::Allow;
use crate::findings::{Finding, Id, Severity};
use crate::hosts::gitops::case::Verdict;
use crate::hosts::gitops::context::Reach;
use crate::hosts::gitops::resource::AppKey;
use crate::manifest::Identity;

pub struct GateJudgement {
    pub apps: Vec<Judged>,
    /// How many findings the base has too.
    pub old_findings: usize,
    /// Each entry of `allow` that has let a finding through, with that finding.
    pub allowed: Vec<(Allow, Finding)>,
}

pub fn judge(judge: &AppJudge, allows: &[Allow]) -> GateJudgement {
    let tasks = tasks(judge);
    let alone: Vec<_> = tasks
        .par_iter()
        .with_max_len(1)
        .map(|task| judge.run(*task, &Neighbours::default(), allows))
        .collect();
    let neighbours: Vec<_> = (0..tasks.len()).map(|index| neighbours_of(index, &alone)).collect();
    let finish = |((task, alone), neighbours): ((&AppTask, Vec<Judged>), Option<Neighbours>)| {
        let mut apps =
            neighbours.as_ref().map_or(alone, |neighbours| judge.run(*task, neighbours, allows));
        let neighbours = neighbours.unwrap_or_default();
        let mut unallowed = Vec::new();
        if !allows.is_empty() && apps.iter().any(has_changes) {
            unallowed = judge.run(*task, &neighbours, &[]);
        }
        let old = findings_of_the_base(judge, *task, &apps, &unallowed);
        drop_findings(&mut unallowed, &old);
        GateJudgement {
            old_findings: drop_findings(&mut apps, &old),
            allowed: used(allows, &unallowed),
            apps,
        }
    };
    let parts: Vec<_> =
        tasks.par_iter().zip(alone).zip(neighbours).with_max_len(1).map(finish).collect();
    let mut all = GateJudgement { apps: Vec::new(), old_findings: 0, allowed: Vec::new() };
    for part in parts {
        all.apps.extend(part.apps);
        all.old_findings += part.old_findings;
        all.allowed.extend(part.allowed);
    }
    all.apps =
        all.apps.into_iter().unique_by(|app| (app.resource.key.clone(), app.is_deleted)).collect();
    all
}

fn tasks<'a>(judge: &AppJudge<'a>) -> Vec<AppTask<'a>> {
    let change = judge.change;
    let synced = change.head.apps.values().filter(|app| change.affects(&app.resource.key));
    // A parent that we judge says for itself whether it prunes its child.
    let has_a_judged_parent = |app: &App| {
        let parent = app.resource.parent.as_ref().and_then(|parent| change.before(parent));
        parent.is_some_and(|parent| {
            parent.resource.key != app.resource.key
                && judge.gate.reach(&parent.resource) == Reach::Seen
        })
    };
    let before = change.base.iter().flat_map(|base| base.apps.values());
    let gone = before.filter(|app| {
        !change.head.apps.contains_key(&app.resource.key) && !has_a_judged_parent(app)
    });
    synced.map(AppTask::Sync).chain(gone.map(|app| AppTask::Delete(&app.resource))).collect()
}

fn verdict(app: &Judged) -> Option<&Verdict> {
    if let AppOutcome::Checked(verdict) = &app.outcome { Some(verdict) } else { None }
}

fn has_changes(app: &Judged) -> bool {
    verdict(app).is_none_or(|verdict| !verdict.diff.objects.is_empty())
}

/// What the other tasks do in the same cluster. `None` if that can change nothing for this one.
fn neighbours_of(index: usize, all: &[Vec<Judged>]) -> Option<Neighbours> {
    let own = all[index].iter().filter_map(verdict).collect_vec();
    let may_matter = |verdict: &&Verdict| {
        verdict.findings.iter().any(|finding| finding.severity > Severity::Note)
            || verdict.diff.objects.iter().any(|object| object.action != Action::Create)
    };
    if !own.iter().any(may_matter) {
        return None;
    }
    let is_own: HashSet<_> =
        own.iter().flat_map(|it| &it.diff.objects).map(|it| &it.identity).collect();
    let clusters: HashSet<_> = all[index].iter().map(|app| app.resource.destination()).collect();
    let others =
        all.iter().enumerate().filter(|(other, _)| *other != index).flat_map(|(_, apps)| apps);
    let mut neighbours = Neighbours::default();
    for verdict in
        others.filter(|app| clusters.contains(&app.resource.destination())).filter_map(verdict)
    {
        let applied = verdict.applied.iter().filter(|object| !is_own.contains(&object.identity));
        neighbours.applied.extend(applied.map(|object| (object.identity.clone(), object.clone())));
        let deleted = verdict
            .diff
            .objects
            .iter()
            .filter(|it| it.action == Action::Delete && !it.deletes_data);
        neighbours
            .deleted
            .extend(deleted.map(|it| &it.identity).filter(|it| !is_own.contains(it)).cloned());
    }
    (!neighbours.applied.is_empty() || !neighbours.deleted.is_empty()).then_some(neighbours)
}

type Sameness = (AppKey, &'static str, Option<Identity>, String, String);

fn sameness(app: &AppKey, finding: &Finding) -> Sameness {
    (
        app.clone(),
        finding.id.name(),
        finding.object.clone(),
        finding.path.to_string(),
        finding.message.clone(),
    )
}

fn findings_of_the_base(
    judge: &AppJudge,
    task: AppTask,
    apps: &[Judged],
    unallowed: &[Judged],
) -> HashSet<Sameness> {
    let has_findings =
        apps.iter().chain(unallowed).filter_map(verdict).any(|it| !it.findings.is_empty());
    let AppTask::Sync(app) = task else { return HashSet::new() };
    if !has_findings {
        return HashSet::new();
    }
    let Some(before) = judge.change.before(&app.resource.key) else {
        return HashSet::new();
    };
    let has_the_same_secrets = app.encrypted_files() == before.encrypted_files();
    let mut old = HashSet::new();
    for app in judge.run(AppTask::SyncAgain(before), &Neighbours::default(), &[]) {
        let Some(verdict) = verdict(&app) else { continue };
        let is_recreated = |object: &Identity| {
            verdict.diff.objects.iter().any(|it| {
                it.identity == *object && it.action == Action::Recreate && it.deletes_data
            })
        };
        // Data that each sync deletes is lost by the sync that this change starts.
        let is_past = |finding: &&Finding| {
            (finding.id != Id::NotChecked || has_the_same_secrets)
                && !finding.object.iter().any(is_recreated)
        };
        let findings = verdict.findings.iter().filter(is_past);
        old.extend(findings.map(|finding| sameness(&app.resource.key, finding)));
    }
    old
}

/// Gives their number.
fn drop_findings(apps: &mut [Judged], old: &HashSet<Sameness>) -> usize {
    let mut count = 0;
    for Judged { resource, outcome, .. } in apps {
        if let AppOutcome::Checked(verdict) = outcome {
            count += verdict
                .findings
                .extract_if(.., |it| old.contains(&sameness(&resource.key, it)))
                .count();
        }
    }
    count
}

fn used(allows: &[Allow], unallowed: &[Judged]) -> Vec<(Allow, Finding)> {
    let mut used = Vec::new();
    for app in unallowed {
        match &app.outcome {
            AppOutcome::Checked(verdict) => {
                for finding in &verdict.findings {
                    let covers = |allow: &&Allow| {
                        allow.is_for(finding.id)
                            && finding
                                .object
                                .as_ref()
                                .map_or(!allow.is_for_one_object(), |it| allow.covers(it))
                    };
                    used.extend(
                        allows.iter().find(covers).map(|allow| (allow.clone(), finding.clone())),
                    );
                }
            }
            // A guard that lacks a fact names the `--allow` that goes on without it.
            AppOutcome::Unchecked { failure, .. } => {
                let named = allows.iter().filter(|allow| {
                    failure.message.contains(&format!("--allow {}", allow.guard()))
                });
                let finding = Finding::error(Id::NotChecked, "a guard lacked what it needs")
                    .about(app.resource.identity());
                used.extend(named.map(|allow| (allow.clone(), finding.clone())));
            }
            AppOutcome::Skipped => {}
        }
    }
    used
}
