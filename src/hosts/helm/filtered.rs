//! `install`, `upgrade` and `template`: Helm renders, and starts the filter as its post-renderer.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::call::Call;
use super::command_line::{Plugin, Verb};
use super::diff_only::DiffOnly;
use super::early_render::EarlyRun;
use super::handoff::{Handoff, Mode, Task};
use super::line_breaks::LineBreaks;
use super::private_file::{self, PrivateFile};
use super::program::Major;
use super::request::{FailureFile, Request, VARIABLE};
use super::second_render::SecondRender;
use super::{ValuesOfCall, chart_crds, piped_values, plugin, release_target};
use crate::flags::POST_RENDERER;
use crate::manifest::{Identity, Kind};
use crate::report::{Console, DiffRequest, Format, stdout, terminal};
use crate::sources::{Connection, Unreadable};
use crate::support::status::Status;

/// Not the installed plugin's name, since Helm refuses two of a name.
const PLUGIN: &str = "unclobber-wrapper";

struct Filtered<'a> {
    call: Call,
    scratch: &'a Path,
    post_renderer: String,
    /// The `HELM_PLUGINS` that has ours. Helm 4 takes only a plugin as its post-renderer.
    plugins: Option<OsString>,
    piped_values: Vec<PrivateFile>,
    is_first_install: bool,
    early_render: Option<EarlyRun>,
}

pub(super) fn run(
    call: Call,
    scratch: &Path,
    diff_only: Option<DiffOnly>,
    console: &Console,
) -> Result<Status> {
    let mut filtered = Filtered::new(call, scratch)?;
    let mut handoff = filtered.handoff(console)?;
    if let Some(diff_only) = diff_only {
        let diff_only = DiffOnly { crds: filtered.save_crds()?, ..diff_only };
        let (report, status) = filtered.try_out(&mut handoff, diff_only, console)?;
        return stdout::print(&[report]).map(|()| status);
    }
    let request = DiffRequest::new(Format::Text, false);
    let asks = filtered.call.asks_first;
    if (filtered.changes_crds_first() || asks)
        && let crds @ Some(_) = filtered.save_crds()?
    {
        let trial = DiffOnly { crds, ..DiffOnly::new(request, scratch) };
        let (report, status) = filtered.try_out(&mut handoff, trial, console)?;
        if status == Status::Refused {
            console.say(&format!("{report}unclobber refused, and did not run Helm"));
        }
        if status != Status::Done {
            return Ok(status);
        }
        if asks
            && !terminal::confirms(
                &report,
                "Helm installs the CRDs before it renders the rest. Install them?",
            )?
        {
            return Ok(Status::Refused);
        }
    }
    if asks {
        handoff.task = Task::Confirm(request);
    }
    filtered.run(&handoff)
}

impl<'a> Filtered<'a> {
    fn new(mut call: Call, scratch: &'a Path) -> Result<Self> {
        let (post_renderer, plugins) = match call.major {
            Major::Three => (env::current_exe()?.display().to_string(), None),
            Major::Four => {
                plugin::write(&scratch.join(PLUGIN), PLUGIN)?;
                // The user's own plugins may be needed to fetch the chart or its values.
                let own = env::split_paths(call.setting("HELM_PLUGINS")?);
                (PLUGIN.into(), Some(env::join_paths(own.chain([scratch.into()]))?))
            }
        };
        let piped_values = piped_values::save(&mut call.line)?;
        Ok(Self {
            call,
            scratch,
            post_renderer,
            plugins,
            piped_values,
            is_first_install: false,
            early_render: None,
        })
    }

    fn handoff(&mut self, console: &Console) -> Result<Handoff> {
        let release = release_target::release(&self.call.line)?.map(String::from);
        let mode = self.mode(release.as_deref(), console)?;
        let line = &self.call.line;
        let mut args = line.ours();
        // helm-diff has this flag for a release whose CRDs the cluster does not have yet.
        if line.uses(Plugin::Diff) && line.is_on("--disable-validation") {
            args.push("--ask-server=never".into());
        }
        let line_breaks = (self.call.major == Major::Four).then(|| {
            let inputs = self.piped_values.iter().map(|input| input.path.clone()).collect();
            LineBreaks::of(&line.for_another_render(), matches!(mode, Mode::Guarded(..)), inputs)
        });
        Ok(Handoff {
            args,
            relay: self.scratch.join("diagnostics"),
            failure: FailureFile(self.scratch.join("failure")),
            stop: self.call.supervisor.stop_file.clone(),
            line_breaks,
            namespace: self.call.namespace()?.into(),
            release,
            mode,
            task: Task::Filter,
        })
    }

    fn mode(&mut self, release: Option<&str>, console: &Console) -> Result<Mode> {
        let call = &mut self.call;
        if call.is_client_dry_run() {
            console.say(
                "note: the guards do not run without the cluster; for them use --dry-run=server",
            );
            return Ok(Mode::ClientDryRun);
        }
        if call.major == Major::Three && call.line.is_on("--hide-secret") {
            console.say(
                "note: the guards do not run, since --hide-secret also hides Secrets from them",
            );
            return Ok(Mode::ClientDryRun);
        }
        if call.line.verb() == Some(Verb::Template) {
            return Ok(Mode::Template);
        }
        let target = call.target(release)?;
        let connection = Connection { timeout: call.timeout, ..target.connection.clone() };
        self.is_first_install = call.is_first_install(release, &connection)?;
        // Helm 4 applies that Namespace server-side, which wipes the keys that any release set.
        if call.major == Major::Four && call.line.is_on("--create-namespace") {
            let namespace = Identity::new(Kind::NAMESPACE, None, call.namespace()?);
            if !connection.find(namespace, "v1")?.map_err(Unreadable::from)?.is_empty() {
                call.line.remove("--create-namespace");
            }
        }
        let mut chart =
            SecondRender::of(call.major, &call.line, &self.post_renderer, &self.piped_values);
        if !self.is_first_install {
            self.early_render =
                chart.start_early(&call.line, self.plugins.clone(), self.scratch)?;
        }
        Ok(Mode::Guarded(target.into(), chart.into()))
    }

    /// Helm 4 updates existing CRDs before it calls us, so a real install is tried as a dry run first.
    fn changes_crds_first(&self) -> bool {
        let Call { major, line, .. } = &self.call;
        *major == Major::Four && !line.uses(Plugin::Diff) && line.value("--dry-run").is_none()
    }

    /// The file with the CRDs that Helm would install first, if there are any.
    fn save_crds(&self) -> Result<Option<PathBuf>> {
        if !self.is_first_install {
            return Ok(None);
        }
        let (crds, path) = (chart_crds::to_install(&self.call)?, self.scratch.join("crds"));
        if crds.is_empty() {
            return Ok(None);
        }
        fs::write(&path, crds)?;
        Ok(Some(path))
    }

    /// Runs the command as a dry run, and gives its diff and its status.
    fn try_out(
        &self,
        handoff: &mut Handoff,
        diff_only: DiffOnly,
        console: &Console,
    ) -> Result<(String, Status)> {
        console.learn(ValuesOfCall::of(&self.call.line).0);
        handoff.task = Task::DiffOnly(diff_only.clone());
        let mut command = self.command(handoff)?;
        handoff.task = Task::Filter;
        diff_only
            .run(&mut command, &handoff.relay, &handoff.failure, &self.call.supervisor, console)
            .with_context(|| self.call.helm.cannot_run())
    }

    fn run(&self, handoff: &Handoff) -> Result<Status> {
        let status = self.call.supervisor.run(&mut self.command(handoff)?, Some(&handoff.relay));
        let status = status.with_context(|| self.call.helm.cannot_run())?;
        Ok(if status == Status::Done { status } else { handoff.failure.read().unwrap_or(status) })
    }

    fn command(&self, handoff: &Handoff) -> Result<Command> {
        fs::write(&handoff.relay, "")?;
        self.piped_values.iter().try_for_each(|input| private_file::rewind(&input.path))?;
        let mut command = self.call.helm.command();
        command.env(VARIABLE, serde_json::to_string(&Request::Filter(handoff))?);
        command.envs(self.plugins.iter().map(|folders| ("HELM_PLUGINS", folders)));
        let mut more =
            vec!["--post-renderer", &self.post_renderer, "--post-renderer-args", POST_RENDERER];
        more.extend(matches!(handoff.task, Task::DiffOnly(_)).then_some("--dry-run=server"));
        command.args(self.call.line.helms(&more));
        Ok(command)
    }
}
