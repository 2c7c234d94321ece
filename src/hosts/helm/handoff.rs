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
    /// For `install` and `upgrade`; `template` stays offline.
    pub target: Option<(ReleaseTarget, SecondRender)>,
    pub diff_only: Option<DiffOnly>,
}

pub fn invocation(console: &mut Console) -> Result<(Invocation, Option<DiffOnly>)> {
    let handoff = std::env::var(VARIABLE).ok().and_then(|json| serde_json::from_str(&json).ok());
    let Handoff { args, relay, namespace, release, target, diff_only } =
        handoff.context("this command is only for `unclobber helm` to run")?;
    console.relay_to(&relay)?;
    let mut args = Cli::filter_args(&args)?;
    args.namespace = Some(namespace.parse().map_err(anyhow::Error::msg)?);
    let Some((target, chart)) = target else {
        return Ok((
            Invocation::new(
                args,
                Purpose::Preview,
                Some(Target { release, ..Target::default() }),
                console,
            )?,
            None,
        ));
    };
    let target = Target { release, ..target.with_timeout(args.live.timeout()) };
    let mut invocation = Invocation::new(args, Purpose::Deploy, Some(target), console)?;
    invocation.settings.chart = Some(Box::new(chart));
    Ok((invocation, diff_only))
}
