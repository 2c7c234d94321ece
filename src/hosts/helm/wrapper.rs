//! `unclobber helm`: the user's own Helm, with the filter wired in.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};

use super::command_line::{CommandLine, Plugin, Verb};
use super::diff_only::{DiffOnly, MakeDiff};
use super::handoff::{self, Failure, FailureFile, Handoff, Mode, Request};
use super::help::help;
use super::release_target::{self, ReleaseTarget};
use super::second_render::SecondRender;
use super::{Helm, Major, chart_crds, piped_values, plugin, private_file, stored, supervise};
use crate::changeset::HelmVersion;
use crate::flags::{Cli, POST_RENDERER};
use crate::hosts::scratch_folder;
use crate::manifest::{Identity, Kind};
use crate::report::{Console, DiffRequest, Format, stdout};
use crate::sources::{Connection, Unreadable};

/// Not the installed plugin's name, since Helm refuses two of a name.
const PLUGIN: &str = "unclobber-wrapper";

/// One call of Helm with a verb that we guard.
pub(super) struct Call {
    helm: Helm,
    version: HelmVersion,
    major: Major,
    pub line: CommandLine,
    /// Those of `helm env`.
    settings: HashMap<String, String>,
}

/// Runs Helm, and returns its exit status.
pub fn wrap(words: &[String], make_diff: MakeDiff, console: &mut Console) -> Result<u8> {
    let line = CommandLine::parse(words);
    if !line.uses(Plugin::Diff) {
        return run(words, line, make_diff, console);
    }
    // helm-diff exits 2 for "has changes", so no error of ours may do that.
    let is_our_diff = line.value("--diff-only").is_some();
    match run(words, line, make_diff, console) {
        Ok(4) if is_our_diff => Ok(2),
        Ok(2) if is_our_diff => Ok(1),
        Ok(status) => Ok(status),
        Err(error) if error.is::<Unreadable>() => Err(error),
        Err(error) => {
            console.error(&error);
            Ok(1)
        }
    }
}

fn run(
    words: &[String],
    line: CommandLine,
    make_diff: MakeDiff,
    console: &mut Console,
) -> Result<u8> {
    let helm = Helm::find();
    if let Some(flag) = line.flag_that_may_hide_the_verb() {
        bail!(
            "cannot tell whether {flag} takes a value, and so what Helm would do; put the verb first"
        );
    }
    if matches!(words, [only] if only == "--help" || only == "-h") {
        return stdout::print(&[help()]).map(|()| 0);
    }
    let Some(verb) = line.verb().filter(|_| !is_for_chartify(&line)) else {
        if let Some(command) = line.unknown_command().filter(|_| line.verb().is_none()) {
            console.say(&format!(
                "warning: unclobber does not know `{command}`, so it runs unfiltered and unguarded"
            ));
        }
        return supervise::run(helm.command().args(words), None).with_context(|| helm.cannot_run());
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
    let mut call = Call { settings: settings?, helm, version, major, line };
    let scratch = scratch_folder()?;
    let diff_only = DiffOnly::take_from(&mut call.line, scratch.path())?;
    if !matches!(verb, Verb::Rollback | Verb::Uninstall) {
        return with_post_renderer(call, filter.live.timeout(), scratch.path(), diff_only, console);
    }
    if let Some(diff_only) = diff_only {
        return stored::diff(&call, |invocation| make_diff(invocation, diff_only.request), console);
    }
    if !stored::permits(&call, console)? {
        console.say("unclobber refused, and did not run Helm");
        return Ok(1);
    }
    supervise::run(call.helm.command().args(call.line.helms(&[])), None)
        .with_context(|| call.helm.cannot_run())
}

impl Call {
    pub fn namespace(&self) -> Result<&str> {
        self.setting("HELM_NAMESPACE")
    }

    pub fn target(&self, release: Option<&str>) -> Result<ReleaseTarget> {
        ReleaseTarget::of(self.version, &self.line, release, &self.settings)
    }

    /// What Helm prints for `args`, in the same cluster and namespace.
    pub fn ask(&self, args: &[&str]) -> Result<String> {
        self.helm.ask(args.iter().map(|&arg| arg.into()).chain(self.line.cluster_flags()))
    }

    /// A bare `--dry-run` is one too, but stays guarded where Helm itself needs the cluster.
    fn is_client_dry_run(&self) -> bool {
        let is_offline = self.line.uses(Plugin::Diff)
            || self.major == Major::Four && self.line.verb() == Some(Verb::Install);
        self.line.verb() != Some(Verb::Template)
            && (self.line.value("--dry-run") == Some("client")
                || self.line.is_on("--dry-run") && is_offline)
    }

    fn is_first_install(&self, release: Option<&str>, connection: &Connection) -> Result<bool> {
        let may_install = self.line.is_on("--install") || self.line.is_on("--allow-unreleased");
        match (self.line.verb(), release) {
            (Some(Verb::Upgrade), Some(release)) => {
                // The filter reads the release too, and reports why it cannot.
                let namespace = self.namespace()?;
                Ok(may_install && !connection.has_release(release, namespace).unwrap_or(false))
            }
            _ => Ok(true),
        }
    }

    /// Helm 4 takes only a plugin as its post-renderer. Returns the `HELM_PLUGINS` that has ours.
    fn plugins(&self, scratch: &Path) -> Result<Option<OsString>> {
        if self.major == Major::Three {
            return Ok(None);
        }
        plugin::write(&scratch.join(PLUGIN), PLUGIN)?;
        // The user's own plugins may be needed to fetch the chart or its values.
        let folders = env::split_paths(self.setting("HELM_PLUGINS")?).chain([scratch.into()]);
        Ok(Some(env::join_paths(folders)?))
    }

    /// Helm, with the filter as its post-renderer.
    fn command(
        &self,
        handoff: &Handoff,
        post_renderer: &str,
        plugins: Option<&OsString>,
    ) -> Result<Command> {
        fs::write(&handoff.relay, "")?;
        let mut command = self.helm.command();
        command.env(handoff::VARIABLE, serde_json::to_string(&Request::Filter(handoff))?);
        command.envs(plugins.map(|folders| ("HELM_PLUGINS", folders)));
        let mut more =
            vec!["--post-renderer", post_renderer, "--post-renderer-args", POST_RENDERER];
        more.extend(handoff.diff_only.as_ref().map(|_| "--dry-run=server"));
        command.args(self.line.helms(&more));
        Ok(command)
    }

    fn setting(&self, name: &str) -> Result<&str> {
        let value = self.settings.get(name).map(String::as_str);
        value.with_context(|| format!("`helm env` did not print {name}"))
    }
}

fn with_post_renderer(
    mut call: Call,
    timeout: Duration,
    scratch: &Path,
    diff_only: Option<DiffOnly>,
    console: &Console,
) -> Result<u8> {
    let namespace = call.namespace()?.to_owned();
    let release = release_target::release(&call.line)?.map(String::from);
    let post_renderer = match call.major {
        Major::Three => env::current_exe()?.display().to_string(),
        Major::Four => PLUGIN.into(),
    };
    let plugins = call.plugins(scratch)?;
    let piped_values = piped_values::save(&mut call.line)?;
    let (mut is_first_install, mut _early_render) = (false, None);
    let mode = if call.is_client_dry_run() {
        console
            .say("note: the guards do not run without the cluster; for them use --dry-run=server");
        Mode::ClientDryRun
    } else if call.major == Major::Three && call.line.is_on("--hide-secret") {
        console
            .say("note: the guards do not run, since --hide-secret also hides Secrets from them");
        Mode::ClientDryRun
    } else if call.line.verb() == Some(Verb::Template) {
        Mode::Template
    } else {
        let target = call.target(release.as_deref())?;
        let connection = Connection { timeout, ..target.connection.clone() };
        is_first_install = call.is_first_install(release.as_deref(), &connection)?;
        // Helm 4 applies that Namespace server-side, which wipes the keys that any release set.
        if call.major == Major::Four
            && call.line.is_on("--create-namespace")
            && !connection.find(Identity::new(Kind::NAMESPACE, None, &namespace), "v1")?.is_empty()
        {
            call.line.remove("--create-namespace");
        }
        let mut chart = SecondRender::of(call.major, &call.line, &post_renderer, &piped_values);
        if !is_first_install {
            _early_render = chart.start_early(&call.line, plugins.clone(), scratch)?;
        }
        Mode::Guarded(target.into(), chart.into())
    };
    let mut args = call.line.ours();
    // helm-diff has this flag for a release whose CRDs the cluster does not have yet.
    if call.line.uses(Plugin::Diff) && call.line.is_on("--disable-validation") {
        args.push("--ask-server=never".into());
    }
    let mut handoff = Handoff {
        args,
        relay: scratch.join("diagnostics"),
        failure: FailureFile(scratch.join("failure")),
        namespace,
        release,
        mode,
        diff_only,
    };
    // Helm 4 updates existing CRDs before it calls us, so a real install is tried as a dry run first.
    let changes_crds_first = call.major == Major::Four
        && !call.line.uses(Plugin::Diff)
        && call.line.value("--dry-run").is_none();
    let crds = if is_first_install && (handoff.diff_only.is_some() || changes_crds_first) {
        chart_crds::to_install(&call)?
    } else {
        String::new()
    };
    let crds = (!crds.is_empty())
        .then(|| fs::write(scratch.join("crds"), crds).map(|()| scratch.join("crds")))
        .transpose()?;
    let dry_run = |handoff: &Handoff, diff_only: &DiffOnly| {
        let mut command = call.command(handoff, &post_renderer, plugins.as_ref())?;
        diff_only
            .run(&mut command, &handoff.relay, &handoff.failure, console)
            .with_context(|| call.helm.cannot_run())
    };
    if let Some(diff_only) = handoff.diff_only.take() {
        let diff_only = DiffOnly { crds, ..diff_only };
        handoff.diff_only = Some(diff_only.clone());
        let (report, status) = dry_run(&handoff, &diff_only)?;
        return stdout::print(&[report]).map(|()| status);
    }
    if crds.is_some() {
        let trial =
            DiffOnly { crds, ..DiffOnly::new(DiffRequest::new(Format::Text, false), scratch) };
        handoff.diff_only = Some(trial.clone());
        if let (report, status @ 1..) = dry_run(&handoff, &trial)? {
            console.say(&(report + "unclobber refused, and did not run Helm"));
            return Ok(if status == 3 { 3 } else { 1 });
        }
        handoff.diff_only = None;
        piped_values.iter().try_for_each(|input| private_file::rewind(&input.path))?;
    }
    let mut command = call.command(&handoff, &post_renderer, plugins.as_ref())?;
    let status = supervise::run(&mut command, Some(&handoff.relay))
        .with_context(|| call.helm.cannot_run())?;
    Ok(if status != 0 && handoff.failure.read() == Some(Failure::Unchecked) { 3 } else { status })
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

/// What Helm makes of its flags, its variables and the kubeconfig, from Helm itself.
fn settings_of(helm: &Helm, line: &CommandLine) -> Result<HashMap<String, String>> {
    let listing = helm.ask(["env".into()].into_iter().chain(line.cluster_flags()))?;
    let setting = |line: &str| {
        let (name, value) = line.strip_suffix('"')?.split_once("=\"")?;
        Some((name.into(), value.into()))
    };
    Ok(listing.lines().filter_map(setting).collect())
}
