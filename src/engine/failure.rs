//! The errors that end a run, and the status of each.

use itertools::Itertools;

use crate::findings::{Finding, Id};
use crate::generated::Mismatch;
use crate::sources::Unreadable;
use crate::support::status::Status;

/// A check that must be made could not be made.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unchecked(pub String);

impl Unchecked {
    /// Fails if any of `findings` says that a check could not be made.
    pub fn among(findings: &[Finding]) -> Result<(), Self> {
        let line = |note: &Finding| {
            let object =
                note.object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
            let advice = note.advice.iter().map(|advice| format!("\n    help: {advice}")).join("");
            format!("\n  {}: {object}{}{advice}", note.id, note.message)
        };
        let lines: String =
            findings.iter().filter(|finding| finding.id == Id::NotChecked).map(line).collect();
        if lines.is_empty() {
            Ok(())
        } else {
            Err(Self(format!("all checks are required, and these could not be made:{lines}")))
        }
    }
}

pub fn status_of(error: &anyhow::Error) -> Status {
    if error.is::<Unchecked>() || error.is::<Unreadable>() || error.is::<Mismatch>() {
        Status::Unchecked
    } else {
        Status::BadInput
    }
}
