//! The part of a diff for one release or one app.

use std::collections::HashSet;

use itertools::Itertools;

use crate::changeset::{Action, Diff, ObjectDiff};
use crate::findings::{Finding, Position, Severity};

/// One release, or one app.
pub struct Section {
    pub title: String,
    pub diff: Diff,
    /// Where each object of the diff stands in the input.
    pub positions: Vec<Position>,
    pub findings: Vec<Finding>,
}

impl Section {
    /// The most dangerous first.
    pub(super) fn objects(&self) -> Vec<(&ObjectDiff, &Position)> {
        let errors = self.findings.iter().filter(|finding| finding.severity == Severity::Error);
        let refused: HashSet<_> = errors.flat_map(|finding| &finding.object).collect();
        let calmness = |object: &ObjectDiff| {
            let dangers = [
                object.deletes_data,
                refused.contains(&object.identity),
                object.restarts_pods() == Some(true),
                object.cause.is_some(),
                object.action == Action::Update && object.is_certain(),
                object.is_certain(),
            ];
            dangers.iter().position(|holds| *holds).unwrap_or(dangers.len())
        };
        self.diff
            .objects
            .iter()
            .zip(&self.positions)
            .sorted_by_cached_key(|(object, _)| calmness(object))
            .collect()
    }

    pub(super) fn has_news(&self) -> bool {
        self.title.is_empty() || !self.diff.objects.is_empty() || !self.findings.is_empty()
    }
}
