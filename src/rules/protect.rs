//! The `protect` rule.

use anyhow::Result;
use itertools::Itertools;

use super::View;
use super::pass::RulePass;
use crate::catalog::{KeyKind, holds_data};
use crate::changeset::LiveView;
use crate::config::{MatchTracker, ProtectRule, covering};
use crate::findings::{Edit, Finding, Id, Outcome, Severity};
use crate::manifest::{Object, keys, patch};

pub struct ProtectPass<'a> {
    rules: &'a [ProtectRule],
    matches: MatchTracker,
    reports: bool,
    /// Without it, no guard stops the deletion of a hook.
    has_live_state: bool,
}

impl<'a> ProtectPass<'a> {
    pub fn new(rules: &'a [ProtectRule], live: Option<LiveView>) -> Self {
        Self {
            rules,
            matches: MatchTracker::default(),
            reports: true,
            has_live_state: live.is_some(),
        }
    }

    /// One that leaves all findings to a later pass.
    pub fn early(rules: &'a [ProtectRule]) -> Self {
        Self { reports: false, ..Self::new(rules, None) }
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
        if self.reports && is_deleted_as_a_hook(object) {
            let severity = if self.has_live_state { Severity::Warning } else { Severity::Error };
            let finding = Finding::new(
                Id::UnprotectedHook,
                severity,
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

/// With no policy, a hook is deleted before it runs again.
fn is_deleted_as_a_hook(object: &Object) -> bool {
    let policies = [keys::HELM_HOOK_DELETE_POLICY, keys::ARGO_HOOK_DELETE_POLICY];
    let policies =
        policies.iter().filter_map(|key| object.annotation(key)).flat_map(|list| list.split(','));
    let policies = policies.map(str::trim).collect_vec();
    let is_only_on_failure = !policies.is_empty()
        && policies.iter().all(|policy| matches!(*policy, "hook-failed" | "HookFailed"));
    object.is_hook() && !is_only_on_failure
}
