//! `diff`, and `check --app`: the report, and the exit status that goes with it.

use anyhow::Result;

use crate::flags::{FilterArgs, ReviewArgs};
use crate::gitops;
use crate::hosts::Invocation;
use crate::report::{Detail, DiffRequest, DiffResult, Review, Section};

const HAS_CHANGES: u8 = 4;

pub fn of_input(invocation: &Invocation, request: DiffRequest) -> Result<DiffResult> {
    let (mut run, settings) = (invocation.read()?, &invocation.settings);
    let diff = run.diff()?;
    let output = run.render()?.concat();
    let positions = run.positions(diff.objects.iter().map(|object| object.id));
    let section = Section { title: String::new(), diff, positions, findings: run.findings() };
    let review = Review {
        command: "diff",
        subject: settings.subject(),
        sections: vec![section],
        detail: Detail::expanded_if(settings.expand),
    };
    let output = (!run.is_refused() && !run.is_empty()).then_some(output);
    Ok(DiffResult { output, ..result(&review, run.is_refused().into(), request) })
}

pub fn of_apps(
    command: &'static str,
    apps: ReviewArgs,
    args: FilterArgs,
    request: DiffRequest,
) -> Result<DiffResult> {
    let detail = Detail::expanded_if(args.expand);
    let (subject, judged) = gitops::judge(&apps.app, apps.source, args)?;
    let status = judged.iter().map(|app| app.status).max().unwrap_or_default();
    let sections = judged.into_iter().map(|app| app.section).collect();
    Ok(result(&Review { command, subject, sections, detail }, status, request))
}

fn result(review: &Review, status: u8, request: DiffRequest) -> DiffResult {
    let has_changes = review.sections.iter().any(|section| !section.diff.objects.is_empty());
    let status =
        if status == 0 && request.detailed_exitcode && has_changes { HAS_CHANGES } else { status };
    DiffResult { report: review.to(request.format, request.palette), status, output: None }
}
