//! Namespaces that a rule is for, and that are not part of the release. Nothing that we print can
//! give them their keys, so the rule only checks them.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::catalog::{KeyKind, Maps, no_objects};
use crate::changeset::{DoWithout, Known, LiveView, Query};
use crate::config::{Config, Keys, MatchTracker, NamespaceRule, covering};
use crate::findings::{Advice, Command, Finding, Id, Phase, Severity};
use crate::manifest::{Identity, Kind, Object, Objects};
use crate::rules::key_changes::KeyChanges;

/// The release's own namespace if a rule is for it, and those that a rule would create.
fn names(config: &Config) -> impl Iterator<Item = &str> {
    let own = config.namespace.as_deref();
    let own = own.filter(|name| config.namespaces.iter().any(|rule| rule.is_for(name)));
    own.into_iter().chain(config.namespaces.iter().flat_map(NamespaceRule::creates)).unique()
}

pub fn queries(config: &Config) -> impl Iterator<Item = Query> {
    names(config).map(query)
}

fn query(name: &str) -> Query {
    Query::Objects { identity: Identity::new(Kind::NAMESPACE, None, name), version: "v1".into() }
}

/// Checks the rules that have matched nothing in the render. One that fits counts as matched.
pub fn check(
    config: &Config,
    objects: &Objects,
    live: LiveView,
    matches: &mut MatchTracker,
) -> Result<Vec<Finding>> {
    let rendered = objects.of_kind(Kind::NAMESPACE).map(|it| &*it.identity.name).collect_vec();
    let is_open = |rule: &NamespaceRule| rule.create || !matches.has_matched(rule);
    let open = config.namespaces.iter().filter(|rule| is_open(rule)).collect_vec();
    let mut findings = Vec::new();
    for name in names(config).filter(|name| !rendered.contains(name)) {
        let new = bare(name, serde_json::Value::Null)?;
        let found = with_its_keys(name, live).if_known("the rule then matches nothing");
        let Some(found) = found else { continue };
        let (rules, changes) = keys_for(&config.namespaces, found.unwrap_or(&new))?;
        let rules = rules.into_iter().filter(|rule| open.iter().any(|it| it.origin == rule.origin));
        let rules = rules.collect_vec();
        rules.iter().for_each(|&rule| matches.matched(rule));

        let maps = Maps::of(found.unwrap_or(&new));
        let edits = changes.edits(&maps);
        let unmet = rules.iter().filter(|rule| edits.iter().any(|it| it.origin == rule.origin));
        let Some(rule) = unmet.max_by_key(|rule| !rule.optional) else { continue };
        let severity = if rule.optional { Severity::Warning } else { Severity::Error };
        let state =
            if found.is_some() { "is not part of the release" } else { "does not exist yet" };
        let message =
            format!("it {state}, so no apply will set its keys: {}", changes.unmet(&maps));
        let create = Advice::to_run("create it", [Command::on(&new.identity, "create", [])]);
        let create = found.is_none().then(|| create.curing(Phase::Create, &new.identity));
        let finding = Finding::new(Id::UnappliedRule, severity, message).about(&new.identity);
        findings.push(
            finding.by(rule.origin).advise_all(create).advise(changes.cure(&maps, &new.identity)),
        );
    }
    Ok(findings)
}

fn with_its_keys<'a>(name: &str, live: LiveView<'a>) -> Known<Option<&'a Object>> {
    let maps = |object: &'a Object| KeyKind::BOTH.map(|kind| kind.of(&object.root())).into();
    live.object(query(name))?.map(|namespace| namespace.having(maps)).transpose()
}

pub(super) fn bare(name: &str, annotations: Value) -> Result<Object> {
    let mut objects = no_objects(None);
    let metadata = json!({"name": name, "annotations": annotations});
    let id =
        objects.push(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}))?;
    Ok(objects[id].clone())
}

/// The rules for `namespace`, and what they say together.
pub(super) fn keys_for<'a>(
    rules: &'a [NamespaceRule],
    namespace: &Object,
) -> Result<(Vec<&'a NamespaceRule>, KeyChanges<'a>)> {
    let name = &namespace.identity.name;
    let rules = covering(rules.iter().filter(|rule| rule.is_for(name)), namespace)?;
    let mut changes = KeyChanges::default();
    rules.iter().for_each(|rule| add_rule(&mut changes, rule, name));
    Ok((rules, changes))
}

pub fn add_rule<'a>(changes: &mut KeyChanges<'a>, rule: &'a NamespaceRule, name: &str) {
    if let Some(own) = rule.own_manifest(name) {
        let (labels, annotations) = (&own.labels, &own.annotations);
        changes.add(rule.origin, Keys { labels, annotations, remove: &[] });
    }
    changes.add(rule.origin, rule.keys());
}
