//! What the wrapper tells the filter that Helm starts for it. Helm itself tells it nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::diff_only::DiffOnly;
use super::line_breaks::LineBreaks;
use super::release_target::ReleaseTarget;
use super::request::{Capture, FailureFile, Request, VARIABLE};
use super::second_render::SecondRender;
use crate::flags::{Cli, LiveTarget, Purpose};
use crate::hosts::Invocation;
use crate::report::{Console, DiffRequest, stdout};

#[derive(Serialize, Deserialize)]
pub struct Handoff {
    /// The user's flags for the filter.
    pub args: Vec<String>,
    /// The file whose diagnostics the wrapper shows.
    pub relay: PathBuf,
    pub failure: FailureFile,
    /// This file exists once a signal has told the wrapper to stop.
    pub stop: PathBuf,
    /// Only under Helm 4.
    pub line_breaks: Option<LineBreaks>,
    pub namespace: String,
    pub release: Option<String>,
    pub mode: Mode,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    Filter,
    DiffOnly(DiffOnly),
    /// Filter, once the user has seen the diff and said yes.
    Confirm(DiffRequest),
}

#[derive(Serialize, Deserialize)]
pub enum Mode {
    Template,
    ClientDryRun,
    Guarded(Box<ReleaseTarget>, Box<SecondRender>),
}

/// Does what the wrapper asks of Helm's post-renderer. `work` filters, or makes a diff.
pub fn post_render<T>(
    console: &mut Console,
    work: impl FnOnce(&Invocation, Task, &Console) -> Result<T>,
) -> Result<Option<T>> {
    let request: Option<Request<Box<Handoff>>> =
        std::env::var(VARIABLE).ok().and_then(|json| serde_json::from_str(&json).ok());
    match request.context("this command is only for `unclobber helm` to run")? {
        Request::Capture(Capture { path, needs_release }) => {
            let render = serde_json::to_vec(&io::read_to_string(io::stdin())?)?;
            File::options().write(true).open(path)?.write_all(&render)?;
            ensure!(needs_release, "unclobber has taken the render, so Helm can stop here");
            // Helm 4 takes no output at all for a failure.
            stdout::print(&["# unclobber has taken the render\n"]).map(|()| None)
        }
        Request::Filter(handoff) => {
            let (failure, stop) = (handoff.failure.clone(), handoff.stop.clone());
            let done = invocation(*handoff, console)
                .and_then(|(invocation, task)| work(&invocation, task, console))
                .or_else(|error| failure.write(&error).and(Err(error)))?;
            // Helm would go on to apply the output, and notice the signal only then.
            ensure!(!stop.exists(), "unclobber was told to stop");
            Ok(Some(done))
        }
    }
}

fn invocation(handoff: Handoff, console: &mut Console) -> Result<(Invocation, Task)> {
    let Handoff { args, relay, namespace, release, mode, task, line_breaks, .. } = handoff;
    console.relay_to(&relay)?;
    let mut args = Cli::filter_args(&args)?;
    args.namespace = Some(namespace.parse().map_err(anyhow::Error::msg)?);
    let (purpose, target, mut chart) = match mode {
        // Its output is often piped into kubectl.
        Mode::Template => (Purpose::Deploy, LiveTarget::default(), None),
        Mode::ClientDryRun => (Purpose::ClientDryRun, LiveTarget::default(), None),
        Mode::Guarded(target, chart) => {
            (Purpose::Deploy, target.with_timeout(args.live.timeout()), Some(chart))
        }
    };
    let mut invocation =
        Invocation::new(args, purpose, Some(LiveTarget { release, ..target }), console)?;
    if let Some(line_breaks) = line_breaks {
        line_breaks.restore(&mut invocation.sources[0].text)?;
        if let Some(chart) = &mut chart {
            chart.line_breaks = Some(line_breaks);
        }
    }
    if let (Task::DiffOnly(DiffOnly { crds: Some(path), .. }), Some(chart)) = (&task, &mut chart) {
        chart.crds = fs::read_to_string(path)? + "---\n";
        invocation.sources[0].text.insert_str(0, &chart.crds);
    }
    invocation.settings.chart = chart.map(|chart| chart as _);
    Ok((invocation, task))
}
