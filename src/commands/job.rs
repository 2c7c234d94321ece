//! Gathers a run's input and settings, from whoever has started us.

use anyhow::Result;

use crate::cli::{Caller, Cli, FilterArgs, Purpose, Settings};
use crate::hosts::helm::Handoff;
use crate::hosts::{argocd, kustomize};
use crate::input;
use crate::outcome::Finding;
use crate::pipeline::Run;
use crate::report::Console;
use crate::stream::Source;

/// An input, and what to do with it.
pub struct Job {
    sources: Vec<Source>,
    pub settings: Settings,
    /// About a config that the host passed in.
    findings: Vec<Finding>,
}

impl Job {
    /// Reads the input and the config, which kustomize passes along with it.
    pub fn prepare(
        mut args: FilterArgs,
        purpose: Purpose,
        caller: Caller,
        console: &mut Console,
    ) -> Result<Self> {
        console.log_to(args.log_file.as_deref())?;
        let mut inputs = std::mem::take(&mut args.inputs);
        let legacy_config = kustomize::legacy_config(&mut inputs);
        let stdin = inputs.is_empty().then(input::read_stdin).transpose()?;
        let mut findings = Vec::new();
        let from_host = legacy_config.or_else(|| kustomize::function_config(stdin.as_ref()?));
        let from_host =
            from_host.map(|source| kustomize::parse_config(&source, &mut findings)).transpose()?;

        let config = args.config(from_host)?;
        let settings = Settings::new(args, config, purpose, caller)?;
        let sources = stdin.map_or_else(
            || input::read_paths(&inputs, &settings.config.files),
            |stdin| Ok(vec![stdin]),
        )?;
        Ok(Self { sources, settings, findings })
    }

    pub fn from_wrapper(console: &mut Console) -> Result<Self> {
        let Handoff { args, relay, namespace, deployment } = Handoff::receive()?;
        console.relay_to(&relay)?;
        let args = FilterArgs {
            namespace: Some(namespace.parse().map_err(anyhow::Error::msg)?),
            ..Cli::filter_args(&args)?
        };
        let purpose = if deployment.is_some() { Purpose::Deploy } else { Purpose::Preview };
        Self::prepare(args, purpose, Caller::HelmWrapper(deployment), console)
    }

    pub fn from_argo_cd(console: &mut Console) -> Result<Self> {
        console.log_to(None)?;
        let app = argocd::App::from_env()?;
        let settings =
            Settings::new(app.filter_args()?, app.config()?, Purpose::Deploy, Caller::ArgoCd)?;
        Ok(Self { sources: app.render(&settings.config, console)?, settings, findings: Vec::new() })
    }

    pub fn read(&self) -> Result<Run<'_>> {
        let mut run = Run::read(&self.sources, &self.settings)?;
        run.findings.extend(self.findings.iter().cloned());
        Ok(run)
    }
}
