//! What differs from the config's rules. A rule cannot change these things, or has not yet.

use std::collections::HashSet;

use anyhow::Result;
use itertools::Itertools;

use super::inventory::{AuditScope, Inventory};
use super::risk::Risk;
use crate::catalog::{Claim, Class, Maps, lasting_claims, pods};
use crate::config::{Rule, StorageRule};
use crate::findings::{Finding, Id, Origin};
use crate::guards::USER_KINDS;
use crate::manifest::{Kind, Object, keys};
use crate::masking::is_secret;
use crate::rules::key_changes::KeyChanges;
use crate::rules::namespaces::add_rule;

pub struct Policy<'a> {
    scope: &'a AuditScope<'a>,
    inventory: &'a Inventory,
    with_releases: HashSet<&'a str>,
}

impl<'a> Policy<'a> {
    pub fn new(scope: &'a AuditScope, inventory: &'a Inventory) -> Self {
        let with_releases =
            inventory.releases.iter().flat_map(|it| it.identity.namespace.as_deref());
        Self { scope, inventory, with_releases: with_releases.collect() }
    }

    pub fn unapplied(&self) -> Result<Vec<Risk>> {
        let mut risks = Vec::new();
        for namespace in self.of_kind(Kind::NAMESPACE) {
            let found = self.of_namespace(&namespace)?.map(Risk::new);
            risks.extend(found.map(|it| Risk { namespace: namespace.identity.name.clone(), ..it }));
        }
        let mut findings = Vec::new();
        for service in self.of_kind(Kind::SERVICE) {
            findings.extend(self.of_service(&service)?);
        }
        findings.extend(self.of_claims()?);
        if !self.scope.config.env.is_empty() {
            for workload in USER_KINDS.into_iter().flat_map(|it| self.of_kind(it)) {
                findings.extend(self.of_env(&workload)?);
            }
        }
        Ok(risks.into_iter().chain(findings.into_iter().map(Risk::new)).collect())
    }

    /// Kubernetes' own namespaces count only if they are asked for, or have a release.
    fn of_kind(&self, kind: Kind<'static>) -> impl Iterator<Item = Object> {
        self.inventory.of_kind(kind).filter(|object| {
            let name = object.identity.namespace.as_deref().unwrap_or(&object.identity.name);
            let is_built_in = name == "default" || name.starts_with("kube-");
            match self.scope.namespace {
                Some(only) => name == only,
                None => !is_built_in || self.with_releases.contains(name),
            }
        })
    }

    fn of_namespace(&self, namespace: &Object) -> Result<Option<Finding>> {
        let name = &namespace.identity.name;
        let inside = self.inventory.releases.iter().map(|release| &release.identity);
        let inside = inside.filter(|it| it.namespace.as_ref() == Some(name));
        let releases = inside.map(|it| Some(&*it.name)).chain([None]).collect_vec();
        let mut changes = KeyChanges::default();
        for rule in self.scope.config.namespaces.iter().filter(|rule| rule.is_for(name)) {
            let covers = releases.iter().map(|release| rule.scope().covers_in(namespace, *release));
            if covers.process_results(|mut all| all.any(|covers| covers))? {
                add_rule(&mut changes, rule, name);
            }
        }
        Ok(self.of_keys(namespace, &changes))
    }

    fn of_service(&self, service: &Object) -> Result<Option<Finding>> {
        let rules =
            self.scope.config.services.iter().filter(|it| it.is_for(&service.identity.name));
        let mut changes = KeyChanges::default();
        covering(rules, service)?
            .into_iter()
            .for_each(|rule| changes.add(rule.origin, rule.keys()));
        Ok(self.of_keys(service, &changes))
    }

    fn of_keys(&self, object: &Object, changes: &KeyChanges) -> Option<Finding> {
        let maps = Maps::of(object);
        let origin = changes.edits(&maps).first()?.origin;
        let finding = Finding::warning(Id::UnappliedRule, changes.unmet(&maps));
        Some(
            finding
                .about(&object.identity)
                .by(origin)
                .advise(changes.cure(&maps, &object.identity)),
        )
    }

    /// A rule selects a PVC that comes from a template by its StatefulSet.
    fn of_claims(&self) -> Result<Vec<Finding>> {
        let (mut findings, catalog) = (Vec::new(), self.scope.catalog);
        let owners = self.of_kind(Kind::STATEFUL_SET).collect_vec();
        let templates = owners.iter().flat_map(|owner| {
            lasting_claims(owner, catalog).into_iter().map(move |claim| (owner, claim))
        });
        let templates = templates.into_group_map_by(|(owner, claim)| {
            (&owner.identity.namespace, format!("{}-{}-", claim.name, owner.identity.name))
        });
        for pvc in &self.of_kind(Kind::PVC).collect_vec() {
            let own = Claim::of_pvc(pvc);
            let prefix = pvc.identity.name.trim_end_matches(|it: char| it.is_ascii_digit());
            let template = templates.get(&(&pvc.identity.namespace, prefix.into()));
            let (owner, claim) = template.map_or((pvc, &own), |all| (all[0].0, &all[0].1));
            let decides = |rule: &&StorageRule| {
                rule.class.is_some() && !rule.only_unset && rule.is_for_claim(&claim.name)
            };
            let rule = covering(self.scope.config.storage.iter().filter(decides), owner)?.pop();
            let Some((class, origin)) = rule.and_then(|it| Some((it.class.as_deref()?, it.origin)))
            else {
                continue;
            };
            let is_static = own.class() == Class::Empty || own.spec.get("selector").has_content();
            if own.class() != Class::Named(class) && !is_static {
                findings.push(of_a_class(pvc, own.class(), class, origin));
            }
        }
        Ok(findings)
    }

    fn of_env(&self, workload: &Object) -> Result<Option<Finding>> {
        // Its controller has the same variables, or an operator decides them.
        if workload.root().at("metadata.ownerReferences").has_content() {
            return Ok(None);
        }
        let (rules, mut found) = (covering(&self.scope.config.env, workload)?, Vec::new());
        for container in pods(workload, self.scope.catalog).iter().flat_map(|pod| &pod.containers) {
            for variable in container.env.items() {
                let [name, value] =
                    ["name", "value"].map(|key| variable.get(key).str().unwrap_or_default());
                let rule =
                    rules.iter().rfind(|it| it.lifts(name) && it.is_for_container(container.name));
                if let Some(rule) = rule
                    && is_secret(name, value)
                {
                    found.push((name, rule.origin));
                }
            }
        }
        let Some(&(_, origin)) = found.first() else { return Ok(None) };
        let names = found.iter().map(|(name, _)| name).unique().join(", ");
        let finding =
            Finding::warning(Id::UnappliedRule, format!("its env has {names} in plain text"));
        let advice =
            "deploy it with the rule, and then change the value: old ReplicaSets still show it";
        Ok(Some(finding.about(&workload.identity).by(origin).advise(advice)))
    }
}

fn of_a_class(pvc: &Object, class: Class, wanted: &str, origin: Origin) -> Finding {
    Finding::note(Id::UnappliedRule, format!("its class is {class}, and the rule asks for {wanted}"))
        .about(&pvc.identity)
        .by(origin)
        .advise("a PVC cannot change its class; the manual's guide \"Change a storage class\" moves the data")
}

fn covering<'r, R: Rule>(
    rules: impl IntoIterator<Item = &'r R>,
    object: &Object,
) -> Result<Vec<&'r R>> {
    let release = object.annotation(keys::HELM_RELEASE_NAME);
    let covered = |rule: &'r R| Ok(rule.scope().covers_in(object, release)?.then_some(rule));
    rules.into_iter().map(covered).flatten_ok().collect()
}
