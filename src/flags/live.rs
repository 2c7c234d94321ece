//! Where live state is, and how the output will be applied: from flags, the config or the wrapper.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;

use crate::changeset::{Applier, HelmSettings, LabelSelector, Method, Pruning, Tool};
use crate::config::{Allow, ApplierName, AskServer, Config, LiveConfig, MaxAge};
use crate::guards;
use crate::manifest::names;
use crate::sources::{Connection, Location};
use crate::support::wording::Setting;

pub(super) const DEFAULT_TIMEOUT: u64 = 15;

#[derive(Args, Default, Clone)]
#[command(next_help_heading = "Live state")]
pub struct LiveArgs {
    /// Read live state from this kubeconfig context. There is no default
    #[arg(long, value_name = "NAME", conflicts_with = "live_file")]
    pub context: Option<String>,

    /// The kubeconfig that has the context [default: $KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,

    /// Read live state from a snapshot, or from `kubectl get -o yaml --show-managed-fields`
    #[arg(long, value_name = "FILE")]
    pub live_file: Option<PathBuf>,

    /// Exit 3 if the snapshot is older than this, such as 12h or 7d
    #[arg(long, value_name = "AGE")]
    pub max_age: Option<MaxAge>,

    /// How the output will be applied. Required with live state
    #[arg(long, value_name = "A")]
    pub applier: Option<ApplierName>,

    /// The Helm release. Required with a Helm applier, and to select by release
    #[arg(long, value_name = "NAME")]
    pub release: Option<String>,

    /// Argo CD will apply the output as this app, and prune what has left it
    #[arg(long, value_name = "NAME")]
    pub argocd_app: Option<String>,

    /// kubectl will prune this apply set
    #[arg(long, value_name = "NAME", conflicts_with_all = ["prune_selector", "argocd_app"])]
    pub applyset: Option<String>,
    /// kubectl will apply and prune what has these labels
    #[arg(long, value_name = "LABELS", conflicts_with = "argocd_app")]
    pub prune_selector: Option<LabelSelector>,
    /// The field manager of a server-side applier [default: kubectl, or helm]
    #[arg(long, value_name = "NAME")]
    pub field_manager: Option<String>,

    /// The server-side applier will force conflicts
    #[arg(long)]
    pub force_conflicts: bool,

    /// Whether to try the output as a server dry run [default: auto]
    #[arg(long, value_name = "WHEN")]
    pub ask_server: Option<AskServer>,

    /// Helm will adopt objects that exist outside the release
    #[arg(long)]
    pub take_ownership: bool,

    /// Switch off one guard, everywhere or for one object. $UNCLOBBER_ALLOW takes a list, with commas
    #[arg(long, value_name = "ID[=KIND/[NAMESPACE/]NAME]", value_parser = allow)]
    pub allow: Vec<Allow>,

    /// Exit 3 if a check could not be made, instead of printing the note `not-checked`
    #[arg(long)]
    pub require_checks: bool,
    /// How long to wait for each answer from the cluster [default: 15]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600))]
    pub request_timeout: Option<u64>,
}

/// The cluster that the output is for, and how it gets there.
#[derive(Default)]
pub struct LiveTarget {
    pub location: Option<Location>,
    pub applier: Option<Applier>,
    pub release: Option<String>,
}

pub(super) fn allow(text: &str) -> Result<Allow, String> {
    let allow: Allow = text.parse()?;
    allow.problem(&guards::allowable_ids()).map_or(Ok(allow), Err)
}

pub fn allows_from_the_environment() -> Result<Vec<Allow>> {
    let list = std::env::var("UNCLOBBER_ALLOW").unwrap_or_default();
    let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty());
    entries
        .map(|entry| allow(entry).map_err(|problem| anyhow!("$UNCLOBBER_ALLOW: {problem}")))
        .collect()
}

impl LiveArgs {
    pub fn target(&self, config: Option<&Config>) -> Result<LiveTarget> {
        let unset = LiveConfig::default();
        let config = config.map_or(&unset, |config| &config.live);
        let release = self.release.clone().or(config.release.clone());
        Ok(LiveTarget { location: self.location(config)?, applier: self.applier(config)?, release })
    }

    pub fn location_with(&self, config: Option<&Config>) -> Result<Option<Location>> {
        self.location(config.map_or(&LiveConfig::default(), |config| &config.live))
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.request_timeout.unwrap_or(DEFAULT_TIMEOUT))
    }

    /// Whether any flag is given that `unclobber helm` works out for itself.
    pub fn names_a_target(&self) -> bool {
        let names = [&self.context, &self.release, &self.field_manager, &self.argocd_app];
        names.iter().any(|it| it.is_some()) || self.live_file.is_some() || self.applier.is_some()
    }

    fn location(&self, config: &LiveConfig) -> Result<Option<Location>> {
        let (context, file) = match (&self.context, &self.live_file) {
            (None, None) => (&config.context, &config.file),
            flags => flags,
        };
        ensure!(
            context.is_some() || self.kubeconfig.is_none(),
            "pass --context together with --kubeconfig; unclobber does not guess a context"
        );
        ensure!(
            context.as_deref() != Some(""),
            "the name of the context is empty, and unclobber does not guess a context"
        );
        let connection = |context: &String| Connection {
            context: Some(context.clone()),
            kubeconfig: self.kubeconfig.clone(),
            timeout: self.timeout(),
            ..Connection::default()
        };
        let cluster = context.as_ref().map(|context| Location::Cluster(connection(context).into()));
        Ok(cluster.or(file.clone().map(Location::File)))
    }

    fn applier(&self, config: &LiveConfig) -> Result<Option<Applier>> {
        let mut tool = if self.argocd_app.is_some() { Tool::ArgoCd } else { Tool::Kubectl };
        let Some(name) = self.applier.or(config.applier) else { return Ok(None) };
        if let ApplierName::Helm | ApplierName::HelmServerSide = name {
            let release = self.release.clone().or(config.release.clone());
            let release =
                release.with_context(|| format!("a Helm applier needs {}", Setting::Release))?;
            ensure!(names::is_subdomain(&release), "`{release}` is not a valid release name");
            tool = Tool::Helm(HelmSettings {
                release,
                takes_ownership: self.take_ownership,
                ..HelmSettings::default()
            });
        }
        let method = match name {
            ApplierName::Kubectl | ApplierName::Helm => Method::ClientSide,
            ApplierName::ServerSide | ApplierName::HelmServerSide => Method::ServerSide,
            ApplierName::Replace => Method::Replace,
        };
        let mut applier = Applier::new(tool, Some(method));
        applier.app = self.argocd_app.clone().filter(|_| applier.tool == Tool::ArgoCd);
        applier.pruning = self
            .applyset
            .clone()
            .map(Pruning::ApplySet)
            .or(self.prune_selector.clone().map(Pruning::Selector));
        ensure!(
            applier.pruning.is_none()
                || (applier.tool == Tool::Kubectl && method != Method::Replace),
            "--applyset and --prune-selector are for --applier kubectl or server-side"
        );
        applier.force_conflicts |= self.force_conflicts || config.force_conflicts == Some(true);
        let manager = self.field_manager.clone().or(config.field_manager.clone());
        Ok(Some(Applier { field_manager: manager.unwrap_or(applier.field_manager), ..applier }))
    }
}
