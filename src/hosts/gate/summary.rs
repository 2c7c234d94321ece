//! Turns the judged apps into the sections of a report, and one exit status.

use anyhow::Result;
use itertools::Itertools;

use super::change::PullRequest;
use super::consent::Consent;
use super::judge::{AppOutcome, Judged};
use super::together::GateJudgement;
use crate::changeset::Diff;
use crate::config::Allow;
use crate::findings::{Finding, Id, Position, Severity};
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::failure::{Failure, FailureCause};
use crate::manifest::Identity;
use crate::masking::Masker;
use crate::report::Section;
use crate::support::status::Status;
use crate::support::wording::Setting;

const MAX_LINES_OF_A_FAILURE: usize = 20;
const WITHOUT_A_CLUSTER: &str = "The base's render stands in for the cluster. Left out: the API server's dry run, \
    storage classes, `lookup`, and whatever is in the cluster but not in Git.";

pub struct Summary {
    /// What the change has been compared with.
    pub subject: String,
    /// What has been judged, and what has not.
    pub remarks: Vec<String>,
    pub sections: Vec<Section>,
    pub threshold: Severity,
    pub status: Status,
}

#[derive(Default)]
struct Counts {
    judged: usize,
    unchecked: usize,
    skipped: usize,
    left_alone: usize,
}

struct Writer<'a> {
    gate: &'a Gate,
    consent: &'a Consent,
    masker: Masker<'static>,
    requires_checks: bool,
    used: Vec<Allow>,
    summary: Summary,
}

pub fn of(
    gate: &Gate,
    change: &PullRequest,
    consent: &Consent,
    judgement: GateJudgement,
) -> Result<Summary> {
    let config = gate.config()?;
    let is_strict = gate.args.strict || config.strict == Some(true);
    let cluster = gate.cluster.as_ref().map(|cluster| cluster.connection.name());
    let base = gate.review.base.as_ref().map(|base| format!("base {base}"));
    let summary = Summary {
        subject: [cluster, base].into_iter().flatten().join(", "),
        remarks: Vec::new(),
        sections: Vec::new(),
        threshold: if is_strict { Severity::Warning } else { Severity::Error },
        status: Status::Done,
    };
    let mut writer = Writer {
        gate,
        consent,
        masker: Masker::new(gate.secrets().clone(), &[]),
        requires_checks: gate.args.live.require_checks || config.require_checks == Some(true),
        used: Vec::new(),
        summary,
    };
    let mut counts = Counts::default();
    for app in judgement.apps {
        writer.add(app, &mut counts);
    }
    for app in change.head.apps.values().filter(|app| !change.affects(&app.resource.key)) {
        counts.left_alone += 1;
        if let Some(Err(failure)) = &app.output
            && gate.cluster.is_none()
            && !change.is_empty
            && failure.cause != FailureCause::Elsewhere
        {
            let failure = Failure {
                message: format!(
                    "the change leaves it alone, but any app inside it is unknown: {failure}"
                ),
                ..failure.clone()
            };
            let note = writer.finding(
                Finding::note(Id::NotChecked, ""),
                &failure,
                app.resource.identity(),
            );
            writer.section(app.resource.identity().to_string(), Diff::default(), vec![note]);
        }
    }
    let notes =
        judgement.allowed.iter().map(|(allow, finding)| consent.note(allow, finding)).collect_vec();
    writer.used.extend(judgement.allowed.into_iter().map(|(allow, _)| allow));
    if !notes.is_empty() {
        writer.section("What has been allowed".into(), Diff::default(), notes);
    }
    writer.summary.remarks = writer.remarks(&counts, judgement.old_findings);
    Ok(writer.summary)
}

impl Writer<'_> {
    fn add(&mut self, app: Judged, counts: &mut Counts) {
        let identity = app.resource.identity();
        let title = format!("{identity}{}", if app.is_deleted { ", which is deleted" } else { "" });
        match app.outcome {
            AppOutcome::Skipped => counts.skipped += 1,
            AppOutcome::Checked(mut verdict) => {
                counts.judged += 1;
                if verdict.findings.iter().any(|finding| finding.severity >= self.summary.threshold)
                {
                    self.fail(Status::Refused);
                }
                if self.requires_checks && self.allow_for(identity).is_none() {
                    for gap in verdict.findings.iter_mut().filter(|it| it.id == Id::NotChecked) {
                        gap.severity = Severity::Error;
                        self.fail(Status::Unchecked);
                    }
                }
                self.section(title, verdict.diff, verdict.findings);
            }
            AppOutcome::Unchecked { failure, may_hold_data } => {
                counts.unchecked += 1;
                let finding = self.of_unchecked(identity, &failure, may_hold_data);
                self.section(title, Diff::default(), vec![finding]);
            }
        }
    }

    fn of_unchecked(&mut self, app: &Identity, failure: &Failure, may_hold_data: bool) -> Finding {
        let (id, status) = match failure.cause {
            FailureCause::Refused => (Id::BrokenApp, Status::Refused),
            FailureCause::Broken => (Id::BrokenApp, Status::BadInput),
            FailureCause::NotUnderstood | FailureCause::Elsewhere | FailureCause::Unreadable => {
                (Id::NotChecked, Status::Unchecked)
            }
        };
        if matches!(failure.cause, FailureCause::NotUnderstood | FailureCause::Elsewhere)
            && !may_hold_data
            && !self.requires_checks
        {
            return self
                .finding(Finding::note(id, ""), failure, app)
                .advise("it holds no data, so this does not fail the run");
        }
        let finding = self.finding(Finding::error(id, ""), failure, app);
        if failure.cause == FailureCause::Refused {
            self.fail(status);
            return finding;
        }
        if let Some(allow) = self.allow_for(app) {
            self.used.push(allow.clone());
            return self.consent.note(&allow, &finding);
        }
        self.fail(status);
        finding.advise(format!(
            "to go on without checking this app: {}",
            Setting::Allow(&Allow::value_for(Id::NotChecked, app))
        ))
    }

    /// `blank` with the words of `failure`, which may quote a secret.
    fn finding(&self, blank: Finding, failure: &Failure, app: &Identity) -> Finding {
        let text = self.gate.workspace.without_own_paths(&failure.message);
        let text = match failure.cause {
            FailureCause::Broken => self.masker.quotation(&text),
            _ => text
                .lines()
                .enumerate()
                .map(|(at, line)| {
                    if at == 0 || failure.cause == FailureCause::Refused {
                        self.masker.sentence(line)
                    } else {
                        self.masker.quotation(line)
                    }
                })
                .join("\n"),
        };
        let mut lines = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with("Use --debug"));
        let mut message = lines.next().unwrap_or_default().to_owned();
        if message.ends_with(':') {
            message = format!("{message} {}", lines.next().unwrap_or_default());
        }
        lines
            .take(MAX_LINES_OF_A_FAILURE)
            .fold(Finding { message, ..blank }.about(app), Finding::advise)
    }

    fn allow_for(&self, app: &Identity) -> Option<Allow> {
        self.consent
            .allows
            .iter()
            .find(|allow| allow.is_for(Id::NotChecked) && allow.covers(app))
            .cloned()
    }

    fn fail(&mut self, status: Status) {
        self.summary.status = self.summary.status.max(status);
    }

    fn section(&mut self, title: String, diff: Diff, findings: Vec<Finding>) {
        let positions = vec![Position::default(); diff.objects.len()];
        self.summary.sections.push(Section {
            title: self.masker.sentence(&title),
            diff,
            positions,
            findings,
        });
    }

    fn remarks(&self, counts: &Counts, old_findings: usize) -> Vec<String> {
        let Counts { judged, unchecked, skipped, left_alone } = *counts;
        let others = [
            (left_alone, "not affected by the change"),
            (skipped, "for another destination"),
            (unchecked, "unchecked"),
        ];
        let others = others
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("; {count} {what}"))
            .join("");
        let mut remarks = vec![format!(
            "Apps: judged {judged} of {}{others}.",
            judged + unchecked + skipped + left_alone
        )];
        if old_findings > 0 {
            remarks.push(format!(
                "Findings that the base has too, and that fail nothing: {old_findings}."
            ));
        }
        if self.gate.cluster.is_none() {
            remarks.push(WITHOUT_A_CLUSTER.into());
        }
        if self.consent.is_config_changed {
            remarks.push("This change edits unclobber's own config.".into());
        }
        remarks.extend(
            self.used
                .iter()
                .map(|allow| format!("Allowed: {}", self.consent.describe(allow)))
                .unique(),
        );
        remarks
    }
}
