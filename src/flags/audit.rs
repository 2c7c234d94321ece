//! The flags of `audit`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;

use super::config::ConfigArgs;
use super::live::{DEFAULT_TIMEOUT, allow, allows_from_the_environment};
use crate::config::{Allow, Config};
use crate::input::Folder;
use crate::manifest::names::NamespaceName;
use crate::report::Format;
use crate::sources::Connection;

#[derive(Args)]
pub struct AuditArgs {
    /// The kubeconfig context to read. There is no default
    #[arg(long, value_name = "NAME")]
    context: String,
    /// The kubeconfig that has the context [default: $KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The namespace to audit
    #[arg(
        short,
        long,
        value_name = "NS",
        required_unless_present = "all_namespaces",
        conflicts_with = "all_namespaces"
    )]
    pub namespace: Option<NamespaceName>,
    /// Audit all namespaces
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// The format of the report
    #[arg(short, long, value_name = "F", default_value = "text")]
    pub output: Format,
    /// Leave out one kind of finding, everywhere or for one object
    #[arg(long, value_name = "ID[=KIND/[NAMESPACE/]NAME]", value_parser = allow)]
    allow: Vec<Allow>,
    /// Exit 1 if there is a warning
    #[arg(long)]
    pub strict: bool,
    /// Exit 3 if a check could not be made
    #[arg(long)]
    pub require_checks: bool,
    /// How long to wait for each answer from the cluster
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT, value_parser = clap::value_parser!(u64).range(1..=3600))]
    request_timeout: u64,
    #[command(flatten)]
    config: ConfigArgs,
}

impl AuditArgs {
    pub fn connection(&self) -> Result<Connection> {
        ensure!(
            !self.context.is_empty(),
            "the name of the context is empty, and unclobber does not guess a context"
        );
        Ok(Connection {
            context: Some(self.context.clone()),
            kubeconfig: self.kubeconfig.clone(),
            timeout: Duration::from_secs(self.request_timeout),
            ..Connection::default()
        })
    }

    /// An audit needs no config. If there is one, its rules, rows and `allow` count.
    pub fn config(&self) -> Result<Config> {
        let mut config = self.config.load(None, &Folder::default())?.unwrap_or_default();
        config.allow.extend(self.allow.iter().cloned().chain(allows_from_the_environment()?));
        Ok(config)
    }
}
