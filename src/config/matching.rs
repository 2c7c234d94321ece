//! Which rules apply to an object, and which have matched nothing.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use indexmap::IndexSet;
use serde_json::Value;

use super::{NamespaceRule, Rule};
use crate::findings::{Finding, Id, Origin};
use crate::manifest::{Identity, Kind, Object};
use crate::support::suggest;
use crate::support::wording::Setting;

const MAX_LISTED: usize = 5;

#[derive(Default)]
pub struct MatchTracker {
    matched: HashSet<Origin>,
    seen: IndexSet<String>,
}

impl MatchTracker {
    pub fn matched(&mut self, rule: &impl Rule) {
        self.matched.insert(rule.origin());
    }

    pub fn has_matched(&self, rule: &impl Rule) -> bool {
        self.matched.contains(&rule.origin())
    }

    /// Notes a place that some rule of this section could apply to.
    pub fn saw(&mut self, place: impl Into<String>) {
        self.seen.insert(place.into());
    }

    /// The refusal for `rule`, if it had to match a `noun` like `wanted` and did not.
    pub fn unmatched(
        &self,
        rule: &impl Rule,
        noun: &str,
        wanted: Option<String>,
    ) -> Option<Finding> {
        if rule.is_optional() || self.matched.contains(&rule.origin()) {
            return None;
        }
        let scope = rule.scope();
        let named = wanted.as_ref().map(|wanted| format!(" `{wanted}`")).unwrap_or_default();
        let is_narrowed = scope.select.is_some() || scope.exclude.is_some();
        let narrowed = if is_narrowed { " that it selects" } else { "" };
        let message =
            format!("{} matches nothing: there is no {noun}{named}{narrowed}", rule.origin());
        let mut finding = Finding::error(Id::UnmatchedRule, message).by(rule.origin());

        let selected_name = || Some(scope.select?.name.as_ref()?.to_string());
        let wanted = wanted.or_else(selected_name).unwrap_or_default();
        let nearest =
            suggest::nearest(wanted.trim_matches('*'), self.seen.iter().map(String::as_str));
        if !nearest.is_empty() {
            let listed = suggest::first_few(&nearest, MAX_LISTED);
            finding = finding.advise(format!("the input has: {listed}"));
        }
        let allow = Setting::AllowUnmatched.pass();
        Some(finding.advise(match rule.origin() {
            Origin::Flag(_) => format!("if that is expected, {allow}"),
            _ => format!("if that is expected, add `optional: true` to the rule or {allow}"),
        }))
    }
}

/// The rules whose `select` and `exclude` take in `object`.
pub fn covering<'a, R: Rule>(
    rules: impl IntoIterator<Item = &'a R>,
    object: &Object,
) -> Result<Vec<&'a R>> {
    let covered = |rule: &'a R| {
        let covers = rule.scope().covers(object).with_context(|| rule.origin().in_full());
        covers.map(|covers| covers.then_some(rule)).transpose()
    };
    rules.into_iter().filter_map(covered).collect()
}

/// Whether `intoOperators: false` holds. The last rule that says so decides.
pub fn is_kept_from_operator(rules: &[&NamespaceRule]) -> bool {
    rules.iter().rev().find_map(|rule| rule.into_operators) == Some(false)
}

/// The rules for the Namespace of `resource`.
pub fn reaching_operator<'a>(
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
                rule.origin.in_full(),
                resource.identity
            ),
        };
        if is_for_it && rule.scope().covers_any(&faces).with_context(|| rule.origin.in_full())? {
            reaching.push(rule);
        }
    }
    Ok(reaching)
}
