//! How much a report groups, and what comes first.

use crate::findings::Finding;

/// Fewer objects with the same change or the same finding are shown one by one.
pub(super) const MIN_GROUP: usize = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Detail {
    #[default]
    Grouped,
    Expanded,
}

impl Detail {
    pub fn expanded_if(expand: bool) -> Self {
        if expand { Self::Expanded } else { Self::Grouped }
    }
}

pub(super) fn worst_first(findings: &[Finding]) -> Vec<Finding> {
    let mut findings = findings.to_vec();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}
