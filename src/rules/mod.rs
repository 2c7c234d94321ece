//! One file a rule. A rule looks at objects and returns changes and findings; it does no I/O.

pub mod drop;
pub mod env;
pub mod helm_filename;
pub mod interest;
mod key_changes;
pub mod namespaces;
pub mod patches;
pub mod protect;
pub mod services;
pub mod storage;

use anyhow::Result;

use crate::catalog::View;
use crate::changeset::{DoWithout, LiveState};
use crate::manifest::{Object, Outcome};

/// A rule that takes the objects in turn. Each sees the changes made for those before it.
pub trait RulePass: Sized {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome>;

    /// What can only be said after the last object.
    fn finish(self) -> Outcome {
        Outcome::default()
    }
}

/// Whether live state shows that the cluster has `object`.
fn exists(object: &Object, live: Option<&LiveState>) -> bool {
    let version = live.and_then(|live| live.version_of(object).if_known("it then counts as new"));
    version.flatten().is_some()
}
