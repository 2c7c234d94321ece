//! An ApplicationSet: the Applications that it generates, and those that it no longer does.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::generators::{Generation, Generator};
use super::installation;
use super::templates::{self, TemplateSyntax};
use crate::changeset::Query;
use crate::hosts::gitops::case::{Case, Verdict};
use crate::hosts::gitops::failure::not_understood;
use crate::hosts::gitops::output::AppOutput;
use crate::hosts::gitops::scope::AppScope;
use crate::hosts::gitops::{fields, inventory};
use crate::hosts::render::parse_yaml;
use crate::manifest::{Field, Identity, Pointer};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ApplicationSet {
    generators: Vec<Generator>,
    go_template: bool,
    /// It is read as an Application once it has been filled in.
    template: Value,
    template_patch: String,
    sync_policy: SetSyncPolicy,
    ignore_application_differences: Vec<IgnoredFields>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SetSyncPolicy {
    applications_sync: SetPolicy,
    preserve_resources_on_deletion: bool,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SetPolicy {
    CreateOnly,
    CreateUpdate,
    CreateDelete,
    #[default]
    Sync,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct IgnoredFields {
    name: String,
    json_pointers: Vec<String>,
}

pub fn generate(scope: &AppScope) -> Result<Vec<Value>> {
    let reading = fields::read::<ApplicationSet>(&scope.resource.value)?;
    if let Some(path) = reading.unknown.first() {
        return as_they_are(scope, path);
    }
    let (set, gate) = (reading.spec, scope.gate);
    ensure!(!set.generators.is_empty(), "it has no `generators`");
    let syntax = if set.go_template { TemplateSyntax::Go } else { TemplateSyntax::Plain };
    let mut applications = Vec::new();
    for generator in &set.generators {
        let mut template = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application"});
        for layer in
            [set.template.clone()].into_iter().chain(generator.template().and_then(without_blanks))
        {
            ensure!(layer.is_object(), "it has no `template`");
            json_patch::merge(&mut template, &layer);
        }
        let both = json!([template, set.template_patch]);
        let all = Generation { scope, syntax }.run(generator, &Value::Null)?;
        for mut filled in
            templates::fill(gate, syntax, &all.iter().map(|it| (&both, it)).collect_vec())?
        {
            let patch = parse_yaml(filled[1].as_str().unwrap_or_default())
                .context("its `templatePatch`")?;
            applications.push(finished(scope, &set, filled[0].take(), &patch)?);
        }
    }
    Ok(applications)
}

fn finished(
    scope: &AppScope,
    set: &ApplicationSet,
    mut application: Value,
    patch: &Value,
) -> Result<Value> {
    let has_finalizers = Field::root(&application).at("metadata.finalizers").has_content();
    let mut added = json!({"metadata": {"namespace": scope.resource.identity().namespace}});
    if !has_finalizers && !set.sync_policy.preserve_resources_on_deletion {
        added["metadata"]["finalizers"] = json!(["resources-finalizer.argocd.argoproj.io"]);
    }
    json_patch::merge(&mut application, &added);
    ensure!(patch.is_object(), "its `templatePatch` gives no map");
    json_patch::merge(&mut application, patch);
    let identity = Identity::of(&application)?;
    let name = &identity.name;
    ensure!(
        crate::manifest::names::is_subdomain(name),
        "it generates an Application with the invalid name `{name}`"
    );
    let rules = set
        .ignore_application_differences
        .iter()
        .filter(|rule| rule.name.is_empty() || rule.name == *name);
    let pointers = rules
        .flat_map(|rule| &rule.json_pointers)
        .filter_map(|it| Pointer::parse(it).ok())
        .collect_vec();
    if let Some(cluster) = scope.gate.cluster.as_ref()
        && !pointers.is_empty()
        && let Some(live) = cluster.get(&Query::Objects { identity, version: "v1alpha1".into() })?
    {
        for pointer in pointers.into_iter().filter(|it| it.as_str().starts_with("/spec/")) {
            match pointer.resolve(&live) {
                Ok(kept) => _ = pointer.assign(&mut application, kept.clone())?,
                Err(_) => _ = pointer.delete(&mut application),
            }
        }
    }
    Ok(application)
}

/// For a set that we cannot evaluate, such as one that asks an outside service. If it has not
/// changed, its live Applications are what it generates.
fn as_they_are(scope: &AppScope, unknown: &str) -> Result<Vec<Value>> {
    let resource = scope.resource;
    let live =
        scope.gate.cluster.as_ref().map(|it| it.get(&resource.query())).transpose()?.flatten();
    if live
        .is_none_or(|live| without_blanks(&live["spec"]) != without_blanks(&resource.value["spec"]))
    {
        bail!(not_understood(format!(
            "unclobber cannot evaluate its `{unknown}`, and the cluster does not show what this version of the set generates"
        )));
    }
    // A file of the checkout can still change what a Git generator beside it gives.
    if resource.value["spec"]["generators"].to_string().contains("\"git\":") {
        bail!(not_understood(format!(
            "unclobber cannot evaluate its `{unknown}` together with a `git` generator"
        )));
    }
    Ok(inventory::live_children(scope.gate, resource)?.into_iter().map(|app| app.value).collect())
}

/// Argo CD writes empty fields into a set, and reads them as absent.
fn without_blanks(value: &Value) -> Option<Value> {
    let kept = match value {
        Value::Array(items) => {
            items.iter().map(|item| without_blanks(item).unwrap_or_default()).collect()
        }
        Value::Object(map) => {
            map.iter().filter_map(|(key, it)| Some((key.clone(), without_blanks(it)?))).collect()
        }
        other => other.clone(),
    };
    Field::root(&kept).has_content().then_some(kept)
}

/// `output` is `None` if the set itself is deleted.
pub fn judge(case: &Case, output: Option<&AppOutput>) -> Result<Verdict> {
    let set: ApplicationSet = fields::read(&case.resource.value)?.spec;
    let never_deletes = matches!(
        set.sync_policy.applications_sync,
        SetPolicy::CreateOnly | SetPolicy::CreateUpdate
    );
    if output.is_some()
        && never_deletes
        && installation::obeys_the_policy_of(case.gate, case.resource)
    {
        return Ok(Verdict::default());
    }
    let mut deleted_apps = case.world.children(case.gate, case.resource)?;
    deleted_apps
        .retain(|app| output.is_none_or(|output| !output.identities().contains(app.identity())));
    Ok(Verdict { deleted_apps, ..Verdict::default() })
}
