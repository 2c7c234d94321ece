//! Where live state is, and how the output will be applied: from flags, the config or the wrapper.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::apply::{Applier, ApplierName, Tool};
use crate::config::LiveConfig;
use crate::guards::Allow;
use crate::live::{Connection, Location};
use crate::manifest::names;

const DEFAULT_TIMEOUT: u64 = 15;

#[derive(Args, Default)]
#[command(next_help_heading = "Live state")]
pub struct LiveArgs {
    /// Read live state from this kubeconfig context. It is never guessed
    #[arg(long, value_name = "NAME", conflicts_with = "live_file")]
    pub context: Option<String>,

    /// The kubeconfig that has the context [default: $KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,

    /// Read live state from a snapshot, or from `kubectl get -o yaml --show-managed-fields`
    #[arg(long, value_name = "FILE")]
    pub live_file: Option<PathBuf>,

    /// How the output will be applied. Required with live state
    #[arg(long, value_name = "A")]
    pub applier: Option<ApplierName>,

    /// The Helm release. Required with a Helm applier
    #[arg(long, value_name = "NAME")]
    pub release: Option<String>,

    /// The field manager of a server-side applier [default: kubectl, or helm]
    #[arg(long, value_name = "NAME")]
    pub field_manager: Option<String>,

    /// The server-side applier will force conflicts
    #[arg(long)]
    pub force_conflicts: bool,

    /// Switch off one guard and its reads, everywhere or for one object
    #[arg(long, value_name = "ID[=KIND/NAME]")]
    pub allow: Vec<Allow>,

    /// How long to wait for each answer from the cluster [default: 15]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600))]
    pub request_timeout: Option<u64>,
}

impl LiveArgs {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.request_timeout.unwrap_or(DEFAULT_TIMEOUT))
    }

    /// Whether any flag is given that `unclobber helm` works out for itself.
    pub fn names_a_target(&self) -> bool {
        self.context.is_some()
            || self.live_file.is_some()
            || self.applier.is_some()
            || self.release.is_some()
            || self.field_manager.is_some()
    }

    pub(super) fn location(&self, config: &LiveConfig) -> Result<Option<Location>> {
        let (context, file) = match (&self.context, &self.live_file) {
            (None, None) => (&config.context, &config.file),
            flags => flags,
        };
        ensure!(
            context.is_some() || self.kubeconfig.is_none(),
            "the context is never guessed; pass --context with --kubeconfig"
        );
        ensure!(
            context.as_deref() != Some(""),
            "the context is never guessed, and its name is empty"
        );
        let connection = |context: &String| Connection {
            context: Some(context.clone()),
            kubeconfig: self.kubeconfig.clone(),
            timeout: self.timeout(),
            ..Connection::default()
        };
        Ok(context
            .as_ref()
            .map(|context| Location::Cluster(connection(context).into()))
            .or(file.clone().map(Location::File)))
    }

    /// `tool` is what applies the output unless Helm does.
    pub(super) fn applier(&self, config: &LiveConfig, tool: Tool) -> Result<Option<Applier>> {
        let Some(name) = self.applier.or(config.applier) else { return Ok(None) };
        let (tool, default_manager) = match tool {
            _ if name.is_helm() => {
                let release = self
                    .release
                    .as_ref()
                    .or(config.release.as_ref())
                    .context("a Helm applier needs --release NAME")?;
                ensure!(names::is_subdomain(release), "`{release}` is not a valid release name");
                (Tool::Helm { release: release.clone(), takes_ownership: false }, "helm")
            }
            Tool::ArgoCd => (tool, "argocd-controller"),
            _ => (tool, "kubectl"),
        };
        Ok(Some(Applier {
            method: Some(name.method()),
            tool,
            field_manager: self
                .field_manager
                .as_ref()
                .or(config.field_manager.as_ref())
                .map_or(default_manager, |name| name)
                .into(),
            force_conflicts: self.force_conflicts || config.force_conflicts,
        }))
    }
}
