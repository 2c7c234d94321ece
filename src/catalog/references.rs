//! The objects that pods read or run as. Operators use Kubernetes' own shapes for these.

use super::{Catalog, pods};
use crate::manifest::{Field, Identity, Kind, Object};

pub struct Reference<'a> {
    pub target: Identity,
    /// The field that names it, or the map that does.
    pub field: Field<'a>,
}

impl Reference<'_> {
    pub fn is_optional(&self) -> bool {
        self.field.value["optional"] == true
    }
}

pub fn references<'a>(object: &'a Object, catalog: &Catalog) -> Vec<Reference<'a>> {
    let kind = object.identity.kind();
    let has_pods = kind.is_custom() || catalog.row(kind).is_some_and(|row| !row.pods.is_empty());
    let mut pending = Vec::from_iter(has_pods.then(|| object.root().get("spec")));
    let env_files =
        catalog.env_file(kind).into_iter().flat_map(|row| row.secret.fields(&object.root()));
    let mut named: Vec<_> = env_files.map(|field| (Kind::SECRET, field.str(), field)).collect();
    while let Some(field) = pending.pop() {
        let name =
            ["secretName", "claimName", "name"].iter().find_map(|key| field.value[key].as_str());
        match target_kind(&field) {
            Some(Kind::SERVICE_ACCOUNT) => named.push((Kind::SERVICE_ACCOUNT, field.str(), field)),
            Some(kind) if name.is_some() => {
                named.push((kind, name, field));
            }
            _ => pending.extend(field.children()),
        }
    }
    let reference = |(kind, name, field): (_, Option<&str>, _)| {
        Some(Reference { target: object.identity.neighbour(kind, name?), field })
    };
    named.into_iter().rev().filter_map(reference).collect()
}

fn target_kind(field: &Field) -> Option<Kind<'static>> {
    let list = field.pointer.parent().and_then(|list| list.last());
    match field.pointer.last()?.encoded() {
        "secret" | "secretRef" | "secretKeyRef" | "nodePublishSecretRef" => Some(Kind::SECRET),
        "configMap" | "configMapRef" | "configMapKeyRef" => Some(Kind::CONFIG_MAP),
        "persistentVolumeClaim" => Some(Kind::PVC),
        "serviceAccount" | "serviceAccountName" => Some(Kind::SERVICE_ACCOUNT),
        _ => list.is_some_and(|list| list.encoded() == "imagePullSecrets").then_some(Kind::SECRET),
    }
}

pub fn images<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Field<'a>> {
    let containers = pods(object, catalog).into_iter().flat_map(|pod| pod.containers);
    containers.map(|container| container.field.get("image")).collect()
}

/// The name of an image, without its registry, folders, tag or digest.
pub fn program(image: &str) -> &str {
    let name = image.rsplit('/').next().unwrap_or(image);
    name.split([':', '@']).next().unwrap_or(name)
}
