//! PVCs that could lose their data, PVCs that nothing uses, and volumes that have lost their PVC.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde_json::json;

use super::inventory::Inventory;
use super::risk::Risk;
use crate::catalog::{Catalog, Storage, mounts};
use crate::changeset::live::tracking;
use crate::findings::{Advice, Command, Finding, Id, Phase, Severity};
use crate::guards::{USER_KINDS, retain_volumes};
use crate::manifest::{Field, Identity, Kind, Object, Quantity, keys};

pub fn unprotected(inventory: &Inventory) -> Vec<Risk> {
    let uninstalled_by: HashMap<_, _> = (inventory.releases.iter())
        .flat_map(|release| release.uninstalled.iter().map(|it| (it, &release.identity.name)))
        .collect();
    let risk = |pvc: &Object| {
        let volume = inventory.get(&Identity::new(
            Kind::VOLUME,
            None,
            pvc.root().at("spec.volumeName").str()?,
        ))?;
        let policy = volume
            .root()
            .at("spec.persistentVolumeReclaimPolicy")
            .str()
            .filter(|policy| *policy != "Retain")?;
        let namespace = Identity::new(Kind::NAMESPACE, None, pvc.identity.namespace.as_deref()?);
        let release = uninstalled_by.get(&pvc.identity).or(uninstalled_by.get(&namespace));
        let (severity, cause) = match release
            .map(|name| format!("uninstalling release {name}"))
            .or_else(|| other_deleter(pvc))
        {
            Some(cause) => (Severity::Warning, cause),
            None => (Severity::Note, "deleting the PVC or its namespace".into()),
        };
        let name = &volume.identity.name;
        let finding = Finding::new(
            Id::UnprotectedData,
            severity,
            format!("{cause} would destroy its data (reclaim policy {policy})"),
        );
        let mut finding = finding
            .about(&pvc.identity)
            .advise(retain(&[name]).curing(Phase::Mark, &volume.identity));
        if let Some(release) = release {
            finding = finding.advise(format!("to keep the PVC too, add --protect when you next upgrade release {release} with `unclobber helm`"));
        }
        Some(Risk {
            size: size_of(pvc),
            volume_to_retain: Some(name.clone()),
            ..Risk::new(finding)
        })
    };
    lasting_claims(inventory).filter_map(|pvc| risk(&pvc)).collect()
}

/// The advice to keep the data of `volumes` when their PVCs are deleted.
pub fn retain(volumes: &[&str]) -> Advice {
    Advice::to_run("keep the data when a PVC is deleted", [retain_volumes(volumes)])
}

/// What would delete the PVC, other than Helm or a person.
fn other_deleter(pvc: &Object) -> Option<String> {
    if let Some(owner) = owners(pvc).next() {
        return Some(format!("deleting {} {}", owner.get("kind").str()?, owner.get("name").str()?));
    }
    let is_protected =
        pvc.sync_options().contains("Prune=false") && pvc.sync_options().contains("Delete=false");
    let app = if is_protected { None } else { tracking::app_of(pvc.value()) };
    let labels = pvc.root().at("metadata.labels");
    let may_be_pruned = [pvc.annotation(keys::FLUX_PRUNE), labels.get(keys::FLUX_PRUNE).str()]
        .iter()
        .all(|mark| *mark != Some("disabled"));
    let kustomization = if may_be_pruned { labels.get(keys::FLUX_NAME).str() } else { None };
    app.map(|app| format!("pruning by the Argo CD app {app}"))
        .or(kustomization.map(|name| format!("pruning by the Flux Kustomization {name}")))
}

pub fn unused(inventory: &Inventory, catalog: &Catalog) -> Vec<Risk> {
    if !USER_KINDS.into_iter().all(|kind| inventory.could_read(kind)) {
        return Vec::new();
    }
    // A StatefulSet would use any ordinal after scaling up, so its PVCs go by what comes before that.
    let (mut names, mut prefixes) = (HashSet::new(), HashSet::new());
    for workload in inventory.users_of_claims(catalog) {
        let within = |name: String| (workload.identity.namespace.clone(), name);
        for mount in mounts(&workload, catalog) {
            match mount.storage {
                Storage::Claim(name) => _ = names.insert(within(name.into())),
                Storage::Template(patterns) => {
                    prefixes.extend(patterns.iter().map(|pattern| within(pattern.prefix())))
                }
                Storage::Scratch => {}
            }
        }
    }
    let is_unused = |pvc: &Object| {
        let Identity { namespace, name, .. } = &pvc.identity;
        let prefix = name.trim_end_matches(|character: char| character.is_ascii_digit());
        // An operator may start pods for the PVCs that it owns.
        !names.contains(&(namespace.clone(), name.clone()))
            && !prefixes.contains(&(namespace.clone(), prefix.into()))
            && owners(pvc).next().is_none()
    };
    let risk = |pvc: Object| {
        let has_data = pvc.root().at("spec.volumeName").has_content();
        let (severity, message) = match has_data {
            true => (Severity::Warning, "no workload uses its data"),
            false => (Severity::Note, "no workload uses it, and it has no volume"),
        };
        let question = format!("only if you are sure that nobody needs PVC {}", pvc.identity.name);
        let delete = Advice::to_run(question, [Command::on(&pvc.identity, "delete", [])]);
        let finding = Finding::new(Id::UnusedClaim, severity, message).about(&pvc.identity);
        Risk { size: size_of(&pvc), ..Risk::new(finding.advise(delete)) }
    };
    lasting_claims(inventory).filter(is_unused).map(risk).collect()
}

pub fn released_volumes(inventory: &Inventory, only_in: Option<&str>) -> Vec<Risk> {
    let risk = |volume: Object| {
        let (spec, name) = (volume.root().get("spec"), &volume.identity.name);
        let namespace = spec
            .at("claimRef.namespace")
            .str()
            .filter(|namespace| only_in.is_none_or(|only| only == *namespace))?;
        let old_name = spec.at("claimRef.name").str()?;
        let is_taken =
            inventory.get(&Identity::new(Kind::PVC, Some(namespace), old_name)).is_some();
        let claim = if is_taken { format!("{old_name}-recovered") } else { old_name.into() };
        let reserve = json!({"spec": {"persistentVolumeReclaimPolicy": "Retain", "claimRef": {"name": claim, "uid": null, "resourceVersion": null}}});
        let pvc = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": claim}, "spec": {
            "volumeName": name,
            "storageClassName": spec.get("storageClassName").str().unwrap_or_default(),
            "accessModes": spec.value["accessModes"],
            "volumeMode": spec.value["volumeMode"],
            "resources": {"requests": spec.value["capacity"]},
        }});
        let fate = match spec.get("persistentVolumeReclaimPolicy").str() {
            Some("Retain") => "the data is still there",
            _ => "its reclaim policy may destroy the data at any moment",
        };
        let finding =
            Finding::warning(Id::ReleasedVolume, format!("its PVC {old_name} is gone, and {fate}"))
                .about(&volume.identity)
                .advise(Advice::to_run(
                    format!("reserve volume {name} for a new PVC"),
                    [Command::patch(&volume.identity, &reserve)],
                ))
                .advise(Advice::to_run(
                    format!("then create PVC {claim}"),
                    [Command::kubectl(Some(namespace), ["create", "-f", "-"]).reading(&pvc)],
                ));
        Some(Risk {
            namespace: namespace.into(),
            size: Quantity::of(&spec.at("capacity.storage")),
            ..Risk::new(finding)
        })
    };
    let is_released = |volume: &Object| {
        matches!(volume.root().at("status.phase").str(), Some("Released" | "Failed"))
    };
    inventory.of_kind(Kind::VOLUME).filter(is_released).filter_map(risk).collect()
}

/// Without generic ephemeral volumes, which belong to one pod.
fn lasting_claims(inventory: &Inventory) -> impl Iterator<Item = Object> {
    let is_ephemeral = |pvc: &Object| {
        owners(pvc).any(|owner| {
            owner.value["kind"] == "Pod"
                && owner
                    .get("name")
                    .str()
                    .is_some_and(|pod| pvc.identity.name.starts_with(&format!("{pod}-")))
        })
    };
    inventory.of_kind(Kind::PVC).filter(move |pvc| !is_ephemeral(pvc))
}

fn owners(object: &Object) -> impl Iterator<Item = Field<'_>> {
    object.root().at("metadata.ownerReferences").items()
}

fn size_of(pvc: &Object) -> Option<Quantity> {
    Quantity::of(&pvc.root().at("status.capacity.storage"))
}
