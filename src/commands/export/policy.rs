//! A ValidatingAdmissionPolicy that denies deleting what holds data, whoever asks.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::document;
use crate::catalog::{View, holds_data, is_cluster_scoped, lasting_claims, plural};
use crate::manifest::{Identity, Kind, Object, keys, names};

const API: &str = "admissionregistration.k8s.io/v1";
/// A collection's deletion names no object in its request, but has each as `oldObject`.
const KEY: &str = "request.kind.group + '/' + request.kind.kind + '/' + \
    (has(oldObject.metadata.namespace) ? oldObject.metadata.namespace : '') + '/' + oldObject.metadata.name";
/// The API server takes no expression of more than 100,000 characters.
const KEYS_IN_ONE_EXPRESSION: usize = 200;

/// What the server does with a deletion that would lose data.
#[derive(Clone, Copy)]
pub enum Enforcement {
    Deny,
    Warn,
}

struct AdmissionPolicy<'a> {
    name: String,
    /// The resources to look at, by API group.
    resources: BTreeMap<&'a str, BTreeSet<String>>,
    /// The object holds data if any of these expressions is true.
    signs: Vec<String>,
}

/// One policy whose size does not depend on what the cluster holds.
pub fn policy_for_all(namespace: Option<&str>, enforcement: Enforcement) -> Result<String> {
    let is_here = namespace.map_or("true".into(), |name| {
        format!("(request.kind.kind == 'Namespace' ? oldObject.metadata.name : oldObject.metadata.namespace) == '{name}'")
    });
    let is_ephemeral = "has(oldObject.metadata.ownerReferences) && oldObject.metadata.ownerReferences.exists(owner, \
        owner.kind == 'Pod' && oldObject.metadata.name.startsWith(owner.name + '-'))";
    let deletes_its_claims = "oldObject.?spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') == 'Delete'";
    let mut signs = vec![
        format!("request.kind.kind == 'PersistentVolumeClaim' && {is_here} && !({is_ephemeral})"),
        format!("request.kind.kind == 'StatefulSet' && {is_here} && {deletes_its_claims}"),
        format!("request.kind.kind == 'Namespace' && {is_here}"),
    ];
    let mut kinds = vec![Kind::PVC, Kind::STATEFUL_SET, Kind::NAMESPACE];
    if namespace.is_none() {
        signs.push("request.kind.kind == 'CustomResourceDefinition'".into());
        signs.push("request.kind.kind == 'PersistentVolume' && oldObject.?status.?phase.orValue('') == 'Bound'".into());
        kinds.extend([Kind::CRD, Kind::VOLUME]);
    }
    let name = ["unclobber-all"].into_iter().chain(namespace).join(".");
    AdmissionPolicy { name, resources: resources_of(kinds), signs }.text(enforcement)
}

/// A policy for the objects of the input.
pub fn policy(view: View, release: Option<&str>, enforcement: Enforcement) -> Result<String> {
    let holders =
        view.objects.iter().filter(|object| holds_data(object, view.catalog)).collect_vec();
    ensure!(!holders.is_empty(), "nothing in the input holds data, so there is no policy to print");
    let (mut named, mut patterns) = (BTreeSet::new(), BTreeSet::new());
    for holder in &holders {
        let identity = &holder.identity;
        ensure!(
            identity.namespace.is_some() || is_cluster_scoped(identity.kind()),
            "{identity} names no namespace, and a policy must; pass -n NAMESPACE"
        );
        named.insert(identity.clone());
        named.extend(
            identity.namespace.iter().map(|name| Identity::new(Kind::NAMESPACE, None, name)),
        );
        // The stream cannot show that a custom kind has no namespace.
        let may_lack_one =
            identity.kind().is_custom() && !holder.root().at("metadata.namespace").is_set();
        named.extend(may_lack_one.then(|| Identity { namespace: None, ..identity.clone() }));
        patterns.extend(pvc_patterns(holder, view));
    }
    let keys = named.iter().map(key).collect_vec();
    let mut signs = keys
        .chunks(KEYS_IN_ONE_EXPRESSION)
        .map(|keys| format!("variables.key in {:#}", json!(keys)))
        .collect_vec();
    let prefixes = patterns.into_iter().collect_vec();
    signs.extend(
        prefixes
            .chunks(KEYS_IN_ONE_EXPRESSION)
            .map(|prefixes| format!("variables.keyWithoutOrdinal in {:#}", json!(prefixes))),
    );
    // Deleting a CRD deletes its resources, and admission is not asked about those.
    let custom = holders
        .iter()
        .map(|holder| holder.identity.kind())
        .filter(|kind| kind.is_custom())
        .unique()
        .collect_vec();
    if !custom.is_empty() {
        let kinds = Value::from_iter(custom.iter().map(Kind::to_string));
        signs.push(format!("request.kind.kind == 'CustomResourceDefinition' && (oldObject.spec.names.kind + '.' + oldObject.spec.group) in {kinds}"));
    }
    let extra =
        prefixes.first().map(|_| Kind::PVC).into_iter().chain(custom.first().map(|_| Kind::CRD));
    let resources = resources_of(named.iter().map(Identity::kind).chain(extra));
    AdmissionPolicy { name: name_for(release, &named, &signs.concat()), resources, signs }
        .text(enforcement)
}

fn resources_of<'a>(
    kinds: impl IntoIterator<Item = Kind<'a>>,
) -> BTreeMap<&'a str, BTreeSet<String>> {
    let mut resources: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for kind in kinds {
        // Only a custom kind's CRD knows its plural.
        resources.entry(kind.group).or_default().insert(if kind.is_custom() {
            "*".into()
        } else {
            plural(kind)
        });
    }
    resources
}

impl AdmissionPolicy<'_> {
    fn text(self, enforcement: Enforcement) -> Result<String> {
        let Self { name, resources, signs } = self;
        let mark = keys::ALLOW_DELETE;
        let is_released =
            format!("oldObject.metadata.?annotations[?'{mark}'].orValue('') == 'true'");
        // Its Namespace has been released, and would otherwise never end.
        let is_ending =
            "namespaceObject != null && has(namespaceObject.metadata.deletionTimestamp)";
        let only_orphans = "request.kind.kind == 'StatefulSet' && has(request.options) && request.options.?propagationPolicy.orValue('') == 'Orphan'";
        let without_ordinal = "variables.key.matches('-[0-9]+$') ? variables.key.substring(0, variables.key.lastIndexOf('-')) : ''";
        let fixed = [
            ("key", KEY),
            ("keyWithoutOrdinal", without_ordinal),
            ("isReleased", &is_released),
            ("namespaceEnds", is_ending),
            ("onlyOrphans", only_orphans),
        ];
        let mut variables = fixed
            .map(|(name, expression)| json!({"name": name, "expression": expression}))
            .to_vec();
        variables.extend(signs.iter().enumerate().map(
            |(number, sign)| json!({"name": format!("holdsData{number}"), "expression": sign}),
        ));
        let holds_data =
            (0..signs.len()).map(|number| format!("variables.holdsData{number}")).join(" || ");
        let rule = |(group, resources)| json!({"apiGroups": [group], "apiVersions": ["*"], "operations": ["DELETE"], "resources": resources});
        let policy = json!({
            "apiVersion": API,
            "kind": "ValidatingAdmissionPolicy",
            "metadata": {"name": name},
            "spec": {
                "failurePolicy": "Fail",
                "matchConstraints": {"resourceRules": Value::from_iter(resources.into_iter().map(rule))},
                "variables": variables,
                "validations": [{
                    "expression": format!("!({holds_data}) || variables.isReleased || variables.namespaceEnds || variables.onlyOrphans"),
                    "message": format!("it holds data; to let it be deleted, annotate it with {mark}=true"),
                    "reason": "Forbidden",
                }],
            },
        });
        let action = match enforcement {
            Enforcement::Deny => "Deny",
            Enforcement::Warn => "Warn",
        };
        let binding = json!({
            "apiVersion": API,
            "kind": "ValidatingAdmissionPolicyBinding",
            "metadata": {"name": name},
            "spec": {"policyName": name, "validationActions": [action]},
        });
        let comment = "Apply these separately from the objects that they protect, so that they are not deleted together.";
        Ok(format!("{}---\n{}", document(comment, &policy)?, crate::yaml::block(&binding)))
    }
}

fn key(Identity { group, kind, namespace, name }: &Identity) -> String {
    format!("{group}/{kind}/{}/{name}", namespace.as_deref().unwrap_or_default())
}

/// The keys of a StatefulSet's PVCs, without their ordinals. An operator may delete its own PVCs as
/// a matter of course, and so may a scale-down.
fn pvc_patterns(holder: &Object, view: View) -> Vec<String> {
    let when_scaled = holder.root().at("spec.persistentVolumeClaimRetentionPolicy.whenScaled");
    let are_kept = holder.is(Kind::STATEFUL_SET) && *when_scaled.value != "Delete";
    let claims = lasting_claims(holder, view.catalog).into_iter().filter(|_| are_kept);
    claims
        .map(|claim| {
            key(&holder
                .identity
                .neighbour(Kind::PVC, &format!("{}-{}", claim.name, holder.identity.name)))
        })
        .collect()
}

/// Each set of objects gets a name of its own. So a new export never replaces the policy that
/// guards a claim which has since left the render.
fn name_for(release: Option<&str>, named: &BTreeSet<Identity>, expression: &str) -> String {
    let namespace =
        named.iter().find(|identity| identity.is(Kind::NAMESPACE)).map(|identity| &*identity.name);
    let digest = hex::encode(&Sha256::digest(expression)[..5]);
    let release = release.filter(|release| names::is_subdomain(release));
    ["unclobber"].into_iter().chain(namespace).chain(release).chain([&*digest]).join(".")
}
