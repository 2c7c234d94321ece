//! Runs the rules, in their order.

use anyhow::{Result, ensure};

use super::run::Run;
use super::settings::{Edits, Settings};
use crate::changeset::LiveState;
use crate::findings::Outcome;
use crate::guards::OF_CLASSES;
use crate::manifest::Identity;
use crate::rules::drop::DropPass;
use crate::rules::{
    RulePass, checksum, env, namespaces, patches, protect, restart, services, storage,
};
use crate::support::wording::Setting;

impl<'a> Run<'a> {
    pub(super) fn apply_rules(&mut self, live: Option<&LiveState>) -> Result<()> {
        self.apply_edits()?;
        self.apply_policies(live)
    }

    pub(super) fn applies_rules(&self) -> bool {
        // With --allow-empty no rule can match, but the guards must see what Helm would delete.
        !self.is_empty() && self.settings.edits != Edits::Impossible
    }

    /// The rules that decide which objects there are, and so what is read from the cluster.
    pub(super) fn apply_edits(&mut self) -> Result<()> {
        let config = &self.settings.config;
        if !self.applies_rules() {
            return Ok(());
        }
        if let Some(rule) = config.drop.last() {
            self.pass(DropPass::new(&config.drop))?;
            ensure!(
                self.settings.allow_empty || !self.is_empty(),
                "{}: `drop` leaves no objects, and empty output would delete a release; narrow its \
                 `select`, or {}",
                rule.origin.in_full(),
                Setting::AllowEmpty.pass()
            );
        }
        for rule in &config.patches {
            self.pass(patches::PatchPass::new(rule))?;
        }
        Ok(())
    }

    /// The rules that may depend on what the cluster holds.
    pub(super) fn apply_policies(&mut self, live: Option<&LiveState>) -> Result<()> {
        let config = &self.settings.config;
        if !self.applies_rules() {
            return Ok(());
        }
        let live = live.map(|state| self.settings.view_of(state));
        self.step(|view| Ok(namespaces::merge_duplicates(view)))?;
        self.step(|view| namespaces::create_missing(&config.namespaces, view, live))?;
        if !config.namespaces.is_empty() {
            self.pass(namespaces::NamespacePass::new(config, self.view(), live)?)?;
        }
        if !config.services.is_empty() {
            self.pass(services::ServicePass::new(&config.services))?;
        }
        if !config.storage.is_empty() {
            let may_change =
                |object: &Identity| OF_CLASSES.iter().any(|id| config.allows(*id, object));
            self.pass(storage::StoragePass::new(&config.storage, live, &may_change))?;
        }
        if !config.env.is_empty() {
            // A lifted Secret takes on its workload's protection, so that must be there.
            self.pass(protect::ProtectPass::early(&config.protect))?;
            self.pass(env::EnvPass::new(&config.env, self.view(), live))?;
        }
        if !config.protect.is_empty() {
            self.pass(protect::ProtectPass::new(&config.protect, live))?;
        }
        Ok(())
    }

    pub(super) fn add_checksums(&mut self, live: Option<&LiveState>) -> Result<()> {
        let Settings { config, checksum_key, .. } = self.settings;
        if (config.env.is_empty() && config.restart.is_empty()) || !self.applies_rules() {
            return Ok(());
        }
        let live = live.map(|state| self.settings.view_of(state));
        self.step(|view| {
            let (mut watches, findings) = restart::watches(&config.restart, view)?;
            watches.extend(env::watches(&config.env, view)?);
            Ok(Outcome { findings, ..checksum::add(watches, checksum_key.as_ref(), live) })
        })
    }

    pub(super) fn pass(&mut self, mut rule: impl RulePass) -> Result<()> {
        let ids: Vec<_> = self.objects.iter().map(|object| object.id).collect();
        for id in ids {
            self.step(|view| rule.visit(&view.objects[id], view))?;
        }
        self.step(|_| Ok(rule.finish()))
    }
}
