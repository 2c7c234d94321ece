//! Which container reads which volume at which path.

use serde_json::Value;

use super::rows::Catalog;
use super::{Claim, Container, NamePattern, Pod, claim_inputs, lasting_claims, pods, references};
use crate::manifest::{Field, Object};

#[derive(Clone)]
pub struct Mount<'a> {
    /// `None` where an operator makes the pods, so that only the claim is known.
    pub container: Option<Container<'a>>,
    /// The volume's name in the pod.
    pub volume: String,
    pub path: &'a str,
    /// The folder of the volume that appears at `path`.
    pub sub_path: &'a str,
    pub is_read_only: bool,
    pub storage: Storage<'a>,
    pub field: Field<'a>,
}

#[derive(Clone)]
pub enum Storage<'a> {
    /// One PVC, by name.
    Claim(&'a str),
    /// A PVC for each replica. These are their names.
    Template(Vec<NamePattern>),
    /// It starts empty in each pod: an `emptyDir` or a generic ephemeral volume.
    Scratch,
}

impl Mount<'_> {
    pub fn is_lasting(&self) -> bool {
        !matches!(self.storage, Storage::Scratch)
    }

    /// Whether the container is one that runs for as long as the pod does.
    pub fn is_of_a_main_container(&self) -> bool {
        self.container.as_ref().is_none_or(|container| !container.runs_first)
    }

    pub fn image(&self) -> Option<&str> {
        self.container.as_ref()?.field.get("image").str()
    }
}

/// The mounts of claims and of scratch volumes. Other kinds of volume hold no data of their own.
pub fn mounts<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Mount<'a>> {
    let templates = lasting_claims(object, catalog);
    let mut found = Vec::new();
    for pod in pods(object, catalog) {
        for container in &pod.containers {
            let lists = ["volumeMounts", "volumeDevices"].map(|list| container.field.get(list));
            for field in lists.iter().flat_map(Field::items) {
                let text = |keys: [&str; 2]| {
                    keys.iter().find_map(|key| field.get(key).str()).unwrap_or_default()
                };
                let volume = field.get("name").text().unwrap_or_default();
                let Some(storage) = storage_of(&volume, &pod, &templates) else { continue };
                found.push(Mount {
                    container: Some(container.clone()),
                    volume,
                    path: text(["mountPath", "devicePath"]).trim_end_matches('/'),
                    sub_path: text(["subPath", "subPathExpr"])
                        .trim_start_matches("./")
                        .trim_matches('/'),
                    is_read_only: field.value["readOnly"] == true,
                    storage,
                    field,
                });
            }
        }
    }
    let unmounted = |volume: &str, storage, field| Mount {
        container: None,
        volume: volume.into(),
        path: "",
        sub_path: "",
        is_read_only: false,
        storage,
        field,
    };
    let is_unmounted = |volume: &str| !found.iter().any(|mount| mount.volume == volume);
    let mut others = Vec::new();
    for claim in templates.iter().filter(|claim| is_unmounted(&claim.name)) {
        others.push(unmounted(
            &claim.name,
            Storage::Template(claim.pvcs.clone()),
            claim.spec.clone(),
        ));
    }
    for volume in pods(object, catalog).iter().flat_map(|pod| pod.volumes.items()) {
        let name = volume.get("name").text().unwrap_or_default();
        if let Some(claim) = volume.at("persistentVolumeClaim.claimName").str()
            && is_unmounted(&name)
        {
            others.push(unmounted(&name, Storage::Claim(claim), volume));
        }
    }
    found.extend(others);
    found
}

fn storage_of<'a>(name: &str, pod: &Pod<'a>, templates: &[Claim]) -> Option<Storage<'a>> {
    // A claim template wins over a volume of the same name.
    if let Some(template) = templates.iter().find(|claim| claim.name == name) {
        return Some(Storage::Template(template.pvcs.clone()));
    }
    let volume = pod.volumes.item_named(name)?;
    if let Some(claim) = volume.at("persistentVolumeClaim.claimName").str() {
        return Some(Storage::Claim(claim));
    }
    let is_scratch = |(key, source): (&str, Field)| {
        !source.is_set() || matches!(key, "name" | "emptyDir" | "ephemeral")
    };
    volume.entries().all(is_scratch).then_some(Storage::Scratch)
}

/// The fields that show where a workload keeps its data, and what it is. For a workload with no
/// claims, that is only the fields that show this.
pub fn mount_inputs<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Field<'a>> {
    let (mut fields, pods) = (claim_inputs(object, catalog), pods(object, catalog));
    for Pod { volumes, .. } in pods.iter().filter(|pod| !pod.volumes.pointer.is_root()) {
        match volumes.value {
            Value::Array(_) => {
                fields.extend(volumes.items().map(|volume| volume.get("persistentVolumeClaim")))
            }
            _ => fields.push(volumes.clone()),
        }
    }
    if mounts(object, catalog).iter().any(Mount::is_lasting) {
        for pod in pods.iter().filter(|pod| !pod.volumes.pointer.is_root()) {
            let keys = ["image", "volumeMounts", "volumeDevices"];
            fields.extend(
                pod.containers
                    .iter()
                    .flat_map(|container| keys.map(|key| container.field.get(key))),
            );
            fields.push(pod.labels.clone());
        }
        fields.extend(references(object, catalog).into_iter().map(|reference| reference.field));
    }
    fields
}
