//! An Application: how it is synced, and what a sync or its deletion takes away.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::installation;
use super::spec::{Application, IgnoreDifferences};
use crate::changeset::live::tracking::{self, ByDefault};
use crate::changeset::{
    AppliedRecord, Applier, IgnoreRule, IgnoredPath, InventoryMode, Method, Owner, Pruning, Query,
    Tool,
};
use crate::findings::{Finding, Id};
use crate::hosts::gitops::case::{Case, Deployment, Verdict};
use crate::hosts::gitops::failure::not_understood;
use crate::hosts::gitops::resource::Destination;
use crate::hosts::gitops::scope::AppScope;
use crate::hosts::gitops::{fields, inventory};
use crate::manifest::{Field, Identity, Kind};
use crate::sources::LiveSource;

const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
/// The code below reads these.
const OPTIONS: [&str; 6] = [
    "ApplyOutOfSyncOnly",
    "Delete",
    "Prune",
    "Replace",
    "RespectIgnoreDifferences",
    "ServerSideApply",
];
/// These change the order of a sync, stop it, or make it delete less than we assume. Argo CD takes
/// `Force` only from an object.
const HARMLESS_OPTIONS: [&str; 8] = [
    "ClientSideApplyMigration",
    "CreateNamespace",
    "FailOnSharedResource",
    "Force",
    "PruneLast",
    "PrunePropagationPolicy",
    "SkipDryRunOnMissingResource",
    "Validate",
];

pub fn read(scope: &AppScope) -> Result<Application> {
    let app: Application = scope.read(&scope.resource.value)?;
    for option in &app.sync_policy.sync_options {
        let name = option.split('=').next().unwrap_or_default();
        if !OPTIONS.contains(&name) && !HARMLESS_OPTIONS.contains(&name) {
            scope.doubt(format!("unclobber does not know what its sync option `{option}` does"));
        }
    }
    let destination = &app.destination;
    ensure!(
        destination.name.is_empty() != destination.server.is_empty(),
        "its `destination` needs either `name` or `server`"
    );
    Ok(app)
}

/// `uses_our_plugin` says how `deployment` has been rendered.
pub fn judge(case: &Case, mut deployment: Deployment, uses_our_plugin: bool) -> Result<Verdict> {
    let app: Application = fields::read(&case.resource.value)?.spec;
    let names_a_plugin = |resource: &Value| resource["spec"].to_string().contains("\"plugin\":");
    let is_discovered =
        case.record["status"]["sourceType"] == "Plugin" && !names_a_plugin(&case.record);
    ensure!(
        uses_our_plugin || names_a_plugin(&case.resource.value) || !is_discovered,
        not_understood(
            "Argo CD has discovered a plugin for it; name that in its `source.plugin`, and in --plugin"
        )
    );
    let policy = &app.sync_policy;
    let mode = if policy.prunes() { InventoryMode::Prunes } else { InventoryMode::Keeps };
    let mut objects = owned(case, deployment.output.identities())?;
    if policy.managed_namespace_metadata.is_some() {
        let kept = Identity::new(Kind::NAMESPACE, None, &app.destination.namespace);
        objects.retain(|query| query.identity() != Some(&kept));
    }
    let applier = applier(case, &app, objects, mode);
    let rules =
        app.ignore_differences.iter().map(|rule| ignore_rule(case, rule, &mut deployment.findings));
    deployment.ignored = rules.collect();
    let verdict = case.apply(&applier, &deployment)?;
    let out_of_sync = verdict.diff.objects.iter().map(|object| &object.identity).collect_vec();
    if out_of_sync.is_empty()
        || deployment.ignored.is_empty()
        || policy.has("RespectIgnoreDifferences=true")
    {
        return Ok(verdict);
    }
    // The ignored fields start no sync, but a sync overwrites them in each object that it applies.
    let rules = std::mem::take(&mut deployment.ignored);
    if policy.has("ApplyOutOfSyncOnly=true") {
        let left_alone = deployment.output.identities().filter(|it| !out_of_sync.contains(it));
        let narrowed =
            left_alone.flat_map(|it| rules.iter().filter_map(|rule| rule.narrowed_to(it)));
        deployment.ignored = narrowed.collect();
    }
    case.apply(&applier, &deployment)
}

pub fn judge_deletion(case: &Case) -> Result<Verdict> {
    let app: Application = fields::read(&case.resource.value)?.spec;
    let mut finalizers = case.resource.root().at("metadata.finalizers").items();
    if !finalizers.any(|name| name.str().is_some_and(|name| name.starts_with(FINALIZER))) {
        return Ok(Verdict::default());
    }
    let applier = applier(case, &app, owned(case, [].into_iter())?, InventoryMode::DeletesAll);
    case.apply(&applier, &Deployment::of(&case.nothing()))
}

/// A cluster that Argo CD manages from another one has no record. There the objects' marks tell.
fn owned<'a>(case: &'a Case, rendered: impl Iterator<Item = &'a Identity>) -> Result<Vec<Query>> {
    let resource = case.resource;
    let is_managed_from_afar = case.record.is_null() && resource.destination() != Destination::Home;
    if !is_managed_from_afar {
        return Ok(inventory::recorded(&case.record));
    }
    let Some(cluster) = case.gate.cluster.as_ref() else {
        return Ok(inventory::recorded(&case.record));
    };
    let namespaces = rendered.filter_map(|identity| identity.namespace.as_deref());
    let namespaces: BTreeSet<_> = namespaces.chain(resource.target_namespace()).collect();
    let listing = LiveSource::open(&cluster.location())?.listing(&namespaces)?;
    listing.note_on_gaps("Argo CD", &case.gate.catalog)?;
    let Identity { namespace, name, .. } = resource.identity();
    let names = [name.clone(), format!("{}_{name}", namespace.as_deref().unwrap_or_default())];
    let live = Vec::from_iter(
        listing
            .objects
            .iter()
            .filter(|it| !Field::root(it).at("metadata.ownerReferences").has_content()),
    );
    Ok(names
        .iter()
        .flat_map(|name| tracking::tracked(name, &live))
        .filter_map(tracking::query_for)
        .collect())
}

fn applier(case: &Case, app: &Application, objects: Vec<Query>, mode: InventoryMode) -> Applier {
    let policy = &app.sync_policy;
    let method = match (policy.has("Replace=true"), policy.has("ServerSideApply=true")) {
        (true, _) => Method::Replace,
        (false, true) => Method::ServerSide,
        (false, false) => Method::ClientSide,
    };
    let option = if mode == InventoryMode::DeletesAll { "Delete=false" } else { "Prune=false" };
    let keeps =
        policy.has(option) && installation::reads_deletion_options(case.gate, case.resource);
    let default = if keeps { ByDefault::Kept } else { ByDefault::Deleted };
    let owner = Owner::Application(case.resource.identity().clone(), default);
    Applier {
        pruning: Some(Pruning::Inventory(AppliedRecord { owner, objects, mode })),
        ..Applier::new(Tool::ArgoCd, Some(method))
    }
}

fn ignore_rule(case: &Case, rule: &IgnoreDifferences, findings: &mut Vec<Finding>) -> IgnoreRule {
    let mut paths =
        rule.json_pointers.iter().filter_map(|it| IgnoredPath::from_pointer(it)).collect_vec();
    for expression in &rule.jq_path_expressions {
        match IgnoredPath::from_jq(expression) {
            Some(path) => paths.push(path),
            None => {
                let message = format!(
                    "unclobber cannot evaluate the jq expression `{expression}`, so it checks those fields as if they were not ignored"
                );
                findings
                    .push(Finding::note(Id::NotChecked, message).about(case.resource.identity()));
            }
        }
    }
    let if_set = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    IgnoreRule {
        group: rule.group.clone(),
        kind: rule.kind.clone(),
        name: if_set(&rule.name),
        namespace: if_set(&rule.namespace),
        paths,
        managers: rule.managed_fields_managers.clone(),
    }
}
