//! The `protect` rule.

use anyhow::Result;
use itertools::Itertools;

use super::{RulePass, View};
use crate::catalog::{KeyKind, holds_data};
use crate::config::{MatchTracker, ProtectRule, covering};
use crate::manifest::{Edit, Finding, Id, Object, Outcome, keys, patch};

pub struct ProtectPass<'a> {
    rules: &'a [ProtectRule],
    matches: MatchTracker,
    reports: bool,
}

impl<'a> ProtectPass<'a> {
    pub fn new(rules: &'a [ProtectRule]) -> Self {
        Self { rules, matches: MatchTracker::default(), reports: true }
    }

    /// One that leaves all findings to a later pass.
    pub fn early(rules: &'a [ProtectRule]) -> Self {
        Self { reports: false, ..Self::new(rules) }
    }
}

impl RulePass for ProtectPass<'_> {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome> {
        let takes = |rule: &&ProtectRule| rule.select.is_some() || holds_data(object, view.catalog);
        let rules = covering(self.rules.iter().filter(takes), object)?;
        rules.iter().for_each(|&rule| self.matches.matched(rule));
        let Some(rule) = rules.last() else { return Ok(Outcome::default()) };

        let is_other = |option: &&str| {
            !option.is_empty() && !option.starts_with("Prune=") && !option.starts_with("Delete=")
        };
        let ours = ["Prune=false", "Delete=false"];
        let options = match object.annotation(keys::ARGO_SYNC_OPTIONS) {
            Some(options) if ours.iter().all(|it| object.sync_options().contains(it)) => {
                options.into()
            }
            _ => object.sync_options().filter(is_other).chain(ours).join(","),
        };
        let annotations = KeyKind::Annotation.of(&object.root());
        let marks = [
            (keys::HELM_RESOURCE_POLICY, "keep"),
            (keys::ARGO_SYNC_OPTIONS, &options),
            (keys::FLUX_PRUNE, "disabled"),
        ];
        let edit =
            Edit::patch(object, marks.map(|(key, value)| patch::set(&annotations.get(key), value)));
        let mut outcome = edit.because(
            Id::Protect,
            rule.origin,
            "tells Helm, Argo CD and Flux never to delete it",
        );
        if self.reports && object.is_hook() {
            let finding = Finding::warning(
                Id::UnprotectedHook,
                "it is a hook, so its delete policy deletes it despite these marks",
            );
            outcome.findings.push(
                finding
                    .on(object)
                    .by(rule.origin)
                    .advise("make it an ordinary object, or `exclude` it"),
            );
        }
        Ok(outcome)
    }

    fn finish(self) -> Outcome {
        let unmatched = |rule: &ProtectRule| {
            self.matches.unmatched(
                rule,
                if rule.select.is_some() { "object" } else { "object that holds data" },
                None,
            )
        };
        self.rules.iter().filter(|_| self.reports).filter_map(unmatched).collect()
    }
}
