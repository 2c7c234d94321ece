//! An earlier render stands in for the cluster. Its objects are taken to exist, and its claims to be
//! bound.

use serde_json::{Value, json};

use crate::catalog::{Catalog, Claim, NamePattern, lasting_claims};
use crate::manifest::{Kind, Object, keys};

/// More PVCs of one template show no more, and would make a snapshot long.
const MAX_PVCS: usize = 20;

/// `object` as the cluster holds it once it has been applied.
pub fn applied(object: &Object) -> Value {
    let mut value = object.value().clone();
    let record = json!({"annotations": {keys::LAST_APPLIED: value.to_string()}});
    json_patch::merge(&mut value["metadata"], &record);
    if let Some(namespace) = &object.identity.namespace {
        value["metadata"]["namespace"] = namespace.as_str().into();
    }
    if object.is(Kind::PVC) {
        value["status"] = json!({"phase": "Bound"});
    }
    value
}

/// The bound PVCs that exist because `object` does.
pub fn bound_claims(object: &Object, catalog: &Catalog) -> Vec<Value> {
    if object.is(Kind::PVC) {
        return vec![applied(object)];
    }
    let mut pvcs = Vec::new();
    for claim in &lasting_claims(object, catalog) {
        let names = claim.pvcs.iter().flat_map(NamePattern::names).take(MAX_PVCS);
        pvcs.extend(names.map(|name| bound_claim(object, claim, &name)));
    }
    pvcs
}

fn bound_claim(owner: &Object, claim: &Claim, name: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": Kind::PVC.name,
        "metadata": {"name": name, "namespace": owner.identity.namespace},
        "spec": {"storageClassName": claim.class().name(), "resources": {"requests": {"storage": claim.size()}}},
        "status": {"phase": "Bound"},
    })
}

/// A PVC that `user` mounts, and of which nothing else is known.
pub fn mounted_claim(user: &Object, name: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": Kind::PVC.name,
        "metadata": {"name": name, "namespace": user.identity.namespace},
        "spec": {},
        "status": {"phase": "Bound"},
    })
}
