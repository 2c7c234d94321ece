//! The Argo CD plugin. It gets no stdin, so it renders the app's folder itself.

mod chart;
mod parameters;

use std::env;
use std::path::{Component, Path};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::Invocation;
use crate::changeset::Tool;
use crate::config::Config;
use crate::engine::Purpose;
use crate::flags::{Cli, FilterArgs};
use crate::input::{self, Depth, Folder};
use crate::report::Console;
use crate::stream::Source;
pub use parameters::announce;
use parameters::{Parameter, Parameters};

pub fn invocation(console: &mut Console) -> Result<Invocation> {
    console.log_to(None)?;
    let app = App::from_env()?;
    let args = app.filter_args()?;
    let config = args.config.load(None, &app.folder)?;
    let mut target = args.live.target(config.as_ref(), Tool::ArgoCd)?;
    target.release = target.release.or(chart::release_name(&app).ok());
    let settings = args.settings(config, Purpose::Deploy, target)?;
    let sources = app.render(&settings.config, console)?;
    Ok(Invocation { sources, settings, findings: Vec::new() })
}

/// The app in the working folder, as Argo CD describes it in the environment.
struct App {
    folder: Folder,
    parameters: Parameters,
}

impl App {
    fn from_env() -> Result<Self> {
        let here = env::current_dir()?.canonicalize()?;
        let source_path = variable("ARGOCD_APP_SOURCE_PATH");
        let folder = Folder::confined(Path::new(""), repository_of(&here, Path::new(&source_path)));
        Ok(Self { folder, parameters: Parameters::parse(&variable("ARGOCD_APP_PARAMETERS"))? })
    }

    fn filter_args(&self) -> Result<FilterArgs> {
        let namespace = Some(variable("ARGOCD_APP_NAMESPACE")).filter(|name| !name.is_empty());
        let mut flags = self.parameters.filter_flags();
        flags.extend(namespace.map(|name| format!("--namespace={name}")));
        Cli::filter_args(&flags).context("ARGOCD_APP_PARAMETERS")
    }

    /// Argo CD too takes a folder that has both for a kustomization.
    fn render(&self, config: &Config, console: &Console) -> Result<Vec<Source>> {
        let is_kustomization = input::KUSTOMIZATIONS.iter().any(|name| Path::new(name).exists());
        if !is_kustomization && Path::new("Chart.yaml").exists() {
            return Ok(vec![chart::render(self, console)?]);
        }
        self.parameters.refuse_those_for_charts()?;
        if is_kustomization {
            return Ok(vec![output_of(Command::new("kustomize").args(["build", "."]), console)?]);
        }
        let depth = if self.parameters.is_on(Parameter::Recurse) { Depth::All } else { Depth::One };
        input::read_folder(&self.folder, depth, &config.files)
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Climbs out of as much of `source_path` as `here` ends with: Argo CD may send only a part of
/// the repository.
fn repository_of<'a>(here: &'a Path, source_path: &Path) -> &'a Path {
    let names = source_path.components().filter(|name| matches!(name, Component::Normal(_)));
    let depth =
        names.rev().zip(here.components().rev()).take_while(|(name, ours)| name == ours).count();
    here.ancestors().nth(depth).unwrap_or(here)
}

/// The stdout of a renderer that succeeded. Part of a render would prune the rest.
fn output_of(command: &mut Command, console: &Console) -> Result<Source> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output =
        output.with_context(|| format!("cannot run {name}; add it to the plugin's image"))?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed ({}):\n{}", output.status, message.trim());
    console.say(&message);
    input::read_from(format!("the output of {name}"), output.stdout.as_slice())
}
