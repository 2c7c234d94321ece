//! `unclobber helm`: the user's own Helm, with the filter wired in.

use std::path::Path;
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};

use super::call::{Call, settings_of};
use super::command_line::{CommandLine, Plugin, Verb};
use super::diff_only::{DiffOnly, MakeDiff};
use super::help::help;
use super::program::{Helm, Major};
use super::supervise::Supervisor;
use super::{filtered, plugin, stored};
use crate::engine::status_of;
use crate::flags::Cli;
use crate::report::{Console, DiffRequest, Format, stdout, terminal};
use crate::support::process::scratch_folder;
use crate::support::status::Status;

/// Runs Helm, and returns its exit status.
pub fn wrap(words: &[String], make_diff: MakeDiff, console: &mut Console) -> Result<Status> {
    let line = CommandLine::parse(words);
    if !line.uses(Plugin::Diff) {
        return run(words, line, make_diff, console);
    }
    // helm-diff exits 2 for "has changes", so no error of ours may do that.
    let status = run(words, line, make_diff, console).unwrap_or_else(|error| {
        console.error(&error);
        status_of(&error)
    });
    Ok(match status {
        Status::HasChanges => Status::Other(2),
        Status::BadInput => Status::Refused,
        other => other,
    })
}

pub(super) fn run(
    words: &[String],
    line: CommandLine,
    make_diff: MakeDiff,
    console: &mut Console,
) -> Result<Status> {
    let helm = Helm::find();
    if let Some(flag) = line.flag_that_may_hide_the_verb() {
        bail!(
            "cannot tell whether {flag} takes a value, and so what Helm would do; put the verb first"
        );
    }
    if matches!(words, [only] if only == "--help" || only == "-h") {
        return stdout::print(&[help()]).map(|()| Status::Done);
    }
    let scratch = scratch_folder()?;
    let supervisor = Supervisor::new(scratch.path())?;
    let Some(verb) = line.verb().filter(|_| !is_for_chartify(&line)) else {
        if let Some(command) = line.unknown_command().filter(|_| line.verb().is_none()) {
            if let Some(verb) = line.verb_for_a_plugin() {
                bail!(
                    "unclobber does not know the plugin `{command}`, so it cannot guard its `{verb}`; to go on unguarded, run Helm itself"
                );
            }
            console.say(&format!(
                "warning: unclobber does not know `{command}`, so it runs unfiltered and unguarded"
            ));
        }
        return supervisor.run(helm.command().args(words), None).with_context(|| helm.cannot_run());
    };
    // Each start of Helm is slow, so the two go side by side.
    let (version, settings) = thread::scope(|scope| {
        let settings = scope.spawn(|| settings_of(&helm, &line));
        (helm.version(), settings.join().expect("it does not panic"))
    });
    let version = version?;
    let major = Major::from(version);
    refuse_what_would_bypass_us(&line, major)?;
    let filter = Cli::filter_args(&line.ours())?;
    ensure!(filter.inputs.is_empty(), "Helm gives the filter its input, so it takes no files here");
    ensure!(
        !filter.live.names_a_target(),
        "unclobber takes the cluster, the release and the applier from Helm's own flags, such as --kube-context; remove the others"
    );
    let timeout = filter.live.timeout();
    let asks_first = line.is_on("--confirm");
    let mut call =
        Call { settings: settings?, helm, version, major, line, timeout, supervisor, asks_first };
    call.line.remove("--confirm");
    let diff_only = DiffOnly::take_from(&mut call.line, scratch.path())?;
    if asks_first {
        let applies =
            diff_only.is_none() && verb != Verb::Template && call.line.value("--dry-run").is_none();
        ensure!(
            applies,
            "this command applies nothing, so there is nothing to confirm; remove --confirm"
        );
        terminal::require()?;
    }
    if !matches!(verb, Verb::Rollback | Verb::Uninstall) {
        return filtered::run(call, scratch.path(), diff_only, console);
    }
    if let Some(diff_only) = diff_only {
        return stored::diff(
            &call,
            |invocation, console| make_diff(invocation, diff_only.request, console),
            console,
        );
    }
    let is_permitted = if asks_first {
        let request = DiffRequest::new(Format::Text, false);
        let diff = |invocation: &_, console: &_| make_diff(invocation, request, console);
        let status = stored::diff(&call, diff, console)?;
        if status == Status::Done && !terminal::confirms("", "Apply this?")? {
            console.say("Helm has applied nothing");
            return Ok(Status::Refused);
        }
        status == Status::Done
    } else {
        stored::permits(&call, console)?
    };
    if !is_permitted {
        console.say("unclobber refused, and did not run Helm");
        return Ok(Status::Refused);
    }
    call.supervisor
        .run(call.helm.command().args(call.line.helms(&[])), None)
        .with_context(|| call.helm.cannot_run())
}

/// To patch a chart, helmfile renders it into a new chart. The filter sees that one later.
fn is_for_chartify(line: &CommandLine) -> bool {
    let folder = line.value("--output-dir").filter(|_| line.verb() == Some(Verb::Template));
    folder.is_some_and(|folder| Path::new(folder).ends_with("helmx.1.rendered"))
}

fn refuse_what_would_bypass_us(line: &CommandLine, major: Major) -> Result<()> {
    let is_us = |name: &&str| Path::new(name).file_stem().is_some_and(|stem| stem == plugin::NAME);
    if let Some(other) = line.values("--post-renderer").into_iter().find(|name| !is_us(name)) {
        bail!(
            "Helm takes one post-renderer, and --post-renderer names {other}; run Helm yourself, \
             with one post-renderer that pipes {other} into unclobber"
        );
    }
    let evaluates = line.value("--evaluate-templates").map(Into::into);
    let evaluates = evaluates.or(env::var("HELM_SECRETS_EVALUATE_TEMPLATES").ok());
    ensure!(
        !line.uses(Plugin::Secrets) || evaluates.is_none_or(|value: String| value == "false"),
        "Helm takes one post-renderer, and helm-secrets evaluates templates with its own; switch that off"
    );
    ensure!(
        major == Major::Four || line.value("--output-dir").is_none(),
        "Helm 3 writes --output-dir without its post-renderer; redirect the output instead"
    );
    Ok(())
}
