//! Which documents a rule could touch or look at. The rest need not be parsed.
//!
//! This may say yes too often, and must never say no by mistake.

use crate::config::{Config, Rule};
use crate::manifest::Kind;
use crate::operators::Operators;
use crate::yaml::may_hold;

pub fn could_concern(config: &Config, operators: &Operators, kind: Kind, text: &str) -> bool {
    let selects = |rule: &dyn Rule| rule.scope().may_cover(kind);
    let row = operators.row(kind);
    let has_pods = kind.pod_template().is_some();
    let has_claims = || match kind {
        Kind::PVC | Kind::STATEFUL_SET | Kind::STORAGE_CLASS => true,
        _ if kind.is_custom() => {
            row.is_some_and(|row| !row.claims.is_empty())
                || (may_hold(text, "requests") && may_hold(text, "storage"))
        }
        _ => has_pods && may_hold(text, "ephemeral"),
    };
    kind == Kind::NAMESPACE
        || config.patches.iter().any(|rule| selects(rule))
        || config.keep.iter().any(|rule| selects(rule))
        || (!config.namespaces.is_empty() && row.is_some_and(|row| row.namespace.is_some()))
        || (!config.services.is_empty()
            && (kind == Kind::SERVICE || row.is_some_and(|row| !row.services.is_empty())))
        || (!config.env.is_empty()
            && (has_pods
                || kind == Kind::SECRET
                || row.is_some_and(|row| !row.pods.is_empty() || row.env_file.is_some())))
        || (!config.storage.is_empty() && has_claims())
}
