//! A Flux Kustomization: how it is built, and what it prunes.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::programs::{self, extend_list};
use super::resource::Resource;
use super::substitution::substituted;
use super::{Deployment, Gate, Judged};
use crate::catalog::{data_keys, data_value, no_objects};
use crate::changeset::{Applier, Inventory, InventoryMode, Method, Owner, Pruning, Query, Tool};
use crate::manifest::{Field, Identity, Kind, keys};
use crate::{input, yaml};

pub fn judge(gate: &Gate, resource: &Resource) -> Result<Judged> {
    let spec = resource.spec();
    if spec.get("kubeConfig").is_set() {
        return Ok(Judged::not_checked(resource, "it deploys to another cluster"));
    }
    let mut deployment = Deployment::of_nothing(
        spec.get("targetNamespace").str(),
        applier(resource, &gate.live(resource)?),
    );
    if resource.is_deleted {
        return gate.apply(resource, &deployment, "");
    }
    let (mut variables, post_build) = (HashMap::new(), spec.get("postBuild"));
    for reference in post_build.get("substituteFrom").items() {
        let data = data_of(gate, resource, &reference, &mut deployment.secret_values)?;
        variables.extend(data.into_iter().map(|(name, value)| (name, value.replace('\n', ""))));
    }
    variables.extend(
        post_build
            .get("substitute")
            .entries()
            .filter_map(|(name, value)| Some((name.into(), value.text()?))),
    );
    let manifests = build(gate, resource, &variables)?;
    if manifests.contains("\nsops:\n") {
        deployment.findings.push(resource.not_checked("only Flux can decrypt the objects that SOPS has encrypted, so their changes are not shown"));
    }
    gate.apply(resource, &deployment, &manifests)
}

/// The keys of the ConfigMap or Secret that `reference` names. It adds a Secret's values to `secret_values`.
pub fn data_of(
    gate: &Gate,
    resource: &Resource,
    reference: &Field,
    secret_values: &mut Vec<String>,
) -> Result<HashMap<String, String>> {
    let kind = if reference.value["kind"] == "Secret" { Kind::SECRET } else { Kind::CONFIG_MAP };
    let identity =
        resource.identity.neighbour(kind, reference.get("name").str().unwrap_or_default());
    let Some(value) = resource.setting(gate, &identity)? else {
        ensure!(
            reference.value["optional"] == true,
            "it reads {identity}, which is in neither the change nor the cluster"
        );
        return Ok(HashMap::new());
    };
    let mut objects = no_objects(None);
    let id = objects.push(value)?;
    let entry =
        |key: &str| Some((key.to_owned(), String::from_utf8(data_value(&objects[id], key)?).ok()?));
    let data: HashMap<_, _> = data_keys(&objects[id]).filter_map(entry).collect();
    if kind == Kind::SECRET {
        gate.secrets().learn(objects[id].value());
        secret_values.extend(data.values().cloned());
    }
    Ok(data)
}

fn applier(resource: &Resource, live: &Value) -> Applier {
    let spec = resource.spec().value;
    let prunes = spec["prune"] == true;
    let mode = match (resource.is_deleted, spec["deletionPolicy"].as_str()) {
        (true, _) if spec["suspend"] == true => InventoryMode::Keeps,
        (true, Some("Orphan")) => InventoryMode::Keeps,
        (true, Some("Delete" | "WaitForTermination")) => InventoryMode::DeletesAll,
        (true, _) if prunes => InventoryMode::DeletesAll,
        (false, _) if prunes => InventoryMode::Prunes,
        _ => InventoryMode::Keeps,
    };
    // An id is `NAMESPACE_NAME_GROUP_KIND`, with `__` for a colon in the name.
    let query = |entry: Field| {
        let (namespace, rest) = entry.get("id").str()?.split_once('_')?;
        let (kind, group, name) = rest.rsplitn(3, '_').collect_tuple()?;
        let identity = Identity::new(
            Kind::new(group, kind),
            Some(namespace).filter(|name| !name.is_empty()),
            &name.replace("__", ":"),
        );
        Some(Query::Objects { identity, version: entry.get("v").text()? })
    };
    let objects =
        Field::root(live).at("status.inventory.entries").items().filter_map(query).collect();
    Applier {
        pruning: Some(Pruning::Inventory(Inventory {
            owner: Owner::Kustomization(resource.identity.clone()),
            objects,
            mode,
        })),
        recreates_on_rejection: spec["force"] == true,
        ..Applier::new(Tool::Flux, Some(Method::ServerSide))
    }
}

fn build(gate: &Gate, resource: &Resource, variables: &HashMap<String, String>) -> Result<String> {
    let spec = resource.spec();
    let (source, path) = (
        spec.at("sourceRef.name").str().unwrap_or_default(),
        spec.get("path").str().unwrap_or("."),
    );
    let place = gate.checkouts.place(source, path)?;
    let mut kustomization = match programs::kustomization_in(&place.folder)? {
        Some(own) => own,
        None => match manifests_in(&place.folder)? {
            resources if resources.is_empty() => return Ok(String::new()),
            resources => json!({"resources": resources}),
        },
    };
    for (key, setting) in [
        ("namespace", "targetNamespace"),
        ("namePrefix", "namePrefix"),
        ("nameSuffix", "nameSuffix"),
    ] {
        if spec.get(setting).has_content() {
            kustomization[key] = spec.value[setting].clone();
        }
    }
    for (list, key) in [("patches", None), ("components", None), ("images", Some("name"))] {
        extend_list(&mut kustomization, list, spec.get(list).as_slice(), key);
    }
    let built = programs::kustomize_build_as(&place, &kustomization, &[])?;
    let mut manifests = String::new();
    for object in input::objects_of(&[super::source(built)], None)?.iter() {
        let mut value = object.value().clone();
        if !variables.is_empty() && !object.has_mark(keys::FLUX_SUBSTITUTE, "disabled") {
            let text = substituted(&yaml::block(&value), variables)
                .with_context(|| object.identity.to_string())?;
            value = programs::parse_yaml(&text)
                .with_context(|| format!("{} after its substitution", object.identity))?;
        }
        if spec.get("commonMetadata").is_set() {
            json_patch::merge(&mut value["metadata"], &spec.value["commonMetadata"]);
        }
        manifests += &format!("---\n{}", yaml::block(&value));
    }
    Ok(manifests)
}

/// With no kustomization file, Flux takes each YAML file, and each folder that has such a file.
fn manifests_in(folder: &Path) -> Result<Vec<String>> {
    let (mut found, mut walk) =
        (Vec::new(), WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter());
    while let Some(entry) = walk.next().transpose()? {
        let path = entry.path();
        let is_a_base = input::KUSTOMIZATIONS.iter().any(|name| path.join(name).exists());
        // Flux leaves these out of every artifact.
        let is_left_out = [".git", ".github", ".circleci", ".sops.yaml", ".gitlab-ci.yml"]
            .iter()
            .any(|name| entry.file_name() == *name);
        if entry.file_type().is_dir() && (is_a_base || is_left_out) {
            walk.skip_current_dir();
        }
        if !is_left_out
            && (is_a_base
                || path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml"))
        {
            found.push(path.strip_prefix(folder)?.display().to_string());
        }
    }
    Ok(found)
}
