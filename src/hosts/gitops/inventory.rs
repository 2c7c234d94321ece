//! What a controller has recorded of the objects that an app owns.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::context::Gate;
use super::resource::{AppKind, Resource};
use crate::changeset::Query;
use crate::manifest::{Field, Identity, Kind};

const APPLICATION: Kind = Kind::new("argoproj.io", "Application");

/// From the status of a live Application, Kustomization or ResourceSet.
pub fn recorded(live: &Value) -> Vec<Query> {
    let status = Field::root(live).get("status");
    let of_argo_cd = status.get("resources").items().filter_map(of_argo_cd);
    of_argo_cd.chain(status.at("inventory.entries").items().filter_map(of_flux)).collect()
}

/// A status from which `recorded` reads `objects`.
pub fn status_with(objects: &[Query]) -> Value {
    let entry = |query: &Query| {
        let Query::Objects { identity: Identity { group, kind, namespace, name }, version } = query
        else {
            return None;
        };
        Some(
            json!({"group": group, "version": version, "kind": kind, "namespace": namespace, "name": name}),
        )
    };
    json!({"resources": Vec::from_iter(objects.iter().filter_map(entry))})
}

fn of_argo_cd(entry: Field) -> Option<Query> {
    let text = |key| entry.get(key).str().filter(|text| !text.is_empty());
    let kind = Kind::new(text("group").unwrap_or_default(), text("kind")?);
    let identity = Identity::new(kind, text("namespace"), text("name")?);
    Some(Query::Objects { identity, version: text("version").unwrap_or("v1").into() })
}

/// An id is `NAMESPACE_NAME_GROUP_KIND`, with `__` for a colon in the name.
fn of_flux(entry: Field) -> Option<Query> {
    let (namespace, rest) = entry.get("id").str()?.split_once('_')?;
    let (kind, group, name) = rest.rsplitn(3, '_').collect_tuple()?;
    let namespace = Some(namespace).filter(|name| !name.is_empty());
    let identity = Identity::new(Kind::new(group, kind), namespace, &name.replace("__", ":"));
    Some(Query::Objects { identity, version: entry.get("v").text()? })
}

/// The apps in the cluster that `parent` has made, without their status.
pub fn live_children(gate: &Gate, parent: &Resource) -> Result<Vec<Resource>> {
    let Some(cluster) = &gate.cluster else { return Ok(Vec::new()) };
    let mut children = Vec::new();
    if parent.kind == AppKind::ApplicationSet {
        let Identity { namespace, name, .. } = parent.identity();
        let is_owned = |app: &&Value| {
            let mut owners = Field::root(app).at("metadata.ownerReferences").items();
            owners.any(|owner| {
                owner.value["kind"] == "ApplicationSet" && owner.value["name"] == **name
            })
        };
        let applications = cluster.list(APPLICATION, "v1alpha1", namespace.as_deref(), "")?;
        children.extend(applications.iter().filter(is_owned).cloned());
    } else {
        let is_an_app =
            |query: &&Query| query.identity().and_then(|it| AppKind::of(it.kind())).is_some();
        for query in
            recorded(&cluster.get(&parent.query())?.unwrap_or_default()).iter().filter(is_an_app)
        {
            children.extend(cluster.get(query)?);
        }
    }
    let as_written = |live: Value| {
        let metadata = &live["metadata"];
        let metadata = json!({"name": metadata["name"], "namespace": metadata["namespace"], "finalizers": metadata["finalizers"]});
        json!({"apiVersion": live["apiVersion"], "kind": live["kind"], "metadata": metadata, "spec": live["spec"]})
    };
    Ok(children
        .into_iter()
        .filter_map(|live| Resource::live(as_written(live), &parent.destination()))
        .collect())
}
