//! The Argo CD plugin. It gets no stdin, so it renders the app's folder itself.

use std::env;
use std::path::{Component, Path};

use anyhow::{Context, Result};

use super::destination;
use super::parameters::Parameters;
use super::source::{
    KustomizeSettings, OtherWords, RenderSite, Variables, chart, directory, kustomization,
};
use crate::config::Config;
use crate::engine::{Run, Settings};
use crate::findings::Finding;
use crate::flags::{Cli, Purpose};
use crate::guards;
use crate::hosts::Invocation;
use crate::hosts::helm::Helm;
use crate::hosts::render::{Trust, Workspace};
use crate::input::{self, Folder};
use crate::masking::SecretValues;
use crate::report::Console;
use crate::sources::Location;
use crate::stream::Source;
use crate::support::process::{Failed, Printed};
use crate::support::wording::Audience;

pub const KUSTOMIZE_OPTIONS: &str = "UNCLOBBER_KUSTOMIZE_OPTIONS";

pub fn invocation(console: &mut Console) -> Result<Invocation> {
    console.log_to(None)?;
    Audience::ArgoCdPlugin.address();
    let app = PluginApp::from_env()?;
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
    let app = PluginApp::from_env()?;
    let settings = app.settings(Purpose::Snapshot, vec![format!("--context={context}")])?;
    Ok(Invocation {
        sources: app.render(&settings.config, console)?,
        settings,
        findings: Vec::new(),
    })
}

/// The app in the working folder, as Argo CD describes it in the environment.
struct PluginApp {
    /// `NAMESPACE_NAME` if it is outside Argo CD's own namespace.
    name: String,
    site: RenderSite,
    parameters: Parameters,
    workspace: Workspace,
}

impl PluginApp {
    fn from_env() -> Result<Self> {
        let here = env::current_dir()?.canonicalize()?;
        let source_path = variable("ARGOCD_APP_SOURCE_PATH");
        let folder = Folder::confined(Path::new(""), repository_of(&here, Path::new(&source_path)));
        let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let of_argo_cd =
            names.filter(|name| name.starts_with("ARGOCD_APP_") || name.starts_with("KUBE_"));
        let values = of_argo_cd
            .filter(|name| name != "ARGOCD_APP_PARAMETERS")
            .map(|name| (name.clone(), variable(&name)))
            .collect();
        let variables = Variables { values, other_words: OtherWords::Kept };
        Ok(Self {
            name: variable("ARGOCD_APP_NAME"),
            site: RenderSite { folder, references: Default::default(), variables },
            workspace: Workspace::new(Trust::Merged, Helm::find().program(), Vec::new())?,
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
        let config = args.config.load(None, &self.site.folder)?;
        let mut target = args.live.target(config.as_ref())?;
        let release = chart::release_name(&self.site, &self.parameters.for_helm()?);
        target.release = target.release.or(release.ok());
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
            let (settings, mut secrets) = (self.parameters.for_helm()?, SecretValues::default());
            let printed = chart::render(&self.workspace, &self.site, &settings, &mut secrets);
            console.learn(secrets);
            return output_of("helm", printed, console);
        }
        self.parameters.refuse_those_for_charts()?;
        if is_kustomization {
            // Argo CD does not pass its `kustomize.buildOptions` on to a plugin.
            let options =
                Vec::from_iter(variable(KUSTOMIZE_OPTIONS).split_whitespace().map(String::from));
            let settings = KustomizeSettings::default();
            let printed = kustomization::render(&self.workspace, &self.site, &settings, &options);
            return output_of("kustomize", printed, console);
        }
        directory::read(&self.site, &self.parameters.for_a_directory()?, &config.files)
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

/// Passes on what the renderer has said, with its secrets masked.
fn output_of(program: &str, printed: Result<Printed>, console: &Console) -> Result<Vec<Source>> {
    let printed = printed.map_err(|mut error| {
        if let Some(failed) = error.downcast_mut::<Failed>() {
            failed.stderr = console.masker().quotation(&failed.stderr);
        }
        error
    })?;
    console.quote(&printed.stderr);
    Ok(vec![input::read_from(format!("the output of {program}"), printed.stdout.as_slice())?])
}
