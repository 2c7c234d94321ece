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

fn run(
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
    let verb = match line.verb() {
        Some(verb) if !is_for_chartify(&line) => verb,
        Some(_) => return run_unchanged(&helm, words, &supervisor),
        None => {
            warn_of_an_unknown_command(&line, console)?;
            return run_unchanged(&helm, words, &supervisor);
        }
    };
    let mut call = prepare(helm, line, supervisor)?;
    let diff_only = DiffOnly::take_from(&mut call.line, scratch.path())?;
    if call.asks_first {
        let applies =
            diff_only.is_none() && verb != Verb::Template && call.line.value("--dry-run").is_none();
        ensure!(
            applies,
            "this command applies nothing, so there is nothing to confirm; remove --confirm"
        );
        terminal::require()?;
    }
    match (verb, diff_only) {
        (Verb::Rollback | Verb::Uninstall, Some(only)) => {
            diff_of_stored(&call, make_diff, only.request, console)
        }
        (Verb::Rollback | Verb::Uninstall, None) => run_on_stored(&call, make_diff, console),
        (_, diff_only) => filtered::run(call, scratch.path(), diff_only, console),
    }
}

fn run_unchanged(helm: &Helm, words: &[String], supervisor: &Supervisor) -> Result<Status> {
    supervisor.run(helm.command().args(words), None).with_context(|| helm.cannot_run())
}

/// It is an error if the command looks as if it would deploy.
fn warn_of_an_unknown_command(line: &CommandLine, console: &Console) -> Result<()> {
    let Some(command) = line.unknown_command() else { return Ok(()) };
    if let Some(verb) = line.verb_for_a_plugin() {
        bail!(
            "unclobber does not know the plugin `{command}`, so it cannot guard its `{verb}`; to go on unguarded, run Helm itself"
        );
    }
    console.say(&format!(
        "warning: unclobber does not know `{command}`, so it runs unfiltered and unguarded"
    ));
    Ok(())
}

/// Asks Helm about itself, and checks the flags.
fn prepare(helm: Helm, mut line: CommandLine, supervisor: Supervisor) -> Result<Call> {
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
    line.remove("--confirm");
    Ok(Call { settings: settings?, helm, version, major, line, timeout, supervisor, asks_first })
}

fn diff_of_stored(
    call: &Call,
    make_diff: MakeDiff,
    request: DiffRequest,
    console: &mut Console,
) -> Result<Status> {
    stored::diff(call, |invocation, console| make_diff(invocation, request, console), console)
}

/// A rollback or an uninstall renders nothing. So the guards judge Helm's record before Helm starts.
fn run_on_stored(call: &Call, make_diff: MakeDiff, console: &mut Console) -> Result<Status> {
    let is_permitted = if call.asks_first {
        let request = DiffRequest::new(Format::Text, false);
        diff_of_stored(call, make_diff, request, console)? == Status::Done
    } else {
        stored::permits(call, console)?
    };
    if !is_permitted {
        console.say("unclobber refused, and did not run Helm");
        return Ok(Status::Refused);
    }
    if call.asks_first && !terminal::confirms("", "Apply this?")? {
        console.say("Helm has applied nothing");
        return Ok(Status::Refused);
    }
    run_unchanged(&call.helm, &call.line.helms(&[]), &call.supervisor)
}

/// To patch a chart, helmfile renders it into a new chart. The filter sees that one later.
fn is_for_chartify(line: &CommandLine) -> bool {
    let folder = Path::new(line.value("--output-dir").unwrap_or_default());
    line.verb() == Some(Verb::Template) && folder.ends_with("helmx.1.rendered")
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
