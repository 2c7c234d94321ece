//! A Flux Kustomization: its fields, and what it prunes.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::post_render::{CommonMetadata, Image, KustomizePatch};
use super::settings::{self, SettingsHolder};
use super::source::SourceReference;
use crate::changeset::{AppliedRecord, Applier, InventoryMode, Method, Owner, Pruning, Tool};
use crate::hosts::gitops::case::{Case, Deployment, Verdict};
use crate::hosts::gitops::{fields, inventory};
use crate::manifest::Identity;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Kustomization {
    pub(super) source_ref: Option<SourceReference>,
    pub(super) path: String,
    pub(super) target_namespace: String,
    pub(super) name_prefix: String,
    pub(super) name_suffix: String,
    pub(super) patches: Vec<KustomizePatch>,
    pub(super) images: Vec<Image>,
    pub(super) components: Vec<String>,
    pub(super) ignore_missing_components: bool,
    pub(super) common_metadata: CommonMetadata,
    pub(super) post_build: PostBuild,
    prune: bool,
    force: bool,
    suspend: bool,
    deletion_policy: DeletionPolicy,
    depends_on: Vec<Dependency>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct PostBuild {
    pub substitute: Value,
    pub substitute_from: Vec<SubstituteFrom>,
    pub substitute_strategy: Substitution,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SubstituteFrom {
    pub kind: SettingsHolder,
    pub name: String,
    pub optional: bool,
}

#[derive(Default, PartialEq, Deserialize)]
pub(super) enum Substitution {
    #[default]
    WithVariables,
    Always,
}

#[derive(Default, Deserialize)]
enum DeletionPolicy {
    #[default]
    MirrorPrune,
    Delete,
    WaitForTermination,
    Orphan,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dependency {
    name: String,
    namespace: Option<String>,
}

/// One that is suspended may be resumed at any time, so it counts as running.
pub fn judge(case: &Case, deployment: &Deployment) -> Result<Verdict> {
    let own: Kustomization = fields::read(&case.resource.value)?.spec;
    let mode = if own.prune { InventoryMode::Prunes } else { InventoryMode::Keeps };
    settings::learn_old_secrets(case.gate, case.resource.identity(), &case.record)?;
    case.apply(&applier(case, &own, mode), deployment)
}

pub fn judge_deletion(case: &Case) -> Result<Verdict> {
    let own: Kustomization = fields::read(&case.resource.value)?.spec;
    let deletes = match own.deletion_policy {
        DeletionPolicy::MirrorPrune => own.prune,
        DeletionPolicy::Delete | DeletionPolicy::WaitForTermination => true,
        DeletionPolicy::Orphan => false,
    };
    let mode =
        if deletes && !own.suspend { InventoryMode::DeletesAll } else { InventoryMode::Keeps };
    case.apply(&applier(case, &own, mode), &Deployment::of(&case.nothing()))
}

fn applier(case: &Case, own: &Kustomization, mode: InventoryMode) -> Applier {
    let identity = case.resource.identity();
    let waits_for = |app: &Identity| {
        let is_it = |it: &Dependency| {
            it.name == app.name
                && it.namespace.as_ref().or(identity.namespace.as_ref()) == app.namespace.as_ref()
        };
        app.kind() == identity.kind() && own.depends_on.iter().any(is_it)
    };
    let mut objects = inventory::recorded(&case.record);
    // A dependency is applied first. It then has taken the object over, and Flux leaves that alone.
    if mode == InventoryMode::Prunes {
        objects.retain(|query| {
            !query.identity().is_some_and(|object| case.other_owners(object).any(waits_for))
        });
    }
    let owner = Owner::Kustomization(identity.clone());
    Applier {
        pruning: Some(Pruning::Inventory(AppliedRecord { owner, objects, mode })),
        recreates_on_rejection: own.force,
        ..Applier::new(Tool::Flux, Some(Method::ServerSide))
    }
}
