//! Which documents a rule could touch or look at. The rest need not be parsed.
//!
//! This may say yes too often, and must never say no by mistake.

use super::env::EXTERNAL_SECRET;
use crate::catalog::Catalog;
use crate::config::{Config, Rule};
use crate::manifest::Kind;
use crate::yaml::may_hold;

pub fn could_concern(config: &Config, catalog: &Catalog, kind: Kind, text: &str) -> bool {
    let selects = |rule: &dyn Rule| rule.scope().may_cover(kind);
    let row = catalog.row(kind);
    let has_pods = row.is_some_and(|row| !row.pods.is_empty());
    let has_claims = || match kind {
        Kind::STORAGE_CLASS | Kind::VOLUME => true,
        _ if row.is_some_and(|row| !row.claims.is_empty()) => true,
        _ if kind.is_custom() => {
            may_hold(text, "storage")
                || ["ize", "apacity", "torage", "TORAGE"].iter().any(|part| text.contains(part))
        }
        _ => has_pods && may_hold(text, "ephemeral"),
    };
    kind == Kind::NAMESPACE
        || config.drop.iter().any(|rule| selects(rule))
        || config.patches.iter().any(|rule| selects(rule))
        || config.protect.iter().any(|rule| selects(rule))
        || config.keep.iter().any(|rule| selects(rule))
        || (!config.namespaces.is_empty() && row.is_some_and(|row| row.namespace.is_some()))
        || (!config.services.is_empty()
            && (kind == Kind::SERVICE || row.is_some_and(|row| !row.services.is_empty())))
        || (!config.env.is_empty()
            && (has_pods
                || kind == Kind::SECRET
                || kind == EXTERNAL_SECRET
                || (kind.is_custom()
                    && ["env", "Env", "ENV"].iter().any(|part| may_hold(text, part)))
                || catalog.env_file(kind).is_some()))
        || (!config.restart.is_empty()
            && (has_pods || matches!(kind, Kind::SECRET | Kind::CONFIG_MAP)))
        || (!config.storage.is_empty() && has_claims())
}
