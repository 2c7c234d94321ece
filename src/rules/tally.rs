//! Which rules have found a place to govern, and what there was for the others.

use std::collections::HashSet;

use anyhow::{Context, Result};
use indexmap::IndexSet;
use itertools::Itertools;

use crate::config::Rule;
use crate::manifest::Object;
use crate::outcome::{Finding, Id, Origin};
use crate::suggest;

const MOST_LISTED: usize = 5;

#[derive(Default)]
pub struct Tally {
    matched: HashSet<Origin>,
    seen: IndexSet<String>,
}

impl Tally {
    pub fn matched(&mut self, rule: &impl Rule) {
        self.matched.insert(rule.origin());
    }

    /// Notes a place that some rule of this section could govern.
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
        let mut finding = Finding::error(Id::UnmatchedRule, message);

        let selected_name = || Some(scope.select?.name.as_ref()?.to_string());
        let wanted = wanted.or_else(selected_name).unwrap_or_default();
        let nearest =
            suggest::nearest(wanted.trim_matches('*'), self.seen.iter().map(String::as_str));
        if !nearest.is_empty() {
            let rest = nearest.len().saturating_sub(MOST_LISTED);
            let more = if rest > 0 { format!(" and {rest} more") } else { String::new() };
            let listed = nearest.iter().take(MOST_LISTED).join(", ");
            finding = finding.advise(format!("the input has: {listed}{more}"));
        }
        Some(finding.advise(match rule.origin() {
            Origin::Flag(_) => "if that is expected, pass --allow-unmatched",
            _ => "if that is expected, add `optional: true` to the rule or pass --allow-unmatched",
        }))
    }
}

/// The rules whose `select` and `exclude` take in `object`.
pub fn covering<'a, R: Rule>(
    rules: impl IntoIterator<Item = &'a R>,
    object: &Object,
) -> Result<Vec<&'a R>> {
    let covered = |rule: &'a R| {
        let covers = rule.scope().covers(object).with_context(|| rule.origin().to_string());
        covers.map(|covers| covers.then_some(rule)).transpose()
    };
    rules.into_iter().filter_map(covered).collect()
}
