//! What Argo CD, Flux and `kubectl apply --prune` delete once it has left the render.

use std::collections::HashSet;
use std::str::FromStr;

use serde_json::Value;

use super::{DeletionCause, Live, Query, tracking};
use crate::catalog::{Catalog, holds_data, is_pruned_by_selector};
use crate::manifest::{Field, Identity, Kind, Object, Objects, keys};

#[derive(Debug, Clone)]
pub enum Pruning {
    /// A controller has recorded what it has applied.
    Inventory(Inventory),
    /// kubectl prunes the apply set whose parent has this name.
    ApplySet(String),
    /// kubectl applies and prunes only what this selects.
    Selector(LabelSelector),
}

#[derive(Debug, Clone)]
pub struct Inventory {
    pub owner: Owner,
    pub objects: Vec<Query>,
    pub mode: InventoryMode,
}

#[derive(Debug, Clone)]
pub enum Owner {
    Application(Identity),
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
    pub(super) fn skips(&self, object: &Object) -> bool {
        matches!(self, Self::Selector(selector) if !selector.matches(object.value()))
    }

    /// The objects that stay the applier's own, each with and without its namespace. The stream
    /// cannot show that a custom kind has none.
    pub(super) fn rendered(&self, objects: &Objects) -> HashSet<Identity> {
        let applied = objects
            .iter()
            .filter(|object| !self.skips(object))
            .map(|object| object.identity.clone());
        applied
            .flat_map(|identity| [Identity { namespace: None, ..identity.clone() }, identity])
            .collect()
    }

    /// Why an object of the applier's that has left the render is deleted. `None` if it stays.
    pub(super) fn cause(&self, live: &Object) -> Option<DeletionCause> {
        let Self::Inventory(Inventory { owner, mode, .. }) = self else {
            return Some(DeletionCause::PrunedByKubectl);
        };
        let value = live.value();
        let has_option = |name: &str| {
            ["false", "confirm"].iter().any(|setting| {
                live.sync_options().any(|option| option == format!("{name}={setting}"))
            })
        };
        match (owner, mode) {
            (_, InventoryMode::Keeps) => None,
            (Owner::Application(app), _) if !is_tracked(live, app) || live.is_hook() => None,
            (Owner::Application(_), InventoryMode::Prunes) => {
                (!has_option("Prune")).then_some(DeletionCause::Pruned)
            }
            (Owner::Application(app), InventoryMode::DeletesAll) => {
                let stays = has_option("Delete")
                    || live.is(Kind::CRD)
                    || live.identity == *app
                    || live.annotation(keys::HELM_RESOURCE_POLICY) == Some("keep");
                (!stays).then_some(DeletionCause::WithItsApplication)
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

pub(super) fn is_ignored_by_flux(object: &Object) -> bool {
    object.has_mark(keys::FLUX_RECONCILE, "disabled") || object.has_mark(keys::FLUX_APPLY, "Ignore")
}

/// An app outside Argo CD's own namespace is tracked as `NAMESPACE_NAME`.
fn is_tracked(live: &Object, app: &Identity) -> bool {
    let names = [
        app.name.clone(),
        format!("{}_{}", app.namespace.as_deref().unwrap_or_default(), app.name),
    ];
    let by_label = || tracking::LABELS.iter().filter_map(|key| label(live.value(), key)).collect();
    let marks = tracking::app_of(live.value()).map_or_else(by_label, |name| vec![name]);
    marks.iter().any(|mark| names.iter().any(|name| name == mark))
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
