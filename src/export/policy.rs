//! A ValidatingAdmissionPolicy that denies deleting what holds data, whoever asks.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::document;
use crate::catalog::{View, holds_data, is_cluster_scoped, lasting_claims, plural};
use crate::manifest::{Identity, Kind, Object, keys};

const API: &str = "admissionregistration.k8s.io/v1";
/// A collection's deletion names no object in its request, but has each as `oldObject`.
const KEY: &str = "request.kind.group + '/' + request.kind.kind + '/' + \
    (has(oldObject.metadata.namespace) ? oldObject.metadata.namespace : '') + '/' + oldObject.metadata.name";

pub fn policy(view: View, release: Option<&str>) -> Result<String> {
    let holders = view.objects.iter().filter(|it| holds_data(it, view.catalog)).collect_vec();
    ensure!(!holders.is_empty(), "nothing in the input holds data, so there is no policy to print");
    let (mut named, mut patterns) = (BTreeSet::new(), BTreeSet::new());
    for holder in holders {
        let identity = &holder.identity;
        ensure!(
            identity.namespace.is_some() || is_cluster_scoped(identity.kind()),
            "{identity} names no namespace, and a policy must; pass -n NAMESPACE"
        );
        named.insert(identity.clone());
        named.extend(identity.namespace.iter().map(|it| Identity::new(Kind::NAMESPACE, None, it)));
        // The stream cannot show that a custom kind has no namespace.
        let may_lack_one =
            identity.kind().is_custom() && !holder.root().at("metadata.namespace").is_set();
        named.extend(may_lack_one.then(|| Identity { namespace: None, ..identity.clone() }));
        patterns.extend(pvc_patterns(holder, view));
    }
    let mut resources: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for kind in named.iter().map(Identity::kind).chain(patterns.first().map(|_| Kind::PVC)) {
        // Only a custom kind's CRD knows its plural.
        let resource = if kind.is_custom() { "*".into() } else { plural(kind) };
        resources.entry(kind.group).or_default().insert(resource);
    }
    let rule = |(group, resources)| json!({"apiGroups": [group], "apiVersions": ["*"], "operations": ["DELETE"], "resources": resources});
    let listed = Value::from_iter(named.iter().map(key));
    let matches =
        patterns.iter().map(|it| format!(" || variables.key.matches({})", json!(it))).join("");
    let holds_data = format!("variables.key in {listed:#}{matches}");
    let mark = keys::ALLOW_DELETE;
    let is_released = format!(
        "has(oldObject.metadata.annotations) && '{mark}' in oldObject.metadata.annotations && oldObject.metadata.annotations['{mark}'] == 'true'"
    );
    // Its Namespace has been released, and would otherwise never end.
    let is_ending = "namespaceObject != null && has(namespaceObject.metadata.deletionTimestamp)";

    let name = name_for(release, &named, &holds_data);
    let policy = json!({
        "apiVersion": API,
        "kind": "ValidatingAdmissionPolicy",
        "metadata": {"name": name},
        "spec": {
            "failurePolicy": "Fail",
            "matchConstraints": {"resourceRules": Value::from_iter(resources.into_iter().map(rule))},
            "variables": [
                {"name": "key", "expression": KEY},
                {"name": "holdsData", "expression": holds_data},
                {"name": "isReleased", "expression": is_released},
                {"name": "namespaceEnds", "expression": is_ending},
            ],
            "validations": [{
                "expression": "!variables.holdsData || variables.isReleased || variables.namespaceEnds",
                "message": format!("it holds data; to let it be deleted, annotate it with {mark}=true"),
                "reason": "Forbidden",
            }],
        },
    });
    let binding = json!({
        "apiVersion": API,
        "kind": "ValidatingAdmissionPolicyBinding",
        "metadata": {"name": name},
        "spec": {"policyName": name, "validationActions": ["Deny"]},
    });
    let comment = "Apply these apart from what they protect, so that they are not deleted with it.";
    Ok(format!("{}---\n{}", document(comment, &policy)?, crate::yaml::block(&binding)))
}

fn key(Identity { group, kind, namespace, name }: &Identity) -> String {
    format!("{group}/{kind}/{}/{name}", namespace.as_deref().unwrap_or_default())
}

/// An operator may delete its own PVCs as a matter of course, and so may a scale-down.
fn pvc_patterns(holder: &Object, view: View) -> Vec<String> {
    let when_scaled = holder.root().at("spec.persistentVolumeClaimRetentionPolicy.whenScaled");
    let are_kept = holder.is(Kind::STATEFUL_SET) && *when_scaled.value != "Delete";
    let claims = lasting_claims(holder, view.catalog).into_iter().filter(|_| are_kept);
    let start = |name: &str| {
        key(&holder.identity.neighbour(Kind::PVC, &format!("{name}-{}-", holder.identity.name)))
    };
    claims.map(|claim| format!("^{}[0-9]+$", regex_lite::escape(&start(&claim.name)))).collect()
}

/// With no release to go by, each set of objects gets its own, so that none replaces another's.
fn name_for(release: Option<&str>, named: &BTreeSet<Identity>, expression: &str) -> String {
    let namespace = named.iter().find(|it| it.is(Kind::NAMESPACE)).map(|it| &*it.name);
    let digest = hex::encode(&Sha256::digest(expression)[..5]);
    let release = release.filter(|it| crate::manifest::names::is_subdomain(it));
    ["unclobber"].into_iter().chain(namespace).chain([release.unwrap_or(&digest)]).join(".")
}
