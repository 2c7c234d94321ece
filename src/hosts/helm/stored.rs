//! `rollback` and `uninstall` call no post-renderer, so they are judged before Helm starts.

use anyhow::{Context, Result};
use serde_json::Value;

use super::call::Call;
use super::command_line::Verb;
use super::release_target::ReleaseTarget;
use crate::changeset::Method;
use crate::engine::Unchecked;
use crate::flags::{Cli, Purpose};
use crate::hosts::Invocation;
use crate::input::Folder;
use crate::report::{Console, DiffResult, stdout};
use crate::sources::Connection;
use crate::stream::Source;
use crate::support::status::Status;

/// Whether Helm may go ahead.
pub fn permits(call: &Call, console: &mut Console) -> Result<bool> {
    let mut is_permitted = true;
    for (target, source) in releases(call)? {
        let invocation = invocation(call, target, source, console)?;
        is_permitted &= invocation.run(console, |run| {
            run.transform()?;
            console.findings(&run.findings());
            console.findings(run.strict_refusal().as_slice());
            Ok(!run.is_refused())
        })?;
    }
    Ok(is_permitted)
}

/// Prints what the command would do, and gives the exit status.
pub fn diff(
    call: &Call,
    make_diff: impl Fn(&Invocation, &Console) -> Result<DiffResult>,
    console: &mut Console,
) -> Result<Status> {
    let mut status = Status::Done;
    for (target, source) in releases(call)? {
        let diff = make_diff(&invocation(call, target, source, console)?, console)?;
        stdout::print(&[diff.report])?;
        status = status.max(diff.status);
    }
    Ok(status)
}

/// Each release that the command changes, and what Helm would apply to it.
fn releases(call: &Call) -> Result<Vec<(ReleaseTarget, Source)>> {
    let Call { line, .. } = call;
    let words = line.plain_words();
    if line.verb() == Some(Verb::Rollback) {
        let release = words.get(1).context("name the release to roll back")?;
        let revision = revision(call, release, words.get(2).copied())?;
        let get = |what: &[&str]| {
            ask(call, &[&["get"], what, &[release, "--revision", &revision]].concat())
        };
        let mut target = call.target(Some(release))?;
        // Helm 4 goes back to that revision's method too.
        if target.applier.method.is_none() {
            let metadata: Value = serde_json::from_str(&get(&["metadata", "--output=json"])?)?;
            target.applier.method = Some(if metadata["applyMethod"] == "ssa" {
                Method::ServerSide
            } else {
                Method::ClientSide
            });
        }
        let text = format!("{}\n---\n{}", get(&["manifest"])?, get(&["hooks"])?);
        let stored = Source { name: format!("revision {revision}"), text, is_file: false };
        return Ok(vec![(target, stored)]);
    }
    let with_hooks = |release: &&str| {
        let target = call.target(Some(release))?;
        let connection = Connection { timeout: call.timeout, ..target.connection.clone() };
        let text = match ask(call, &["get", "hooks", release]) {
            // The uninstall itself says that there is no such release.
            Err(_) if !connection.has_release(release, call.namespace()?)? => String::new(),
            hooks => hooks?,
        };
        let hooks =
            Source { name: format!("the hooks of release {release}"), text, is_file: false };
        Ok((target, hooks))
    };
    words[1..].iter().map(with_hooks).collect()
}

/// A release or a revision that does not exist is a mistake. After any other failure, nothing is known.
fn ask(call: &Call, words: &[&str]) -> Result<String> {
    call.ask(words).map_err(|error| match error.to_string().contains("release: not found") {
        true => error,
        false => Unchecked(format!(
            "cannot read the stored release, so nothing was checked; try again: {error:#}"
        ))
        .into(),
    })
}

/// None, or 0, is the one before the last.
fn revision(call: &Call, release: &str, given: Option<&str>) -> Result<String> {
    if let Some(given) = given.filter(|given| given.parse() != Ok(0)) {
        return Ok(given.into());
    }
    let history: Value =
        serde_json::from_str(&ask(call, &["history", release, "--max=1", "--output=json"])?)?;
    let last = history[0]["revision"].as_u64().filter(|last| *last > 1);
    Ok((last.context("there is no earlier revision to roll back to")? - 1).to_string())
}

fn invocation(
    call: &Call,
    target: ReleaseTarget,
    source: Source,
    console: &mut Console,
) -> Result<Invocation> {
    let mut args = Cli::filter_args(&call.line.ours())?;
    // The rules have had their say in the stored manifest.
    (args.rules, args.allow_empty) = (Default::default(), true);
    args.namespace = Some(call.namespace()?.parse().map_err(anyhow::Error::msg)?);
    console.log_to(args.log_file.as_deref())?;
    let (config, target) =
        (args.config.load(None, &Folder::default())?, target.with_timeout(args.live.timeout()));
    let settings = args.settings(config, Purpose::Gate, target)?;
    Ok(Invocation { sources: vec![source], settings, findings: Vec::new() })
}
