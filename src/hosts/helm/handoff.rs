//! What the wrapper tells the filter that Helm starts for it. Helm itself tells it nothing.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::diff_only::DiffOnly;
use super::release_target::ReleaseTarget;
use super::second_render::SecondRender;
use crate::engine::Purpose;
use crate::flags::{Cli, Target};
use crate::hosts::Invocation;
use crate::report::Console;

/// The environment is inherited through Helm, and is not on show as a command line is.
pub const VARIABLE: &str = "UNCLOBBER_HANDOFF";

#[derive(Serialize, Deserialize)]
pub struct Handoff {
    /// The user's flags for the filter.
    pub args: Vec<String>,
    /// The file whose diagnostics the wrapper shows.
    pub relay: PathBuf,
    pub namespace: String,
    pub release: Option<String>,
    pub mode: Mode,
    pub diff_only: Option<DiffOnly>,
}

#[derive(Serialize, Deserialize)]
pub enum Mode {
    Template,
    ClientDryRun,
    Guarded(Box<ReleaseTarget>, SecondRender),
}

pub fn invocation(console: &mut Console) -> Result<(Invocation, Option<DiffOnly>)> {
    let handoff = std::env::var(VARIABLE).ok().and_then(|json| serde_json::from_str(&json).ok());
    let Handoff { args, relay, namespace, release, mode, diff_only } =
        handoff.context("this command is only for `unclobber helm` to run")?;
    console.relay_to(&relay)?;
    let mut args = Cli::filter_args(&args)?;
    args.namespace = Some(namespace.parse().map_err(anyhow::Error::msg)?);
    let (purpose, target, chart) = match mode {
        Mode::Template => (Purpose::Preview, Target::default(), None),
        Mode::ClientDryRun => (Purpose::ClientDryRun, Target::default(), None),
        Mode::Guarded(target, chart) => {
            (Purpose::Deploy, target.with_timeout(args.live.timeout()), Some(chart))
        }
    };
    let mut invocation =
        Invocation::new(args, purpose, Some(Target { release, ..target }), console)?;
    invocation.settings.chart = chart.map(|chart| Box::new(chart) as _);
    Ok((invocation, diff_only))
}
