//! What guards find becomes findings and fixes, in the words that suit the run.

use super::{Purpose, Run};
use crate::changeset::HelmVerb;
use crate::config::Allow;
use crate::guards::{Guard, Hazard};
use crate::manifest::{Edit, Finding, Id, Origin, Outcome, Severity};
use crate::wording::Setting;

pub fn outcome(guard: &Guard, hazards: Vec<Hazard>, run: &mut Run) -> Outcome {
    let (id, verb) = (guard.id, run.settings.applier.verb());
    let mut outcome = Outcome::default();
    for hazard in hazards {
        match hazard {
            Hazard::Unfixable(mut finding) => {
                if run.settings.applier.is_told_to_uninstall() && !guard.refuses_an_uninstall {
                    finding.severity = finding.severity.min(Severity::Warning);
                }
                outcome.findings.push(with_allow(finding, id));
            }
            Hazard::Fixable { mut harm, fix, how, severity } => {
                let object = harm.object_id.expect("only a rendered object can be fixed");
                if run.hidden_hooks.contains(&object) {
                    let advice = format!(
                        "Helm 3 does not pass hooks to a post-renderer; under Helm 4, unclobber {how}"
                    );
                    outcome.findings.push(with_allow(harm.advise(advice), id));
                    continue;
                } else if run.settings.purpose == Purpose::Gate && verb != Some(HelmVerb::Rollback)
                {
                    let advice = "the controller applies the render unchanged, so correct the manifest or the chart's values";
                    outcome.findings.push(with_allow(harm.advise(advice), id));
                    continue;
                } else if verb == Some(HelmVerb::Rollback) {
                    harm.advice.insert(0, format!("a rollback cannot be filtered; in an upgrade to the old values, the filter {how}"));
                    outcome.findings.push(with_allow(harm, id));
                    continue;
                } else if run.settings.purpose == Purpose::Check {
                    harm.advice.insert(0, format!("given live state, the filter {how}"));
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
            Hazard::Upkeep { .. } if run.settings.purpose == Purpose::Gate => {}
            Hazard::Unknown(..) => {}
            Hazard::Secrets(values) => values.iter().for_each(|value| run.secrets.add(value)),
            Hazard::Upkeep { object, operation, why } => {
                outcome.add(id, Origin::Guard, why, Edit::Patch(object, vec![operation]));
            }
        }
    }
    outcome
}

pub fn with_allow(finding: Finding, id: Id) -> Finding {
    let Some(object) = finding.object.as_ref().filter(|_| finding.id == id) else { return finding };
    let is_error = finding.severity == Severity::Error;
    let verb = if is_error { "to accept this and go on" } else { "to silence this" };
    let allow = Allow::value_for(id, object);
    finding.advise(format!("{verb}: {}", Setting::Allow(&allow)))
}
