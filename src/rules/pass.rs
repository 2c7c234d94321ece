//! What each rule implements.

use anyhow::Result;

use crate::catalog::View;
use crate::changeset::{DoWithout, LiveView};
use crate::findings::Outcome;
use crate::manifest::Object;

/// A rule that takes the objects in turn. Each sees the changes made for those before it.
pub trait RulePass: Sized {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome>;

    /// What can only be said after the last object.
    fn finish(self) -> Outcome {
        Outcome::default()
    }
}

/// Whether live state shows that the cluster has `object`.
pub(super) fn exists(object: &Object, live: Option<LiveView>) -> bool {
    let version =
        live.and_then(|live| live.state.version_of(object).if_known("it then counts as new"));
    version.flatten().is_some()
}
