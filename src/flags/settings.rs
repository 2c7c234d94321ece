//! Flags, config and environment, joined and checked before any work starts.

use std::env;

use anyhow::{Result, ensure};

use super::LiveTarget;
use super::args::{FilterArgs, RuleArgs};
use super::live::allows_from_the_environment;
use crate::catalog::Catalog;
use crate::changeset::{Applier, Method, Tool};
use crate::config::{
    Config, EnvRule, NamespaceRule, ProtectRule, RestartRule, ServiceRule, StorageRule,
};
use crate::engine::{Edits, Settings};
use crate::findings::Origin;
use crate::guards::Output;
use crate::input;
use crate::manifest::CONFIG_FILE;
use crate::rules::checksum::ChecksumKey;
use crate::sources::Location;
use crate::support::wording::Setting;

/// What the user has asked for. It decides which flags make sense.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Deploy,
    /// The output is only looked at, so what needs live state may do without.
    Preview,
    /// A preview of what `unclobber helm` would deploy. That needs no config, so neither does this.
    ClientDryRun,
    Check,
    Diff,
    /// Something else will apply the input as it is.
    Gate,
    Snapshot,
    Export,
}

impl Purpose {
    fn edits(self) -> Edits {
        match self {
            Self::Check => Edits::Described,
            Self::Gate => Edits::Impossible,
            _ => Edits::Made,
        }
    }

    fn output(self) -> Output {
        match self {
            Self::Check => Output::None,
            Self::Preview | Self::ClientDryRun => Output::Previewed,
            _ => Output::Applied,
        }
    }
}

impl FilterArgs {
    pub fn settings(
        self,
        config: Option<Config>,
        purpose: Purpose,
        target: LiveTarget,
    ) -> Result<Settings> {
        let LiveTarget { location: live, applier, release } = target;
        let live = if purpose != Purpose::Export { live } else { None };
        let has_config = config.is_some();
        let mut config = config.unwrap_or_default();
        let allow_unmatched = self.rules.allow_unmatched;
        let has_rule_flags = add_flag_rules(&mut config, self.rules);
        ensure!(
            live.is_none() || applier.is_some(),
            "live state needs {}: kubectl, server-side, replace, helm or helm-server-side",
            Setting::Applier
        );
        match purpose {
            Purpose::Check => ensure!(
                !has_rule_flags,
                "`check` applies no rule; pipe the filter's output into it instead"
            ),
            // The config's own file is the one that is about to be overwritten.
            Purpose::Snapshot => ensure!(
                matches!(live, Some(Location::Cluster(_))) || self.live.live_file.is_some(),
                "a snapshot is taken from a cluster; pass --context NAME"
            ),
            Purpose::Gate => ensure!(
                !has_rule_flags,
                "--app applies no rule, since the controller would not; take the rule flags out"
            ),
            Purpose::Diff | Purpose::ClientDryRun => {}
            Purpose::Export => ensure!(
                self.live.context.is_none() && self.live.live_file.is_none(),
                "`export` reads no live state; remove --context and --live-file"
            ),
            Purpose::Deploy | Purpose::Preview => ensure!(
                has_config || has_rule_flags || live.is_some() || self.second_render.is_some(),
                "there is no config ({CONFIG_FILE} is not here), no rule flag and no live state, so nothing \
                 would be done; `unclobber init` prints a starter config"
            ),
        }
        config.namespace = self.namespace.or(config.namespace);
        config.narrow_to(release.as_deref())?;
        let is_blind =
            live.is_none() && !matches!(purpose, Purpose::Check | Purpose::Gate | Purpose::Export);
        let is_risky = |rule: &&mut NamespaceRule| is_blind && rule.create && rule.from.is_none();
        for rule in config.namespaces.iter_mut().filter(is_risky) {
            ensure!(
                rule.optional,
                "{}: `create` could wipe the keys of an existing Namespace; give live state, or \
                 your own manifest in `from`",
                rule.origin.in_full()
            );
            rule.create = false;
        }
        config.allow.extend(self.live.allow.iter().cloned());
        config.reveal_env.extend(self.reveal_env);
        config.allow.extend(allows_from_the_environment()?);
        let strict = self.strict || config.strict == Some(true);
        let require_checks = self.live.require_checks || config.require_checks == Some(true);
        config.files.extend(config.live.file.iter().cloned().chain(self.live.live_file));
        let checksum_key = match purpose {
            Purpose::Check | Purpose::Gate | Purpose::Snapshot | Purpose::Export => None,
            _ => ChecksumKey::for_rules(&config.env, env::var_os("UNCLOBBER_CHECKSUM_KEY"))?,
        };
        let ask_server = self.live.ask_server.or(config.live.ask_server).unwrap_or_default();
        let max_age = self.live.max_age.or(config.live.max_age);
        let judges_all =
            strict || live.is_some() || self.second_render.is_some() || purpose != Purpose::Deploy;
        Ok(Settings {
            parse_all: self.parse_all || judges_all,
            catalog: Catalog::new(std::mem::take(&mut config.operators))
                .with_databases(std::mem::take(&mut config.databases)),
            config,
            edits: purpose.edits(),
            output: purpose.output(),
            is_for_a_snapshot: purpose == Purpose::Snapshot,
            keeps_records: self.verbose
                || purpose.output() == Output::Previewed
                || purpose == Purpose::Export,
            checksum_key,
            live,
            applier: applier.unwrap_or(Applier::new(Tool::Kubectl, Some(Method::ClientSide))),
            release,
            ask_server,
            max_age,
            chart: None,
            ignored: Vec::new(),
            secret_values: Default::default(),
            neighbours: Default::default(),
            second_render: self
                .second_render
                .map(|path| input::read_paths(&[path], &[]))
                .transpose()?,
            allow_unmatched,
            allow_empty: self.allow_empty,
            strict,
            require_checks,
            allow_flags: self.live.allow,
            verbose: self.verbose,
            expand: self.expand,
        })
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
        let origin = Origin::Flag("--storage-class");
        config.storage.push(StorageRule { class, origin, ..Default::default() });
    }
    if !flags.lift_env.is_empty() {
        let (lift, origin) = (flags.lift_env, Origin::Flag("--lift-env"));
        config.env.push(EnvRule { lift, origin, ..Default::default() });
    }
    if flags.restart_on_change {
        let origin = Origin::Flag("--restart-on-change");
        config.restart.push(RestartRule { origin, ..Default::default() });
    }
    if flags.protect {
        config
            .protect
            .push(ProtectRule { origin: Origin::Flag("--protect"), ..Default::default() });
    }
    config.rule_count() > before
}
