//! The `namespaces` rule.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Value, json};

use super::fold::Fold;
use super::tally::{Tally, covering};
use super::{Sweep, View};
use crate::config::{Keys, NamespaceRule, Rule};
use crate::manifest::{Glob, Identity, Kind, Object, keys};
use crate::outcome::{Action, Id, Origin, Outcome};
use crate::places::{KeyKind, Maps, namespace_maps};

const NOT_IN_THE_RENDER: &str = "a Namespace that Helm's --create-namespace or Argo CD's \
    CreateNamespace makes is never in the render; set its keys with `kubectl label namespace`, or \
    let a rule with `name` and `create: true` add a Namespace that does not exist yet";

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
            outcome.changes.push(Action::Drop(copy.id).because(
                Id::MergedNamespace,
                Origin::BuiltIn,
                reason,
            ));
        }
        let merge = Action::patch(first, json_patch::diff(first.value(), &merged).0);
        let reason = "takes in the keys of later documents for the same Namespace";
        outcome.changes.push(merge.because(Id::MergedNamespace, Origin::BuiltIn, reason));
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
pub fn create_missing(rules: &[NamespaceRule], view: View) -> Outcome {
    let existing = view.objects.of_kind(Kind::NAMESPACE);
    let mut present: HashSet<&str> = existing.map(|namespace| &*namespace.identity.name).collect();
    let mut outcome = Outcome::default();
    for rule in rules {
        for name in rule.creates().into_iter().filter(|name| present.insert(name)) {
            let annotations = json!({
                keys::HELM_RESOURCE_POLICY: "keep",
                keys::ARGO_SYNC_OPTIONS: "Prune=false,Delete=false",
            });
            let value = json!({
                "apiVersion": "v1",
                "kind": "Namespace",
                "metadata": {"name": name, "annotations": annotations},
            });
            let insert = Action::Insert { value, before: None };
            outcome.changes.push(insert.because(
                Id::CreatedNamespace,
                rule.origin,
                "is missing from the input",
            ));
        }
    }
    outcome
}

pub struct Section<'a> {
    rules: &'a [NamespaceRule],
    tally: Tally,
    /// Worked out first, from the Namespaces as they are before the rules.
    for_operators: Outcome,
}

impl<'a> Section<'a> {
    pub fn new(rules: &'a [NamespaceRule], view: View) -> Result<Self> {
        let mut tally = Tally::default();
        let for_operators = fold_into_operators(rules, view, &mut tally)?;
        Ok(Self { rules, tally, for_operators })
    }
}

impl Sweep for Section<'_> {
    fn visit(&mut self, object: &Object, _: View) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        if object.is(Kind::NAMESPACE) {
            let name = &object.identity.name;
            let mut fold = Fold::default();
            for rule in covering(self.rules.iter().filter(|rule| rule.is_for(name)), object)? {
                self.tally.matched(rule);
                add_rule(&mut fold, rule, name);
            }
            record(&mut outcome, object, &fold, &Maps::of(object), "");
        }
        Ok(outcome)
    }

    fn finish(self) -> Outcome {
        let Self { rules, tally, for_operators: mut outcome } = self;
        for rule in rules {
            let unmatched =
                tally.unmatched(rule, "Namespace", rule.name.as_ref().map(ToString::to_string));
            outcome.findings.extend(unmatched.map(|finding| finding.advise(NOT_IN_THE_RENDER)));
        }
        outcome
    }
}

fn fold_into_operators(rules: &[NamespaceRule], view: View, tally: &mut Tally) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut documents = HashMap::new();
    for namespace in view.objects.of_kind(Kind::NAMESPACE) {
        documents.insert(namespace.identity.name.as_str(), namespace);
        tally.saw(&namespace.identity.name);
    }
    for resource in view.objects.iter() {
        let Some(maps) = namespace_maps(resource, view.operators) else { continue };
        let name = resource.identity.namespace.as_deref();
        let document = name.and_then(|name| documents.get(name).copied());
        name.inspect(|name| tally.saw(*name));
        let rules = reaching_operator(rules, resource, document)?;
        let Some(last) = rules.last().filter(|_| !turn_off_operators(&rules)) else { continue };
        let mut fold = Fold::default();
        document.inspect(|document| {
            add_document(&mut fold, last.origin, document, &maps, operators_own(resource, view))
        });
        for rule in rules {
            tally.matched(rule);
            add_rule(&mut fold, rule, name.unwrap_or_default());
        }
        record(&mut outcome, resource, &fold, &maps, ", since its operator rewrites the Namespace");
    }
    Ok(outcome)
}

/// Whether `intoOperators: false` holds for the Namespace of `resource`.
pub fn is_kept_from_operator(
    rules: &[NamespaceRule],
    resource: &Object,
    document: Option<&Object>,
) -> Result<bool> {
    Ok(turn_off_operators(&reaching_operator(rules, resource, document)?))
}

/// The last rule that says so decides.
fn turn_off_operators(rules: &[&NamespaceRule]) -> bool {
    rules.iter().rev().find_map(|rule| rule.into_operators) == Some(false)
}

/// The rules for the Namespace of `resource`.
fn reaching_operator<'a>(
    rules: &'a [NamespaceRule],
    resource: &Object,
    document: Option<&Object>,
) -> Result<Vec<&'a NamespaceRule>> {
    let name = resource.identity.namespace.as_deref();
    let namespace = Identity::new(Kind::NAMESPACE, None, name.unwrap_or_default());
    let labels = document.map_or(&Value::Null, |document| &document.value()["metadata"]["labels"]);
    let faces =
        [(&namespace, labels), (&resource.identity, &resource.value()["metadata"]["labels"])];
    let mut reaching = Vec::new();
    for rule in rules {
        let is_for_it = match name {
            Some(name) => rule.is_for(name),
            None if rule.is_for("") => true,
            None if rule.into_operators == Some(false) => false,
            None => bail!(
                "{}: {} names no namespace, so it is unknown whether its operator rewrites this \
                 Namespace; pass -n NAMESPACE, or set `namespace:` in the config",
                rule.origin,
                resource.identity
            ),
        };
        if is_for_it && rule.scope().covers_any(&faces).with_context(|| rule.origin.to_string())? {
            reaching.push(rule);
        }
    }
    Ok(reaching)
}

fn add_rule<'a>(fold: &mut Fold<'a>, rule: &'a NamespaceRule, name: &str) {
    if let Some(own) = rule.own_manifest(name) {
        fold.add(
            rule.origin,
            Keys { labels: &own.labels, annotations: &own.annotations, remove: &[] },
        );
    }
    fold.add(rule.origin, rule.keys());
}

/// The operator would wipe the document's keys too. What the resource already says stays.
fn add_document<'a>(
    fold: &mut Fold<'a>,
    origin: Origin,
    document: &'a Object,
    maps: &Maps,
    own: &[Glob],
) {
    // A copy of the operator's version label, which a guard carried, would pin that version.
    let is_carried = |key| {
        document.annotation(keys::RENDERED_KEYS).is_some()
            && own.iter().any(|glob| glob.matches(key))
    };
    for kind in KeyKind::BOTH {
        for (key, field) in kind.of(&document.root()).entries() {
            let is_news = !keys::is_bookkeeping(key)
                && !is_carried(key)
                && !maps.get(kind).is_some_and(|map| map.has(key));
            if let Some(value) = field.str().filter(|_| is_news) {
                fold.set(origin, kind, key, value);
            }
        }
    }
}

fn operators_own<'a>(resource: &Object, view: View<'a>) -> &'a [Glob] {
    view.operators
        .row(resource.identity.kind())
        .and_then(|row| row.namespace.as_ref())
        .map_or(&[], |row| &row.own)
}

fn record(outcome: &mut Outcome, object: &Object, fold: &Fold, maps: &Maps, why: &str) {
    outcome.changes.extend(fold.edits(maps).into_iter().map(|edit| {
        Action::patch(object, edit.operations).because(
            Id::NamespaceKeys,
            edit.origin,
            edit.summary + why,
        )
    }));
}
