//! Which live objects Argo CD counts as an app's, and so prunes once they leave its render.

use std::collections::HashSet;

use serde_json::Value;

use crate::changeset::Query;
use crate::manifest::{Field, Identity, Kind, Object, Objects, keys};

const LABELS: [&str; 2] = [keys::INSTANCE, keys::ARGO_INSTANCE];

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
            // An operator may copy Argo CD's own label, and Argo CD then prunes that object too.
            None => {
                !by_annotation
                    && has_label
                    && (is_applied || metadata.value["labels"][keys::ARGO_INSTANCE] == app)
            }
        }
    };
    live.iter().copied().filter(is_its).collect()
}

/// Those of `live` that a sync of `objects` would prune.
pub fn pruned<'a>(app: &str, live: &[&'a Value], objects: &Objects) -> Vec<&'a Value> {
    let rendered = spellings(objects.iter().filter(|object| !is_hook(object.value())));
    let goes = |object: &&Value| {
        // Argo CD does not track a CRD by annotation, but it goes by a label that a chart has set.
        let is_spared = |identity: &Identity| identity.is(Kind::CRD) && app_of(object).is_some();
        Identity::of(object)
            .is_ok_and(|identity| !rendered.contains(&identity) && !is_spared(&identity))
            && is_pruned(object, ByDefault::Deleted)
            && object["metadata"]["ownerReferences"][0].is_null()
    };
    tracked(app, live).into_iter().filter(goes).collect()
}

/// What an app's sync options say of the objects that have no option of their own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ByDefault {
    Deleted,
    Kept,
}

/// Whether a sync deletes a live object of the app that has left its render.
pub(in crate::changeset) fn is_pruned(live: &Value, default: ByDefault) -> bool {
    !is_hook(live) && !is_kept_by("Prune", live, default)
}

/// Whether the finalizer of a deleted app deletes this object of it. It spares no hook.
pub(in crate::changeset) fn goes_with_its_app(live: &Object, default: ByDefault) -> bool {
    !is_kept_by("Delete", live.value(), default)
        && !live.is(Kind::CRD)
        && live.annotation(keys::HELM_RESOURCE_POLICY) != Some("keep")
}

/// `confirm` only makes the deletion wait.
fn is_kept_by(option: &str, live: &Value, default: ByDefault) -> bool {
    let options = keys::annotation(live, keys::ARGO_SYNC_OPTIONS).unwrap_or_default();
    let mut settings = options.split(',').filter_map(|one| one.trim().split_once('='));
    match settings.find(|(name, _)| *name == option) {
        Some((_, setting)) => setting == "false",
        None => default == ByDefault::Kept,
    }
}

/// A hook is no part of the app, so a live object that becomes one is pruned.
pub fn is_hook(object: &Value) -> bool {
    match keys::annotation(object, keys::ARGO_HOOK) {
        Some(events) => events.trim() != "Skip",
        None => keys::annotation(object, keys::HELM_HOOK).is_some_and(|it| it != "crd-install"),
    }
}

/// Each identity with and without its namespace. The stream cannot show that a custom kind has none.
pub(in crate::changeset) fn spellings<'a>(
    objects: impl Iterator<Item = &'a Object>,
) -> HashSet<Identity> {
    let both = |object: &Object| {
        [object.identity.clone(), Identity { namespace: None, ..object.identity.clone() }]
    };
    objects.flat_map(both).collect()
}

/// How to read all of an object that has been listed.
pub fn query_for(object: &Value) -> Option<Query> {
    let version = Kind::group_and_version(object["apiVersion"].as_str()?).1.into();
    Some(Query::Objects { identity: Identity::of(object).ok()?, version })
}
