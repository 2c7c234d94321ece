//! The objects that an object needs: those that its pods read or run as, and those that its row names.

use std::path::Path;

use super::rows::Catalog;
use super::{Pod, pods};
use crate::manifest::{Field, Identity, Kind, Object};

pub struct Reference<'a> {
    pub target: Identity,
    /// The field that names it, or the map that does.
    pub field: Field<'a>,
}

impl<'a> Reference<'a> {
    pub fn is_optional(&self) -> bool {
        self.field.value["optional"] == true
    }

    /// The keys of a Secret or ConfigMap that it names. It may name none, and take all.
    pub fn keys(&self) -> Vec<&'a str> {
        let holders = self.field.get("items").items().chain([self.field.clone()]);
        holders.filter_map(|holder| holder.get("key").str()).collect()
    }
}

pub fn references<'a>(object: &'a Object, catalog: &Catalog) -> Vec<Reference<'a>> {
    let (kind, root) = (object.identity.kind(), object.root());
    let row = catalog.row(kind);
    let env_files = catalog.env_file(kind).into_iter().map(|row| &row.secret);
    let listed = row.into_iter().flat_map(|row| &row.secrets).chain(env_files);
    let mut named: Vec<_> =
        listed.flat_map(|path| path.fields(&root)).map(|field| (Kind::SECRET, field)).collect();
    let has_pods = kind.is_custom() || row.is_some_and(|row| !row.pods.is_empty());
    let mut pending = Vec::from_iter(has_pods.then(|| root.get("spec")));
    while let Some(field) = pending.pop() {
        match target_kind(&field).filter(|_| name_in(&field).is_some()) {
            Some(kind) => named.push((kind, field)),
            None => pending.extend(field.children()),
        }
    }
    let reference = |(kind, field): (Kind, Field<'a>)| {
        let namespace =
            if kind != Kind::PRIORITY_CLASS { object.identity.namespace.as_deref() } else { None };
        let namespace = field.value["namespace"].as_str().or(namespace);
        Some(Reference { target: Identity::new(kind, namespace, name_in(&field)?), field })
    };
    named.into_iter().rev().filter_map(reference).collect()
}

fn name_in<'a>(field: &Field<'a>) -> Option<&'a str> {
    let inner =
        || ["secretName", "claimName", "name"].iter().find_map(|key| field.value[key].as_str());
    field.str().or_else(inner).filter(|name| !name.is_empty())
}

/// Operators use Kubernetes' own shapes for references, so the key tells the kind.
fn target_kind(field: &Field) -> Option<Kind<'static>> {
    let list = field.pointer.parent().and_then(|list| list.last());
    let (key, is_map) = (field.pointer.last()?, field.value.is_object());
    match key.encoded() {
        "serviceAccount" | "serviceAccountName" if !is_map => Some(Kind::SERVICE_ACCOUNT),
        "priorityClassName" => Some(Kind::PRIORITY_CLASS),
        _ if !is_map => None,
        "secret" | "secretRef" | "secretKeyRef" => Some(Kind::SECRET),
        "configMap" | "configMapRef" | "configMapKeyRef" => Some(Kind::CONFIG_MAP),
        "persistentVolumeClaim" => Some(Kind::PVC),
        key if ["Secret", "SecretRef", "SecretKeyRef"].iter().any(|end| key.ends_with(end)) => {
            Some(Kind::SECRET)
        }
        _ => list.is_some_and(|list| list.encoded() == "imagePullSecrets").then_some(Kind::SECRET),
    }
}

pub fn images<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Field<'a>> {
    let containers = pods(object, catalog).into_iter().flat_map(|pod| pod.containers);
    containers.map(|container| container.field.get("image")).collect()
}

/// The Secrets and ConfigMaps that `pod` reads only when it starts, each with a key or `None` for
/// all. The kubelet updates any other mount while the pod runs.
pub fn read_at_start<'a>(
    object: &'a Object,
    pod: &Pod<'a>,
    catalog: &Catalog,
) -> Vec<(Identity, Option<&'a str>)> {
    let mut all = references(object, catalog);
    all.retain(|it| matches!(it.target.kind(), Kind::SECRET | Kind::CONFIG_MAP));
    let inside = |field: Field| {
        all.iter().filter(move |reference| reference.field.pointer.starts_with(&field.pointer))
    };
    let mut found = Vec::new();
    for container in &pod.containers {
        let in_env = inside(container.env.clone()).chain(inside(container.field.get("envFrom")));
        found.extend(in_env.map(|it| (it.target.clone(), it.field.get("key").str())));
        for mount in container.field.get("volumeMounts").items() {
            let volume = mount.get("name").str().and_then(|name| pod.volumes.item_named(name));
            let sub_path = mount.get("subPath").str().filter(|path| !path.is_empty());
            let Some(volume) = volume.filter(|_| sub_path.is_some() || mount.has("subPathExpr"))
            else {
                continue;
            };
            for reference in inside(volume) {
                let keys = keys_at(reference, sub_path);
                found.extend(keys.into_iter().map(|key| (reference.target.clone(), key)));
            }
        }
    }
    found
}

/// The keys that a volume shows at or below `sub_path`.
fn keys_at<'a>(source: &Reference<'a>, sub_path: Option<&'a str>) -> Vec<Option<&'a str>> {
    let items = source.field.get("items");
    if !items.has_content() {
        return vec![sub_path];
    }
    let is_shown = |item: &Field| {
        let path = item.get("path").str().unwrap_or_default();
        sub_path.is_none_or(|folder| Path::new(path).starts_with(folder))
    };
    items.items().filter(is_shown).map(|item| item.get("key").str()).collect()
}
