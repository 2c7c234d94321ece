//! One call of Helm, with all that we know of it.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};

use super::command_line::{CommandLine, Plugin, Verb};
use super::program::{Helm, Major};
use super::release_target::ReleaseTarget;
use super::supervise::Supervisor;
use crate::changeset::HelmVersion;
use crate::sources::Connection;

/// One call of Helm with a verb that we guard.
pub(super) struct Call {
    pub helm: Helm,
    pub(super) version: HelmVersion,
    pub major: Major,
    pub line: CommandLine,
    /// Those of `helm env`.
    pub(super) settings: HashMap<String, String>,
    /// For each answer from the cluster.
    pub timeout: Duration,
    pub supervisor: Supervisor,
    /// `--confirm`.
    pub asks_first: bool,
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
    pub fn is_client_dry_run(&self) -> bool {
        let is_offline = self.line.uses(Plugin::Diff)
            || self.major == Major::Four && self.line.verb() == Some(Verb::Install);
        self.line.verb() != Some(Verb::Template)
            && (self.line.value("--dry-run") == Some("client")
                || self.line.is_on("--dry-run") && is_offline)
    }

    pub fn is_first_install(&self, release: Option<&str>, connection: &Connection) -> Result<bool> {
        let may_install = self.line.is_on("--install") || self.line.is_on("--allow-unreleased");
        match (self.line.verb(), release) {
            (Some(Verb::Upgrade), Some(release)) => {
                Ok(may_install && !connection.has_release(release, self.namespace()?)?)
            }
            _ => Ok(true),
        }
    }

    pub fn setting(&self, name: &str) -> Result<&str> {
        let value = self.settings.get(name).map(String::as_str);
        value.with_context(|| format!("`helm env` did not print {name}"))
    }
}

/// What Helm makes of its flags, its variables and the kubeconfig, from Helm itself.
pub(super) fn settings_of(helm: &Helm, line: &CommandLine) -> Result<HashMap<String, String>> {
    let listing = helm.ask(["env".into()].into_iter().chain(line.cluster_flags()))?;
    let setting = |line: &str| {
        let (name, value) = line.strip_suffix('"')?.split_once("=\"")?;
        Some((name.into(), value.into()))
    };
    Ok(listing.lines().filter_map(setting).collect())
}
