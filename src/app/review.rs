//! `diff`, and `check --app`: the report, and the exit status that goes with it.

use anyhow::Result;

use crate::engine::{Run, Settings};
use crate::flags::{FilterArgs, ReviewArgs};
use crate::hosts::Invocation;
use crate::hosts::gate::{Summary, judge};
use crate::report::{
    Console, Detail, DiffRequest, DiffResult, Format, Review, Section, stdout, terminal,
};
use crate::support::status::Status;

pub fn of_input(
    invocation: &Invocation,
    request: DiffRequest,
    console: &Console,
) -> Result<DiffResult> {
    invocation.run(console, |run| of_run(run, &invocation.settings, request))
}

fn of_run(run: &mut Run, settings: &Settings, request: DiffRequest) -> Result<DiffResult> {
    let diff = run.diff()?;
    let output = run.render()?.concat();
    let positions = run.positions(diff.objects.iter().map(|object| object.id));
    let section = Section { title: String::new(), diff, positions, findings: run.findings() };
    let review = Review {
        command: "diff",
        subject: settings.subject(),
        remarks: Vec::new(),
        sections: vec![section],
        detail: Detail::expanded_if(settings.expand),
        threshold: settings.threshold(),
    };
    let output = (!run.is_refused() && !run.is_empty()).then_some(output);
    Ok(DiffResult { output, ..result(&review, Status::refused_if(run.is_refused()), request) })
}

/// Shows the diff, and prints that very render if the user says yes.
pub fn confirmed(
    invocation: &Invocation,
    request: DiffRequest,
    console: &Console,
) -> Result<Status> {
    let diff = of_input(invocation, request, console)?;
    if diff.status == Status::Refused {
        console.say(&(diff.report + "unclobber refused, so Helm has applied nothing"));
        return Ok(Status::Refused);
    }
    if !terminal::confirms(&diff.report, "Apply this?")? {
        console.say("Helm has applied nothing");
        return Ok(Status::Refused);
    }
    // Helm 4 takes no output at all for a failure.
    let output = diff.output.unwrap_or("# unclobber: the input has no objects\n".into());
    stdout::print(&[output]).map(|()| Status::Done)
}

pub fn of_apps(
    command: &'static str,
    apps: ReviewArgs,
    args: FilterArgs,
    request: DiffRequest,
) -> Result<DiffResult> {
    let detail = Detail::expanded_if(args.expand);
    let Summary { subject, remarks, sections, threshold, status } = judge(apps, args)?;
    let mut review = Review { command, subject, remarks, sections, detail, threshold };
    if detail == Detail::Grouped && !matches!(request.format, Format::Json) {
        review.gather_common_findings();
    }
    Ok(result(&review, status, request))
}

fn result(review: &Review, status: Status, request: DiffRequest) -> DiffResult {
    let has_changes = review.sections.iter().any(|section| !section.diff.objects.is_empty());
    let status = if request.detailed_exitcode && has_changes {
        status.max(Status::HasChanges)
    } else {
        status
    };
    DiffResult { report: review.to(request.format, request.palette), status, output: None }
}
