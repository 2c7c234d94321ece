//! One file a rule. A rule looks at objects and returns changes and findings; it does no I/O.

mod by_name;
pub mod checksum;
pub mod drop;
pub mod env;
pub mod helm_filename;
pub mod interest;
pub mod key_changes;
pub mod namespaces;
pub mod patches;
pub mod protect;
pub mod restart;
pub mod services;
pub mod storage;

use anyhow::Result;

use crate::catalog::View;
use crate::changeset::{DoWithout, LiveView, Query};
use crate::config::Config;
use crate::manifest::{Object, Outcome};

/// A rule that takes the objects in turn. Each sees the changes made for those before it.
pub trait RulePass: Sized {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome>;

    /// What can only be said after the last object.
    fn finish(self) -> Outcome {
        Outcome::default()
    }
}

/// What the rules read beside the rendered objects. Each answer may lead to more queries.
pub fn queries(config: &Config, view: View, live: LiveView) -> Vec<Query> {
    let mut queries = Vec::new();
    if !config.storage.is_empty() {
        queries.extend(storage::queries(view, live));
    }
    queries.extend(namespaces::queries(config));
    queries
}

/// Whether live state shows that the cluster has `object`.
fn exists(object: &Object, live: Option<LiveView>) -> bool {
    let version =
        live.and_then(|live| live.state.version_of(object).if_known("it then counts as new"));
    version.flatten().is_some()
}
