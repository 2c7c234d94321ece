//! The Argo CD plugin. It gets no stdin, so it renders the app's folder itself.

mod chart;
mod destination;
mod directory;
mod jsonnet;
mod parameters;
mod value_files;

use std::env;
use std::path::{Component, Path};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};
use regex_lite::{Captures, Regex};

use super::Invocation;
use crate::config::Config;
use crate::engine::{Purpose, Run, Settings};
use crate::flags::Cli;
use crate::guards;
use crate::input::{self, Folder};
use crate::manifest::Finding;
use crate::report::Console;
use crate::sources::Location;
use crate::stream::Source;
use crate::wording::Audience;
pub use chart::with_commas_escaped;
pub use parameters::Parameter;
use parameters::Parameters;
pub use parameters::announce;

const KUSTOMIZE_OPTIONS: &str = "UNCLOBBER_KUSTOMIZE_OPTIONS";

pub fn invocation(console: &mut Console) -> Result<Invocation> {
    console.log_to(None)?;
    Audience::ArgoCdPlugin.address();
    let app = App::from_env()?;
    let mut settings = app.settings(Purpose::Deploy, Vec::new())?;
    let sources = app.render(&settings.config, console)?;
    let mut findings = app.generated_passwords(&sources, console)?;
    // Argo CD caches the output, so a value from the cluster would be written back once it is stale.
    if let Some(Location::Cluster(connection)) = &settings.live {
        let for_snapshot = app.settings(Purpose::Snapshot, Vec::new())?;
        let snapshot =
            Location::Snapshot(Run::read(&sources, &for_snapshot, Vec::new())?.snapshot(None)?.0);
        findings.extend(destination::verify(&app.name, connection, &snapshot)?);
        settings.live = Some(snapshot);
    }
    Ok(Invocation { sources, settings, findings })
}

/// The app's render, to take a snapshot of it from the cluster of `context`. The old snapshot is not read.
pub fn for_a_snapshot(context: &str, console: &Console) -> Result<Invocation> {
    let app = App::from_env()?;
    let settings = app.settings(Purpose::Snapshot, vec![format!("--context={context}")])?;
    Ok(Invocation {
        sources: app.render(&settings.config, console)?,
        settings,
        findings: Vec::new(),
    })
}

/// The folder's plain manifests, as Argo CD's own renderer reads them.
pub fn plain_manifests() -> Result<String> {
    Ok(directory::read(&App::from_env()?, &[])?
        .iter()
        .map(|source| format!("---\n{}\n", source.as_yaml()))
        .collect())
}

/// The app in the working folder, as Argo CD describes it in the environment.
#[derive(Clone)]
struct App {
    /// `NAMESPACE_NAME` if it is outside Argo CD's own namespace.
    name: String,
    folder: Folder,
    parameters: Parameters,
}

impl App {
    fn from_env() -> Result<Self> {
        let here = env::current_dir()?.canonicalize()?;
        let source_path = variable("ARGOCD_APP_SOURCE_PATH");
        let folder = Folder::confined(Path::new(""), repository_of(&here, Path::new(&source_path)));
        Ok(Self {
            name: variable("ARGOCD_APP_NAME"),
            folder,
            parameters: Parameters::parse(&variable("ARGOCD_APP_PARAMETERS"))?,
        })
    }

    fn settings(&self, purpose: Purpose, more_flags: Vec<String>) -> Result<Settings> {
        let namespace = Some(variable("ARGOCD_APP_NAMESPACE")).filter(|name| !name.is_empty());
        let mut flags = self.parameters.filter_flags();
        flags.extend(namespace.map(|name| format!("--namespace={name}")));
        flags.push(format!("--argocd-app={}", self.name));
        flags.extend(more_flags);
        let args = Cli::filter_args(&flags).context("ARGOCD_APP_PARAMETERS")?;
        let config = args.config.load(None, &self.folder)?;
        let mut target = args.live.target(config.as_ref())?;
        target.release = target.release.or(chart::release_name(self).ok());
        args.settings(config, purpose, target)
    }

    /// Argo CD renders again at each sync, and nothing here can keep a generated value.
    fn generated_passwords(&self, first: &[Source], console: &Console) -> Result<Vec<Finding>> {
        let may_run_helm = Path::new("Chart.yaml").exists()
            || variable(KUSTOMIZE_OPTIONS).contains("--enable-helm");
        let has_claims = |source: &Source| {
            source.text.to_lowercase().contains("claim") || source.text.contains("torage")
        };
        if !may_run_helm || !first.iter().any(has_claims) {
            return Ok(Vec::new());
        }
        let mut settings = self.settings(Purpose::Export, Vec::new())?;
        let second = self.render(&settings.config, console)?;
        if itertools::equal(
            first.iter().map(|one| &one.text),
            second.iter().map(|other| &other.text),
        ) {
            return Ok(Vec::new());
        }
        settings.second_render = Some(second);
        let mut run = Run::read(first, &settings, Vec::new())?;
        let second = run.apply_to_both()?.context("the second render is missing")?;
        Ok(guards::replaced_at_each_sync(run.view(), &second, &settings.config)?)
    }

    /// Argo CD too takes a folder that has both for a kustomization.
    fn render(&self, config: &Config, console: &Console) -> Result<Vec<Source>> {
        let is_kustomization = input::KUSTOMIZATIONS.iter().any(|name| Path::new(name).exists());
        if !is_kustomization && Path::new("Chart.yaml").exists() {
            return Ok(vec![chart::render(self, console)?]);
        }
        self.parameters.refuse_those_for_charts()?;
        if is_kustomization {
            // Argo CD does not pass its `kustomize.buildOptions` on to a plugin.
            let options = variable(KUSTOMIZE_OPTIONS);
            return Ok(vec![output_of(
                Command::new("kustomize").args(["build", "."]).args(options.split_whitespace()),
                console,
            )?]);
        }
        directory::read(self, &config.files)
    }
}

/// Fills in `$ARGOCD_APP_NAME` and the like, and `$$`, as Argo CD does. It would erase any other
/// `$WORD`, which may be part of a password, so that stays.
fn expanded(text: &str) -> String {
    expanded_with(text, &variable)
}

/// As `expanded`, with the variables that `variable` gives.
pub fn expanded_with(text: &str, variable: &dyn Fn(&str) -> String) -> String {
    let reference =
        Regex::new(r"\$\$|\$\{(ARGOCD_APP_\w+)\}|\$(ARGOCD_APP_\w+)").expect("it is valid");
    let value = |found: &Captures| match found.get(1).or(found.get(2)).map(|name| name.as_str()) {
        Some("ARGOCD_APP_PARAMETERS") => String::new(),
        Some(name) => variable(name),
        None => "$".into(),
    };
    reference.replace_all(text, value).into()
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

#[derive(Debug, thiserror::Error)]
#[error("{name} failed ({status}):\n{stderr}")]
struct RendererFailed {
    name: String,
    status: ExitStatus,
    stderr: String,
}

/// The stdout of a renderer that succeeded. Part of a render would prune the rest.
fn output_of(command: &mut Command, console: &Console) -> Result<Source> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output =
        output.with_context(|| format!("cannot run {name}; add it to the plugin's image"))?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        RendererFailed {
            name,
            status: output.status,
            stderr: console.masker().quotation(message.trim())
        }
    );
    console.quote(&message);
    input::read_from(format!("the output of {name}"), output.stdout.as_slice())
}
