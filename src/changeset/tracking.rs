//! Which live objects Argo CD counts as an app's, and so prunes once they leave its render.

use std::collections::HashSet;

use serde_json::Value;

use super::Query;
use crate::manifest::{Field, Identity, Kind, Objects, keys};

pub(super) const LABELS: [&str; 2] = [keys::INSTANCE, keys::ARGO_INSTANCE];

/// The app in an object's tracking annotation, unless that was copied from another object.
pub fn app_of(object: &Value) -> Option<&str> {
    let (app, rest) = keys::annotation(object, keys::ARGO_TRACKING_ID)?.split_once(':')?;
    let (kind, place) = rest.split_once(':')?;
    let (own, (namespace, name)) = (Identity::of(object).ok()?, place.split_once('/')?);
    let is_itself = kind == format!("{}/{}", own.group, own.kind)
        && name == own.name
        && own.namespace.is_none_or(|own| own == namespace);
    is_itself.then_some(app)
}

/// Those of `live` that are the app's. Charts set the same label, so it counts only where Argo CD
/// is not seen to track by annotation, and only on what has been applied.
pub fn tracked<'a>(app: &str, live: &[&'a Value]) -> Vec<&'a Value> {
    let by_annotation = live.iter().any(|object| app_of(object) == Some(app));
    let is_its = |object: &&Value| {
        let metadata = Field::root(object).get("metadata");
        let is_argo_cd = |entry: Field| {
            entry.get("manager").str().is_some_and(|name| name.starts_with("argocd"))
        };
        let is_applied = keys::annotation(object, keys::LAST_APPLIED).is_some()
            || metadata.get("managedFields").items().any(is_argo_cd);
        let has_label = LABELS.iter().any(|key| metadata.value["labels"][key] == app);
        match keys::annotation(object, keys::ARGO_TRACKING_ID) {
            Some(_) => app_of(object) == Some(app),
            None => !by_annotation && has_label && is_applied,
        }
    };
    live.iter().copied().filter(is_its).collect()
}

/// Those of `live` that a sync of `objects` would prune.
pub fn pruned<'a>(app: &str, live: &[&'a Value], objects: &Objects) -> Vec<&'a Value> {
    // The stream cannot show that a custom kind has no namespace.
    let spellings =
        |identity: &Identity| [identity.clone(), Identity { namespace: None, ..identity.clone() }];
    let rendered: HashSet<_> =
        objects.iter().flat_map(|object| spellings(&object.identity)).collect();
    let goes = |object: &&Value| {
        let options = keys::annotation(object, keys::ARGO_SYNC_OPTIONS).unwrap_or_default();
        // Argo CD does not track a CRD by annotation, but it goes by a label that a chart has set.
        let is_spared = |identity: &Identity| identity.is(Kind::CRD) && app_of(object).is_some();
        Identity::of(object)
            .is_ok_and(|identity| !rendered.contains(&identity) && !is_spared(&identity))
            && !options
                .split(',')
                .any(|option| matches!(option.trim(), "Prune=false" | "Prune=confirm"))
            && keys::HOOKS.iter().all(|key| keys::annotation(object, key).is_none())
            && object["metadata"]["ownerReferences"][0].is_null()
    };
    tracked(app, live).into_iter().filter(goes).collect()
}

/// How to read all of an object that has been listed.
pub fn query_for(object: &Value) -> Option<Query> {
    let version = Kind::group_and_version(object["apiVersion"].as_str()?).1.into();
    Some(Query::Objects { identity: Identity::of(object).ok()?, version })
}
