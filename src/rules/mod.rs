//! One file a rule. A rule looks at objects and returns changes and findings; it does no I/O.

mod by_name;
pub mod checksum;
pub mod drop;
pub mod env;
pub mod helm_filename;
pub mod interest;
pub mod key_changes;
mod literal;
pub mod namespaces;
mod pass;
pub mod patches;
pub mod protect;
pub mod restart;
pub mod services;
pub mod storage;

use crate::catalog::View;
use crate::changeset::{LiveView, Query};
use crate::config::Config;
pub use literal::is_placeholder;
pub use pass::RulePass;

/// What the rules read beside the rendered objects. Each answer may lead to more queries.
pub fn queries(config: &Config, view: View, live: LiveView) -> Vec<Query> {
    let mut queries = Vec::new();
    if !config.storage.is_empty() {
        queries.extend(storage::queries(view, live));
    }
    queries.extend(namespaces::queries(config));
    queries
}
