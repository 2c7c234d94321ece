//! What a guard returns.

use json_patch::PatchOperation;

use crate::changeset::{Known, Unknown};
use crate::findings::{Finding, Severity};
use crate::manifest::{Identity, ObjectId};

pub type Judgement = Result<Vec<Hazard>, Blocked>;

/// Why a guard cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Blocked {
    #[error(transparent)]
    Unknown(Unknown),
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

pub enum Hazard {
    /// An error is a refusal; a warning is only said.
    Unfixable(Finding),
    /// `check` reports `harm` as it is. The filter fixes it, and reports it at `severity`.
    Fixable { harm: Finding, fix: Vec<PatchOperation>, how: String, severity: Severity },
    /// A part that could not be judged, where the guard went on with the rest.
    Unknown(Unknown, Option<Identity>),
    /// Values that no report may show, wherever they stand.
    Secrets(Vec<String>),
    /// No harm, but a record to keep for the next run.
    Upkeep { object: ObjectId, operation: PatchOperation, why: &'static str },
}

impl Hazard {
    /// What a guard has found out about one object, if anything.
    pub fn of(found: Known<Option<Finding>>, about: &Identity) -> Option<Self> {
        found.map_or_else(
            |why| Some(Self::Unknown(why, Some(about.clone()))),
            |finding| finding.map(Self::from),
        )
    }

    pub fn harm(&self) -> Option<&Finding> {
        match self {
            Self::Unfixable(harm) | Self::Fixable { harm, .. } => Some(harm),
            Self::Unknown(..) | Self::Secrets(_) | Self::Upkeep { .. } => None,
        }
    }

    /// A fix that is only noted.
    pub fn fixable(
        harm: Finding,
        how: &str,
        fix: impl IntoIterator<Item = PatchOperation>,
    ) -> Self {
        let (fix, how) = (fix.into_iter().collect(), how.into());
        Self::Fixable { harm, fix, how, severity: Severity::Note }
    }
}

impl From<Unknown> for Blocked {
    fn from(unknown: Unknown) -> Self {
        Self::Unknown(unknown)
    }
}

impl From<Finding> for Hazard {
    fn from(finding: Finding) -> Self {
        Self::Unfixable(finding)
    }
}
