//! What Argo CD, Flux and `kubectl apply --prune` delete once it has left the render.

use std::collections::HashSet;
use std::str::FromStr;

use anyhow::Result;
use serde_json::Value;

use crate::catalog::{Catalog, holds_data, is_pruned_by_selector};
use crate::changeset::live::state::LiveState;
use crate::changeset::live::tracking::{self, ByDefault};
use crate::changeset::{DeletionCause, Live, Query};
use crate::manifest::{Field, Identity, Object, Objects, keys};

#[derive(Debug, Clone)]
pub enum Pruning {
    /// A controller has recorded what it has applied.
    Inventory(AppliedRecord),
    /// kubectl prunes the apply set whose parent has this name.
    ApplySet(String),
    /// kubectl applies and prunes only what this selects.
    Selector(LabelSelector),
}

#[derive(Debug, Clone)]
pub struct AppliedRecord {
    pub owner: Owner,
    pub objects: Vec<Query>,
    pub mode: InventoryMode,
}

#[derive(Debug, Clone)]
pub enum Owner {
    /// With what its sync options say of a deletion.
    Application(Identity, ByDefault),
    Kustomization(Identity),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InventoryMode {
    /// What leaves the render stays in the cluster.
    Keeps,
    Prunes,
    /// The owner itself is deleted, and takes its objects with it.
    DeletesAll,
}

impl Pruning {
    /// Whether it may delete an object that it counts as its own. With `--prune-allowlist`, which
    /// we cannot see, kubectl prunes more kinds than by default. So all that holds data counts.
    pub fn may_delete(&self, live: &Live, catalog: &Catalog) -> bool {
        !matches!(self, Self::Selector(_))
            || is_pruned_by_selector(live.identity().kind())
            || holds_data(&live.object, catalog)
    }

    /// The objects of `listed`, which is all that some namespaces hold, that kubectl counts as its own.
    pub fn among(&self, listed: &[Value], namespace: Option<&str>) -> Vec<Query> {
        let own =
            match self {
                Self::Inventory(inventory) => return inventory.objects.clone(),
                Self::ApplySet(parent) => {
                    let name = parent.rsplit('/').next();
                    let is_parent = |object: &&Value| {
                        let metadata = &object["metadata"];
                        metadata["name"].as_str() == name
                            && [None, namespace].contains(&metadata["namespace"].as_str())
                    };
                    let id = listed
                        .iter()
                        .filter(is_parent)
                        .find_map(|parent| label(parent, keys::APPLY_SET_ID));
                    Vec::from_iter(listed.iter().filter(|object| {
                        id.is_some() && label(object, keys::APPLY_SET_PART_OF) == id
                    }))
                }
                Self::Selector(selector) => {
                    let is_own = |object: &&Value| {
                        selector.matches(object)
                            && keys::annotation(object, keys::LAST_APPLIED).is_some()
                    };
                    listed.iter().filter(is_own).collect()
                }
            };
        own.into_iter().filter_map(tracking::query_for).collect()
    }

    /// Whether the applier passes over a rendered object.
    pub(in crate::changeset) fn skips(&self, object: &Object) -> bool {
        matches!(self, Self::Selector(selector) if !selector.matches(object.value()))
    }

    /// The objects that stay the applier's own.
    pub(in crate::changeset) fn rendered(&self, objects: &Objects) -> HashSet<Identity> {
        let is_argo_cd =
            matches!(self, Self::Inventory(AppliedRecord { owner: Owner::Application(..), .. }));
        let stays = |object: &&Object| {
            !(self.skips(object) || is_argo_cd && tracking::is_hook(object.value()))
        };
        tracking::spellings(objects.iter().filter(stays))
    }

    /// Why an object of the applier's that has left the render is deleted. `None` if it stays.
    pub(in crate::changeset) fn cause(&self, live: &Object) -> Option<DeletionCause> {
        let Self::Inventory(AppliedRecord { owner, mode, .. }) = self else {
            return Some(DeletionCause::PrunedByKubectl);
        };
        let value = live.value();
        match (owner, mode) {
            (_, InventoryMode::Keeps) => None,
            (Owner::Application(app, _), _) if is_of_another_app(live, app) => None,
            (Owner::Application(_, default), InventoryMode::Prunes) => {
                tracking::is_pruned(value, *default).then_some(DeletionCause::Pruned)
            }
            (Owner::Application(app, default), InventoryMode::DeletesAll) => {
                let goes = live.identity != *app && tracking::goes_with_its_app(live, *default);
                goes.then_some(DeletionCause::WithItsApplication)
            }
            (Owner::Kustomization(owner), _) => {
                let is_own = label(value, keys::FLUX_NAME) == Some(&owner.name)
                    && label(value, keys::FLUX_NAMESPACE) == owner.namespace.as_deref();
                let stays = live.has_mark(keys::FLUX_PRUNE, "disabled") || is_ignored_by_flux(live);
                (is_own && !stays).then_some(DeletionCause::PrunedByFlux)
            }
        }
    }
}

pub(in crate::changeset) fn is_ignored_by_flux(object: &Object) -> bool {
    object.has_mark(keys::FLUX_RECONCILE, "disabled") || object.has_mark(keys::FLUX_APPLY, "Ignore")
}

/// The app's record counts, since the tracking label can have any key. Only an annotation that
/// names another app overrules it. An app outside Argo CD's own namespace is `NAMESPACE_NAME`.
fn is_of_another_app(live: &Object, app: &Identity) -> bool {
    let long_name = format!("{}_{}", app.namespace.as_deref().unwrap_or_default(), app.name);
    tracking::app_of(live.value()).is_some_and(|name| name != app.name && name != long_name)
}

fn label<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    Field::root(object).at("metadata.labels").get(key).str()
}

/// As kubectl's `--selector` takes it, without `in` and `notin`.
#[derive(Debug, Clone)]
pub struct LabelSelector(Vec<Requirement>);

#[derive(Debug, Clone)]
struct Requirement {
    key: String,
    /// `None` asks only whether the key is there.
    value: Option<String>,
    is_negated: bool,
}

impl LabelSelector {
    fn matches(&self, object: &Value) -> bool {
        self.0.iter().all(|Requirement { key, value, is_negated }| {
            let holds = label(object, key)
                .is_some_and(|own| value.as_deref().is_none_or(|value| own == value));
            holds != *is_negated
        })
    }
}

impl FromStr for LabelSelector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let requirement = |part: &str| {
            let (key, value) = part.split_once('=').map_or((part, None), |(key, value)| {
                (key, Some(value.trim_start_matches('=').trim().into()))
            });
            let bare = key.trim().trim_matches('!').trim();
            bare.parse::<crate::manifest::names::LabelKey>()
                .map_err(|_| format!("`{part}` is not KEY=VALUE, KEY!=VALUE, KEY or !KEY"))?;
            Ok(Requirement { key: bare.into(), value, is_negated: key.contains('!') })
        };
        text.split(',').map(requirement).collect::<Result<_, String>>().map(Self)
    }
}

impl LiveState {
    /// Forgets the objects that `pruning` would leave anyway.
    pub fn narrow_prunable(&mut self, pruning: &Pruning, catalog: &Catalog) {
        let is_left = |query: &Query| {
            let answer = self.objects.get(query).into_iter().flatten().flatten();
            answer.into_iter().any(|live| !pruning.may_delete(live, catalog))
        };
        self.prunable = self.prunable.iter().filter(|query| !is_left(query)).cloned().collect();
    }
}
