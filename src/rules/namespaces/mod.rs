//! The `namespaces` rule.

mod outside;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Value, json};

use super::View;
use super::key_changes::{KeyChanges, KeyEdit};
use super::pass::RulePass;
use crate::catalog::{KeyKind, Maps, namespace_maps};
use crate::changeset::LiveView;
use crate::config::{
    Config, MatchTracker, NamespaceRule, is_kept_from_operator, reaching_operator,
};
use crate::findings::{Edit, Id, Origin, Outcome};
use crate::manifest::{Glob, Kind, Object, keys};
pub use outside::{add_rule, queries};
use outside::{bare, keys_for};

const NOT_IN_THE_RENDER: &str = "the render never has a Namespace that Helm's --create-namespace or Argo CD's \
        CreateNamespace creates; with live state, unclobber checks the keys of the release's namespace \
        in the cluster; to add a new Namespace, write a rule with `name` and `create: true`";

/// Makes one document of those for the same Namespace: applied in turn, the last would wipe
/// the others' keys. A hook is applied at another time, so it stays apart.
pub fn merge_duplicates(view: View) -> Outcome {
    let mut copies: IndexMap<_, Vec<&Object>> = IndexMap::new();
    let namespaces = || view.objects.of_kind(Kind::NAMESPACE);
    let repeated: HashSet<_> =
        namespaces().map(|namespace| &namespace.identity).duplicates().collect();
    for namespace in namespaces().filter(|namespace| repeated.contains(&namespace.identity)) {
        let hooks = keys::HOOKS.map(|key| namespace.annotation(key));
        copies.entry((&namespace.identity, hooks)).or_default().push(namespace);
    }
    let mut outcome = Outcome::default();
    for (first, later) in copies.values().filter_map(|copies| copies.split_first()) {
        let mut merged = first.value().clone();
        for copy in later {
            overlay(&mut merged, copy.value());
            let reason = "is merged into an earlier document for the same Namespace";
            outcome.add(Id::MergedNamespace, Origin::BuiltIn, reason, Edit::Drop(copy.id));
        }
        let merge = Edit::patch(first, json_patch::diff(first.value(), &merged).0);
        let reason = "takes in the keys of later documents for the same Namespace";
        outcome.add(Id::MergedNamespace, Origin::BuiltIn, reason, merge);
    }
    outcome
}

fn overlay(base: &mut Value, later: &Value) {
    match (base, later) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(later)) => {
            for (key, value) in
                later.iter().filter(|(key, value)| !keys::tracks_document(key) && !value.is_null())
            {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, Value::Object(_)) => {
            *base = json!({});
            overlay(base, later);
        }
        (base, _) => base.clone_from(later),
    }
}

/// Adds the missing Namespaces, marked so that neither Helm nor Argo CD ever deletes them.
/// Helm cannot take in one that exists outside the release, so that one is only checked.
pub fn create_missing(
    rules: &[NamespaceRule],
    view: View,
    live: Option<LiveView>,
) -> Result<Outcome> {
    let existing = view.objects.of_kind(Kind::NAMESPACE);
    let mut present: HashSet<&str> = existing.map(|namespace| &*namespace.identity.name).collect();
    let mut outcome = Outcome::default();
    for rule in rules {
        for name in rule.creates().into_iter().filter(|name| present.insert(name)) {
            let annotations = json!({
                keys::HELM_RESOURCE_POLICY: "keep",
                keys::ARGO_SYNC_OPTIONS: "Prune=false,Delete=false",
            });
            let namespace = bare(name, annotations)?;
            if !live.is_some_and(|live| live.is_outside_the_release(&namespace)) {
                let insert = Edit::Insert { value: namespace.value().clone(), before: None };
                outcome.add(Id::CreatedNamespace, rule.origin, "is missing from the input", insert);
            }
        }
    }
    Ok(outcome)
}

pub struct NamespacePass<'a> {
    rules: &'a [NamespaceRule],
    matches: MatchTracker,
    /// Worked out first, from the Namespaces as they are before the rules.
    for_others: Outcome,
}

impl<'a> NamespacePass<'a> {
    pub fn new(config: &'a Config, view: View, live: Option<LiveView>) -> Result<Self> {
        let (rules, mut matches) = (&config.namespaces, MatchTracker::default());
        let mut for_others = set_in_operators(rules, view, &mut matches)?;
        for namespace in view.objects.of_kind(Kind::NAMESPACE) {
            keys_for(rules, namespace)?.0.into_iter().for_each(|rule| matches.matched(rule));
        }
        if let Some(live) = live {
            for_others.findings.extend(outside::check(config, view.objects, live, &mut matches)?);
        }
        Ok(Self { rules, matches, for_others })
    }
}

impl RulePass for NamespacePass<'_> {
    fn visit(&mut self, object: &Object, _: View) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        if object.is(Kind::NAMESPACE) {
            let (_, changes) = keys_for(self.rules, object)?;
            record(&mut outcome, object, &changes, &Maps::of(object), "");
        }
        Ok(outcome)
    }

    fn finish(self) -> Outcome {
        let Self { rules, matches, for_others: mut outcome } = self;
        for rule in rules {
            let unmatched =
                matches.unmatched(rule, "Namespace", rule.name.as_ref().map(ToString::to_string));
            outcome.findings.extend(unmatched.map(|finding| finding.advise(NOT_IN_THE_RENDER)));
        }
        outcome
    }
}

fn set_in_operators(
    rules: &[NamespaceRule],
    view: View,
    matches: &mut MatchTracker,
) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut documents = HashMap::new();
    for namespace in view.objects.of_kind(Kind::NAMESPACE) {
        documents.insert(namespace.identity.name.as_str(), namespace);
        matches.saw(&namespace.identity.name);
    }
    for resource in view.objects.iter() {
        let Some(maps) = namespace_maps(resource, view.catalog) else { continue };
        let name = resource.identity.namespace.as_deref();
        let document = name.and_then(|name| documents.get(name).copied());
        name.inspect(|name| matches.saw(*name));
        let rules = reaching_operator(rules, resource, document)?;
        if is_kept_from_operator(&rules) {
            continue;
        }
        let Some(last) = rules.last() else { continue };
        let mut changes = KeyChanges::default();
        let row = view.catalog.row(resource.identity.kind()).and_then(|row| row.namespace.as_ref());
        if let Some((document, row)) = document.zip(row) {
            add_document(&mut changes, last.origin, document, &maps, &row.own);
        }
        for rule in rules {
            matches.matched(rule);
            add_rule(&mut changes, rule, name.unwrap_or_default());
        }
        record(
            &mut outcome,
            resource,
            &changes,
            &maps,
            ", since its operator rewrites the Namespace",
        );
    }
    Ok(outcome)
}

/// The operator would wipe the document's keys too. What the resource already says stays.
fn add_document<'a>(
    changes: &mut KeyChanges<'a>,
    origin: Origin,
    document: &'a Object,
    maps: &Maps,
    own: &[Glob],
) {
    // A copy of the operator's version label, which a guard made, would pin that version.
    let is_copy = |key| {
        document.annotation(keys::RENDERED_KEYS).is_some()
            && own.iter().any(|glob| glob.matches(key))
    };
    for kind in KeyKind::BOTH {
        for (key, field) in kind.of(&document.root()).entries() {
            let is_news = !keys::is_bookkeeping(key)
                && !is_copy(key)
                && !maps.get(kind).is_some_and(|map| map.has(key));
            if let Some(value) = field.str()
                && is_news
            {
                changes.set(origin, kind, key, value);
            }
        }
    }
}

fn record(outcome: &mut Outcome, object: &Object, changes: &KeyChanges, maps: &Maps, why: &str) {
    for KeyEdit { origin, operations, summary } in changes.edits(maps) {
        outcome.add(Id::NamespaceKeys, origin, summary + why, Edit::patch(object, operations));
    }
}
