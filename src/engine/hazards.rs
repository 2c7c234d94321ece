//! What guards find becomes findings and fixes, in the words that suit the run.

use std::collections::HashSet;

use super::Edits;
use super::run::Run;
use crate::changeset::{HelmVerb, LiveState};
use crate::config::Allow;
use crate::findings::{Cure, Edit, Finding, Origin, Outcome, Phase, Severity};
use crate::guards::{Guard, Hazard, REGENERATED_VALUE};
use crate::support::wording::Setting;

pub fn outcome(guard: &Guard, hazards: Vec<Hazard>, run: &mut Run) -> Outcome {
    let id = guard.id;
    let mut outcome = Outcome::default();
    for hazard in hazards {
        match hazard {
            Hazard::Unfixable(mut finding) => {
                if run.settings.applier.is_told_to_uninstall() && !guard.refuses_an_uninstall {
                    finding.severity = finding.severity.min(Severity::Warning);
                }
                outcome.findings.push(with_allow(finding, guard));
            }
            Hazard::Fixable { mut harm, fix, how, severity } => {
                let object = harm.object_id.expect("only a rendered object can be fixed");
                if let Some(harm) = unless_it_can_be_fixed(&harm, &how, run) {
                    outcome.findings.push(with_allow(harm, guard));
                    continue;
                }
                if run.settings.edits == Edits::Described {
                    let advice = format!(
                        "`check` changes nothing; if you deploy through the filter, it {how}"
                    );
                    harm.advice.insert(0, advice.into());
                } else {
                    harm.message = format!("{}; unclobber {how}", harm.message);
                    harm.severity = severity;
                }
                let place = harm.rule.place().map(|place| format!(" ({place})"));
                outcome.add(
                    id,
                    Origin::Guard,
                    how + &place.unwrap_or_default(),
                    Edit::Patch(object, fix),
                );
                outcome.findings.push(harm);
            }
            Hazard::Upkeep { .. } if run.settings.edits == Edits::Impossible => {}
            Hazard::Unknown(..) => {}
            Hazard::Secrets(values) => values.iter().for_each(|value| run.secrets.add(value)),
            Hazard::Upkeep { object, operation, why } => {
                outcome.add(id, Origin::Guard, why, Edit::Patch(object, vec![operation]));
            }
        }
    }
    outcome
}

/// `harm` with its advice, if no fix reaches the cluster in this run. `how` says what the fix does.
fn unless_it_can_be_fixed(harm: &Finding, how: &str, run: &Run) -> Option<Finding> {
    let harm_with = |advice: String| harm.clone().advise(advice);
    if harm.object_id.is_some_and(|object| run.hidden_hooks.contains(&object)) {
        return Some(harm_with(format!(
            "Helm 3 does not pass hooks to a post-renderer; under Helm 4, unclobber {how}"
        )));
    }
    if run.settings.applier.verb() == Some(HelmVerb::Rollback) {
        let mut harm = harm.clone();
        let advice = format!(
            "unclobber cannot change a rollback; upgrade to the old chart and values instead, and it {how}"
        );
        harm.advice.insert(0, advice.into());
        return Some(harm);
    }
    let advice = "the controller applies the render unchanged, so correct the manifest or the chart's values";
    (run.settings.edits == Edits::Impossible).then(|| harm_with(advice.into()))
}

/// Ties each cure to the object as it is now, and leaves to a person those that would lose a value.
pub fn settle_cures(findings: &mut [Finding], live: &LiveState) {
    let with_generated_values = findings.iter().filter(|finding| finding.id == REGENERATED_VALUE);
    let with_generated_values: HashSet<_> =
        with_generated_values.flat_map(|it| it.object.clone()).collect();
    let mut cures = findings
        .iter_mut()
        .flat_map(|it| &mut it.advice)
        .map(|it| &mut it.cure)
        .filter(|it| it.is_some())
        .peekable();
    if cures.peek().is_none() {
        return;
    }
    let uids = live.uids();
    for cure in cures {
        if let Some(cure) = cure {
            cure.uid = uids.get(&cure.object).map(|uid| uid.to_string());
        }
        // With no UID, a script could delete the object that has taken this one's place.
        let is_risky =
            |cure: &Cure| cure.uid.is_none() || with_generated_values.contains(&cure.object);
        cure.take_if(|cure| cure.phase == Phase::Delete && is_risky(cure));
    }
}

/// Offers `--allow`, unless the apply would fail anyway.
pub fn with_allow(finding: Finding, guard: &Guard) -> Finding {
    let id = guard.id;
    if finding.id != id {
        return finding;
    }
    let Some(object) = finding.object.as_ref() else { return finding };
    let is_error = finding.severity == Severity::Error;
    // An operator may accept what Kubernetes would reject in a StatefulSet.
    let is_rejected = guard.foretells_rejections && !object.kind().is_custom();
    if is_error && (is_rejected || guard.foretells_a_failure) {
        return finding;
    }
    let verb = if is_error { "to accept this and go on" } else { "to silence this" };
    let allow = Allow::value_for(id, object);
    finding.advise(format!("{verb}: {}", Setting::Allow(&allow)))
}
