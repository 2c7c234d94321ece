//! What other apps do in the same change. Guards see their objects as they will be.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use crate::changeset::Query;
use crate::manifest::{Identity, Kind, Object};

/// The parts of an object that its manifest decides.
const CONTENT: [&str; 4] = ["spec", "data", "stringData", "binaryData"];

#[derive(Clone, Default)]
pub struct Neighbours {
    /// The objects that they create or update, as rendered.
    pub applied: BTreeMap<Identity, Arc<Object>>,
    pub deleted: HashSet<Identity>,
}

impl Neighbours {
    /// Turns the live objects that answer `query` into those that will exist.
    pub(in crate::changeset) fn foresee(&self, query: &Query, found: &mut Vec<Value>) {
        let Some(asked) = query.identity() else { return };
        if self.applied.is_empty() && self.deleted.is_empty() {
            return;
        }
        let mut coming = BTreeMap::from_iter(self.applied.iter().filter(|it| query.asks_for(it.0)));
        found.retain_mut(|live| {
            let Ok(identity) = Identity::of(live) else { return true };
            // The spec of a claim or a volume also says what it is bound to.
            if let Some(object) = coming.remove(&identity)
                && !matches!(asked.kind(), Kind::PVC | Kind::VOLUME)
                && let Value::Object(live) = live
            {
                live.retain(|key, _| !CONTENT.contains(&key.as_str()));
                let parts = CONTENT.iter().filter_map(|key| Some((*key, object.value().get(key)?)));
                live.extend(parts.map(|(key, part)| (key.into(), part.clone())));
            }
            !self.deleted.contains(&identity) || self.applied.contains_key(&identity)
        });
        for (identity, object) in coming {
            let mut value = object.value().clone();
            if let Some(namespace) = &identity.namespace {
                value["metadata"]["namespace"] = namespace.as_str().into();
            }
            found.push(value);
        }
    }
}
