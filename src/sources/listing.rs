//! All objects of some namespaces, among which an applier finds what it prunes.

use itertools::Itertools;
use serde_json::Value;

use super::answer::Unreadable;
use crate::catalog::Catalog;
use crate::findings::{Finding, Id};
use crate::manifest::{Field, Kind};
use crate::support::suggest::first_few;

const MAX_LISTED: usize = 5;

/// The guards can refuse to delete these, and any workload or resource with claims.
const GUARDED: [Kind; 7] = [
    Kind::PVC,
    Kind::VOLUME,
    Kind::NAMESPACE,
    Kind::SECRET,
    Kind::CONFIG_MAP,
    Kind::SERVICE,
    Kind::SERVICE_ACCOUNT,
];

pub struct Listing {
    pub objects: Vec<Value>,
    pub(super) gaps: Vec<UnlistedKind>,
}

/// A kind, or a whole API group, that could not be listed.
#[derive(PartialEq)]
pub struct UnlistedKind {
    pub group: String,
    pub kind: Option<String>,
    /// As a role names it.
    pub resource: String,
}

impl Listing {
    /// Fails if `applier` could prune data unseen. Few roles may list every kind, so the other kinds
    /// get a note.
    pub fn note_on_gaps(
        &self,
        applier: &str,
        catalog: &Catalog,
    ) -> Result<Option<Finding>, Unreadable> {
        let message = |gaps: Vec<&UnlistedKind>| {
            let names = gaps.iter().map(|gap| &gap.resource).collect_vec();
            let names = first_few(&names, MAX_LISTED);
            format!("unclobber could not look for what {applier} would prune among {names}")
        };
        let (with_data, others): (Vec<_>, Vec<_>) =
            self.gaps.iter().partition(|gap| self.may_hold_data(gap, catalog));
        if !with_data.is_empty() {
            let advice = "grant `list` on them; `unclobber role` prints the roles";
            return Err(Unreadable(format!("{}; {advice}", message(with_data))));
        }
        Ok((!others.is_empty()).then(|| Finding::note(Id::NotChecked, message(others))))
    }

    fn may_hold_data(&self, gap: &UnlistedKind, catalog: &Catalog) -> bool {
        let Some(name) = &gap.kind else {
            return matches!(&*gap.group, "" | "apps") || self.owns_a_claim(&gap.group, None);
        };
        let kind = Kind::new(&gap.group, name);
        GUARDED.contains(&kind)
            || catalog.row(kind).is_some_and(|row| !row.claims.is_empty() || !row.pods.is_empty())
            || self.owns_a_claim(&gap.group, Some(name))
    }

    /// Whether an object of this group and kind owns a PVC, or a StatefulSet that may have some.
    fn owns_a_claim(&self, group: &str, kind: Option<&str>) -> bool {
        let holders = self.objects.iter().filter(|object| {
            object["kind"] == Kind::PVC.name || object["kind"] == Kind::STATEFUL_SET.name
        });
        let mut owners =
            holders.flat_map(|holder| Field::root(holder).at("metadata.ownerReferences").items());
        owners.any(|owner| {
            let api_version = owner.get("apiVersion").str().unwrap_or_default();
            Kind::group_and_version(api_version).0 == group
                && kind.is_none_or(|kind| owner.value["kind"] == kind)
        })
    }
}
