//! `unclobber helm`: the user's own Helm, with the filter wired in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use super::command_line::{CommandLine, Verb};
use super::handoff::{self, Handoff};
use super::release_target::ReleaseTarget;
use super::{Helm, Major, plugin, supervise};
use crate::flags::{Cli, POST_RENDERER};
use crate::hosts::scratch_folder;

/// Not the installed plugin's name, since Helm refuses two of a name.
const PLUGIN: &str = "unclobber-wrapper";

/// Runs Helm, and returns its exit status.
pub fn wrap(words: &[String]) -> Result<u8> {
    let helm = Helm::find();
    let line = CommandLine::parse(words);
    if line.verb().is_none() {
        return supervise::run(helm.command().args(words), None).with_context(|| helm.cannot_run());
    }
    let major = helm.major()?;
    refuse_what_would_bypass_us(&line, major)?;
    let args = line.ours();
    let filter = Cli::filter_args(&args)?;
    ensure!(filter.inputs.is_empty(), "Helm gives the filter its input, so it takes no files here");
    ensure!(
        !filter.live.names_a_target(),
        "the cluster, release and applier are taken from Helm's own flags; use --kube-context and the like"
    );

    let settings = settings_of(&helm, &line)?;
    let setting =
        |name: &str| settings.get(name).with_context(|| format!("`helm env` did not tell {name}"));
    let scratch = scratch_folder()?;
    let is_offline = line.verb() == Some(Verb::Template);
    let handoff = Handoff {
        args,
        relay: scratch.path().join("diagnostics"),
        namespace: setting("HELM_NAMESPACE")?.clone(),
        target: (!is_offline).then(|| ReleaseTarget::of(major, &line, &settings)).transpose()?,
    };
    fs::write(&handoff.relay, "")?;

    let mut command = helm.command();
    command.env(handoff::VARIABLE, serde_json::to_string(&handoff)?).arg("--post-renderer");
    match major {
        Major::Three => command.arg(env::current_exe()?),
        Major::Four => {
            plugin::write(&scratch.path().join(PLUGIN), PLUGIN)?;
            // The user's own plugins may be needed to fetch the chart or its values.
            let folders =
                env::split_paths(setting("HELM_PLUGINS")?).chain([PathBuf::from(scratch.path())]);
            command.env("HELM_PLUGINS", env::join_paths(folders)?).arg(PLUGIN)
        }
    };
    command.args(["--post-renderer-args", POST_RENDERER]).args(line.helms());
    supervise::run(&mut command, Some(&handoff.relay)).with_context(|| helm.cannot_run())
}

fn refuse_what_would_bypass_us(line: &CommandLine, major: Major) -> Result<()> {
    let is_us = |name: &&str| Path::new(name).file_stem().is_some_and(|stem| stem == plugin::NAME);
    if let Some(other) = line.values("--post-renderer").into_iter().find(|name| !is_us(name)) {
        bail!(
            "Helm takes one post-renderer, and --post-renderer names {other}; run Helm yourself, \
             with one post-renderer that pipes {other} into unclobber"
        );
    }
    ensure!(
        major == Major::Four || line.value("--output-dir").is_none(),
        "Helm 3 writes --output-dir without its post-renderer; redirect the output instead"
    );
    Ok(())
}

/// What Helm makes of its flags, its variables and the kubeconfig, from Helm itself.
fn settings_of(helm: &Helm, line: &CommandLine) -> Result<HashMap<String, String>> {
    let listing = helm.ask(["env".into()].into_iter().chain(line.cluster_flags()))?;
    let setting = |line: &str| {
        let (name, value) = line.strip_suffix('"')?.split_once("=\"")?;
        Some((name.into(), value.into()))
    };
    Ok(listing.lines().filter_map(setting).collect())
}
