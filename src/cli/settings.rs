//! Flags, config and environment, joined and checked before any work starts.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::args::{FilterArgs, RuleArgs};
use crate::apply::{Applier, Tool};
use crate::config::{self, Config, EnvRule, NamespaceRule, ServiceRule, StorageRule};
use crate::environment;
use crate::hosts::helm::Deployment;
use crate::input::Folder;
use crate::live::{Connection, Location};
use crate::operators::Operators;
use crate::outcome::Origin;
use crate::rules::env::ChecksumKey;

pub struct Settings {
    /// The config, with the flags folded in.
    pub config: Config,
    pub purpose: Purpose,
    pub operators: Operators,
    pub checksum_key: Option<ChecksumKey>,
    /// If this is set, so is `applier`.
    pub live: Option<Location>,
    pub applier: Option<Applier>,
    pub allow_unmatched: bool,
    pub allow_empty: bool,
    pub strict: bool,
    pub parse_all: bool,
    pub verbose: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The output will be applied.
    Deploy,
    /// The output is only looked at, so what needs live state may do without.
    Preview,
    Check,
    Snapshot,
}

/// Who has started us, and what that tells.
pub enum Caller {
    User,
    ArgoCd,
    /// With a deployment for `install` and `upgrade`; `template` stays offline.
    HelmWrapper(Option<Box<Deployment>>),
}

impl Settings {
    pub fn new(
        args: FilterArgs,
        config: Option<Config>,
        purpose: Purpose,
        caller: Caller,
    ) -> Result<Self> {
        let has_config = config.is_some();
        let mut config = config.unwrap_or_default();
        let allow_unmatched = args.rules.allow_unmatched;
        let has_rule_flags = add_flag_rules(&mut config, args.rules);
        let (live, applier) = match caller {
            Caller::User => {
                (args.live.location(&config.live)?, args.live.applier(&config.live, Tool::Kubectl)?)
            }
            Caller::ArgoCd => {
                (args.live.location(&config.live)?, args.live.applier(&config.live, Tool::ArgoCd)?)
            }
            Caller::HelmWrapper(None) => (None, None),
            Caller::HelmWrapper(Some(deployment)) => {
                let applier = deployment.applier();
                let connection =
                    Connection { timeout: args.live.timeout(), ..deployment.connection };
                (Some(Location::Cluster(connection.into())), Some(applier))
            }
        };
        ensure!(
            live.is_none() || applier.is_some(),
            "live state needs --applier: kubectl, server-side, replace, helm or helm-server-side"
        );
        match purpose {
            Purpose::Check => ensure!(
                !has_rule_flags,
                "`check` applies no rule; pipe the filter's output into it instead"
            ),
            // The config's own file is the one that is about to be overwritten.
            Purpose::Snapshot => ensure!(
                matches!(live, Some(Location::Cluster(_))) || args.live.live_file.is_some(),
                "a snapshot is taken from a cluster; pass --context NAME"
            ),
            Purpose::Deploy | Purpose::Preview => ensure!(
                has_config || has_rule_flags || live.is_some(),
                "there is no config ({} is not here), no rule flag and no live state, so nothing \
                 would be done; `unclobber init` prints a starter config",
                config::FILE_NAME
            ),
        }
        let is_blind = live.is_none() && purpose != Purpose::Check;
        if let Some(rule) =
            config.namespaces.iter().find(|rule| is_blind && rule.create && rule.from.is_none())
        {
            bail!(
                "{}: `create` could wipe the keys of an existing Namespace; give live state, or \
                 your own manifest in `from`",
                rule.origin
            );
        }
        config.namespace = args.namespace.or(config.namespace);
        config.allow.extend(args.live.allow);
        config.files.extend(config.live.file.iter().cloned().chain(args.live.live_file));
        let checksum_key = match purpose {
            Purpose::Check | Purpose::Snapshot => None,
            _ => ChecksumKey::for_rules(&config.env, env::var_os("UNCLOBBER_CHECKSUM_KEY"))?,
        };
        Ok(Self {
            parse_all: args.parse_all
                || args.strict
                || live.is_some()
                || purpose != Purpose::Deploy,
            operators: Operators::new(std::mem::take(&mut config.operators)),
            config,
            purpose,
            checksum_key,
            live,
            applier,
            allow_unmatched,
            allow_empty: args.allow_empty,
            strict: args.strict,
            verbose: args.verbose,
        })
    }
}

impl FilterArgs {
    /// The config that is named, else the one that a host passed, else the default.
    pub fn config(&self, from_host: Option<Config>) -> Result<Option<Config>> {
        // A dangling link is a config that was not found, not the absence of one.
        let default = || {
            Some(PathBuf::from(config::FILE_NAME)).filter(|path| path.symlink_metadata().is_ok())
        };
        let path = match (self.config.clone(), from_host) {
            (Some(_), Some(config)) if config.rule_count() > 0 => {
                bail!("--config would drop the rules that kustomize passed; keep them in one place")
            }
            (None, Some(config)) => return Ok(Some(config)),
            (flag, _) => flag.or_else(|| environment::path("UNCLOBBER_CONFIG")).or_else(default),
        };
        path.map(|path| Config::load(&path, &Folder::default())).transpose()
    }
}

/// Appends a rule for each flag that is given, and says whether any was.
fn add_flag_rules(config: &mut Config, flags: RuleArgs) -> bool {
    let before = config.rule_count();
    if !flags.namespace_label.is_empty() {
        let (labels, origin) =
            (flags.namespace_label.into_iter().collect(), Origin::Flag("--namespace-label"));
        config.namespaces.push(NamespaceRule { labels, origin, ..Default::default() });
    }
    if !flags.namespace_annotation.is_empty() {
        let annotations = flags.namespace_annotation.into_iter().collect();
        let origin = Origin::Flag("--namespace-annotation");
        config.namespaces.push(NamespaceRule { annotations, origin, ..Default::default() });
    }
    if !flags.service_label.is_empty() {
        let (labels, origin) =
            (flags.service_label.into_iter().collect(), Origin::Flag("--service-label"));
        config.services.push(ServiceRule { labels, origin, ..Default::default() });
    }
    if !flags.service_annotation.is_empty() {
        let annotations = flags.service_annotation.into_iter().collect();
        let origin = Origin::Flag("--service-annotation");
        config.services.push(ServiceRule { annotations, origin, ..Default::default() });
    }
    if let class @ Some(_) = flags.storage_class {
        config.storage.push(StorageRule {
            class,
            origin: Origin::Flag("--storage-class"),
            ..Default::default()
        });
    }
    if !flags.lift_env.is_empty() {
        config.env.push(EnvRule {
            lift: flags.lift_env,
            origin: Origin::Flag("--lift-env"),
            ..Default::default()
        });
    }
    config.rule_count() > before
}
