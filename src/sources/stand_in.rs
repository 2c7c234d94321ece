//! Live state that is worked out from an earlier render, where there is no cluster.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::answer::Answer;
use crate::catalog::{Catalog, Storage, mounts};
use crate::changeset::live::stand_in;
use crate::changeset::{Cause, Query, StoredRelease};
use crate::manifest::{Identity, Kind, Object};

/// People make these by hand too, so one that is in no render may still exist.
const MADE_ELSEWHERE: [Kind; 5] = [
    Kind::SECRET,
    Kind::CONFIG_MAP,
    Kind::SERVICE_ACCOUNT,
    Kind::PRIORITY_CLASS,
    Kind::STORAGE_CLASS,
];

#[derive(Debug, Default)]
pub struct StandIn {
    objects: BTreeMap<Identity, Value>,
    /// By name, and by the namespace that stores the record.
    releases: HashMap<(String, Option<String>), Value>,
    /// The objects that the change renders. If the earlier render lacks one, it is new.
    expected: HashSet<Identity>,
}

impl StandIn {
    /// Takes `object` to exist, and each claim that it makes or mounts to be bound.
    pub fn apply(&mut self, object: &Object, catalog: &Catalog) {
        self.objects.insert(object.identity.clone(), stand_in::applied(object));
        let mounted = mounts(object, catalog).into_iter().filter_map(|mount| match mount.storage {
            Storage::Claim(name) => Some(stand_in::mounted_claim(object, name)),
            _ => None,
        });
        for pvc in stand_in::bound_claims(object, catalog).into_iter().chain(mounted) {
            let name = pvc["metadata"]["name"].as_str().unwrap_or_default();
            self.objects.entry(object.identity.neighbour(Kind::PVC, name)).or_insert(pvc);
        }
    }

    pub fn record(
        &mut self,
        name: &str,
        storage: &str,
        release: &StoredRelease,
    ) -> serde_json::Result<()> {
        self.releases.insert((name.into(), Some(storage.into())), serde_json::to_value(release)?);
        Ok(())
    }

    pub fn expect(&mut self, identity: &Identity) {
        self.expected.insert(identity.clone());
    }

    pub(super) fn answer(&self, query: &Query) -> Answer {
        let asked = match query {
            Query::Release { name, namespace, .. } => {
                return Ok(Vec::from_iter(
                    self.releases.get(&(name.clone(), namespace.clone())).cloned(),
                ));
            }
            Query::Definition { .. } => return Ok(Vec::new()),
            Query::Objects { identity, .. } => identity,
        };
        if query.is_list() && !asked.is(Kind::STORAGE_CLASS) {
            let of_the_kind = self.objects.range(Identity::new(asked.kind(), None, "")..);
            let of_the_kind = of_the_kind.take_while(|(identity, _)| identity.is(asked.kind()));
            let found = of_the_kind.filter(|(identity, _)| query.asks_for(identity));
            return Ok(found.map(|(_, value)| value.clone()).collect());
        }
        let found = self.objects.get(asked);
        if found.is_none()
            && MADE_ELSEWHERE.contains(&asked.kind())
            && !self.expected.contains(asked)
        {
            return Err(Cause::Unforeseen(Cause::NoCluster(query.clone()).into()).into());
        }
        Ok(Vec::from_iter(found.cloned()))
    }
}
