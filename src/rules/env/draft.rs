//! The Secret that holds one workload's lifted values. Its name and keys live on in clusters,
//! so the way they are derived never changes.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::catalog::{Container, SecretValue, runs_once};
use crate::findings::{Edit, Finding, Id};
use crate::manifest::names::{self, MAX_NAME_BYTES};
use crate::manifest::{Field, Identity, Object, keys};
use crate::rules::literal;

const MAX_BYTES: usize = 1 << 20;
/// `kubectl apply` copies the data, in base64, into an annotation of at most 256 KiB.
const MAX_BYTES_CLIENT_SIDE: usize = 190 << 10;
const DIGEST_DIGITS: usize = 10;

pub struct Draft<'a> {
    pub name: String,
    workload: &'a Object,
    /// What the stream already has under this name.
    existing: Option<&'a Object>,
    values: IndexMap<String, String>,
    /// The keys whose values a later tool must find, so that they are not encoded.
    readable: HashSet<String>,
}

impl<'a> Draft<'a> {
    pub fn name_for(workload: &Object) -> String {
        let prefix = workload.value()["metadata"]["generateName"].as_str().unwrap_or_default();
        let Identity { name, kind, .. } = &workload.identity;
        let name = if name.is_empty() { prefix.trim_end_matches('-') } else { name };
        let wanted = format!("{name}-{}-env", kind.to_lowercase());
        if names::is_subdomain(&wanted) {
            return wanted;
        }
        let readable =
            wanted.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        with_digest(readable.trim_start_matches('-'), &wanted)
    }

    /// Whether we made `secret` for a workload of this kind.
    pub fn serves(secret: &Object, workload: &Object) -> bool {
        secret.annotation(keys::ENV_OF) == Some(&workload.identity.kind().to_string())
    }

    pub fn new(workload: &'a Object, name: String, existing: Option<&'a Object>) -> Self {
        Self { name, workload, existing, values: IndexMap::new(), readable: HashSet::new() }
    }

    /// The key of this Secret that `variable` already refers to.
    pub fn key_of<'v>(&self, variable: &Field<'v>) -> Option<&'v str> {
        let reference = &variable.value["valueFrom"]["secretKeyRef"];
        reference["key"]
            .as_str()
            .filter(|_| self.existing.is_some() && reference["name"] == *self.name)
    }

    /// Whether the stream has this Secret, or will.
    pub fn is_used(&self) -> bool {
        self.existing.is_some() || self.has_values()
    }

    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    /// `variable` is where `value` comes from.
    pub fn store(&mut self, key: String, value: String, variable: &Field) {
        if variable.get("value").str().is_some_and(literal::must_stay_readable) {
            self.readable.insert(key.clone());
        }
        self.values.insert(key, value);
    }

    pub fn new_key(&self, container: &Container, variable: &str, value: &str) -> String {
        let wanted = format!("{}.{variable}", container.name);
        let readable = wanted.replace(|c| !names::is_secret_key_character(c), "_");
        let readable = readable.trim_start_matches('.');
        let is_valid = readable == wanted && wanted.len() <= MAX_NAME_BYTES;
        let mut key = if is_valid { wanted.clone() } else { with_digest(readable, &wanted) };
        // Two pods of one custom resource can have containers of the same name.
        while self.holds_other_value(&key, value) {
            key = with_digest(readable, &format!("{}/{key}", container.env.pointer));
        }
        key
    }

    /// Why this Secret cannot be made. `rival` is another workload that wants the same name.
    pub fn problem(&self, rival: Option<&Identity>) -> Option<Finding> {
        let name = &self.name;
        let bytes: usize = self.values.values().map(String::len).sum();
        let (taken, large) = (Id::SecretNameTaken, Id::SecretTooLarge);
        let finding = if let Some(rival) = rival {
            let message = format!("its values would go into Secret {name}, as do those of {rival}");
            let advice = "rename one of the two, or `exclude` it from the env rule";
            Finding::error(taken, message).advise(advice)
        } else if self.existing.is_some_and(|secret| !Self::serves(secret, self.workload)) {
            Finding::error(taken, format!("its values would replace Secret {name} in the input"))
                .advise("rename that Secret, or `exclude` this workload from the env rule")
        } else if bytes > MAX_BYTES {
            Finding::error(large, format!("Secret {name} would exceed 1 MiB"))
                .advise("list the largest values under `except`")
        } else if bytes > MAX_BYTES_CLIENT_SIDE {
            let message = format!("Secret {name} is too large for client-side `kubectl apply`");
            let advice =
                "apply with --server-side or Helm, or list the largest values under `except`";
            Finding::warning(large, message).advise(advice)
        } else {
            return None;
        };
        Some(finding.on(self.workload))
    }

    pub fn finish(self) -> Edit {
        if let Some(secret) = self.existing {
            let root = secret.root();
            let set = |(key, value): (&String, &String)| match self.readable.contains(key) {
                true => SecretValue::Text(root.get("stringData").get(key)).set(value),
                false => SecretValue::of(&root, key).set(value),
            };
            return Edit::patch(secret, self.values.iter().map(set));
        }
        let metadata = metadata_for(self.workload, &self.name);
        let mut value =
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": "Opaque"});
        for (key, text) in self.values {
            match self.readable.contains(&key) {
                true => value["stringData"][key] = text.into(),
                false => value["data"][key] = BASE64_STANDARD.encode(text).into(),
            }
        }
        Edit::Insert { value, before: Some(self.workload.id) }
    }

    fn holds_other_value(&self, key: &str, value: &str) -> bool {
        let stored = self.existing.and_then(|secret| SecretValue::of(&secret.root(), key).bytes());
        self.values.contains_key(key) || stored.is_some_and(|stored| stored != value.as_bytes())
    }
}

pub fn metadata_for(workload: &Object, name: &str) -> Value {
    let own = workload.root().get("metadata");
    let mut metadata = json!({ "name": name });
    if own.get("namespace").has_content() {
        metadata["namespace"] = own.value["namespace"].clone();
    }
    // With the workload's labels, `kubectl apply -l` takes both or neither.
    let labels = own.get("labels").entries().filter(|(key, _)| !keys::is_bookkeeping(key));
    let labels: Map<_, _> = labels.map(|(key, field)| (key.into(), field.value.clone())).collect();
    if !labels.is_empty() {
        metadata["labels"] = labels.into();
    }
    metadata["annotations"] = annotations_for(workload).into_iter().collect();
    metadata
}

/// Has each host create the Secret before its workload, and keep it for as long.
fn annotations_for(workload: &Object) -> Vec<(&'static str, String)> {
    let mut annotations = vec![(keys::ENV_OF, workload.identity.kind().to_string())];
    for key in [
        keys::ARGO_SYNC_WAVE,
        keys::ARGO_HOOK,
        keys::ARGO_HOOK_DELETE_POLICY,
        keys::HELM_HOOK,
        keys::HELM_RESOURCE_POLICY,
        keys::FLUX_PRUNE,
    ] {
        annotations.extend(workload.annotation(key).map(|value| (key, value.into())));
    }
    if workload.annotation(keys::HELM_HOOK).is_some() {
        // Helm runs hooks of one weight by name, not by kind.
        let weight = workload.annotation(keys::HELM_HOOK_WEIGHT).unwrap_or_default();
        let weight = weight.parse::<i64>().unwrap_or(0).saturating_sub(1);
        annotations.push((keys::HELM_HOOK_WEIGHT, weight.to_string()));
        // Helm waits for a Job or a Pod, and only then deletes the hooks that succeeded.
        let ends = runs_once(workload.identity.kind());
        let policy =
            if ends { "before-hook-creation,hook-succeeded" } else { "before-hook-creation" };
        annotations.push((keys::HELM_HOOK_DELETE_POLICY, policy.into()));
    }
    let is_lifetime = |option: &&str| option.starts_with("Prune=") || option.starts_with("Delete=");
    let lifetime = workload.sync_options().filter(is_lifetime).join(",");
    annotations.extend((!lifetime.is_empty()).then_some((keys::ARGO_SYNC_OPTIONS, lifetime)));
    annotations
}

/// `readable`, which is ASCII, cut to fit beside a digest of `original` that keeps it unique.
fn with_digest(readable: &str, original: &str) -> String {
    let kept = readable.len().min(MAX_NAME_BYTES - DIGEST_DIGITS - 1);
    format!("{}-{}", &readable[..kept], &hex::encode(Sha256::digest(original))[..DIGEST_DIGITS])
}
