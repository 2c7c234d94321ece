//! Flags, config and environment, joined and checked before any work starts.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::args::{FilterArgs, RuleArgs};
use crate::config::{self, Config, EnvRule, NamespaceRule, ServiceRule, StorageRule};
use crate::hosts::path_from_env;
use crate::input::Folder;
use crate::operators::Operators;
use crate::outcome::Origin;
use crate::rules::env::ChecksumKey;

pub struct Settings {
    /// The config, with the flags folded in.
    pub config: Config,
    pub operators: Operators,
    pub checksum_key: Option<ChecksumKey>,
    pub allow_unmatched: bool,
    pub allow_empty: bool,
    pub strict: bool,
    pub verbose: bool,
}

impl Settings {
    pub fn new(args: FilterArgs, config: Option<Config>) -> Result<Self> {
        let has_config = config.is_some();
        let mut config = config.unwrap_or_default();
        let allow_unmatched = args.rules.allow_unmatched;
        let has_rule_flags = add_flag_rules(&mut config, args.rules);
        ensure!(
            has_config || has_rule_flags,
            "there is no config ({} is not here), no rule flag and no live state, so nothing would \
             be done; `unclobber init` prints a starter config",
            config::FILE_NAME
        );
        if let Some(rule) = config.namespaces.iter().find(|rule| rule.create && rule.from.is_none())
        {
            bail!(
                "{}: `create` could wipe the keys of an existing Namespace; give live state, or \
                 your own manifest in `from`",
                rule.origin
            );
        }
        config.namespace = args.namespace.or(config.namespace);
        Ok(Self {
            operators: Operators::new(std::mem::take(&mut config.operators)),
            checksum_key: ChecksumKey::for_rules(
                &config.env,
                env::var_os("UNCLOBBER_CHECKSUM_KEY"),
            )?,
            config,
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
            (flag, _) => flag.or_else(|| path_from_env("UNCLOBBER_CONFIG")).or_else(default),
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
