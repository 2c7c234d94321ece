//! The annotation that rolls pods when a lifted value changes.
//!
//! A change to what is hashed here would restart every user's pods. Tests pin it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use super::Secrets;
use super::draft::Draft;
use super::file::EnvFile;
use crate::catalog::{EnvFileRow, Pod, SecretValue, pods};
use crate::config::{Checksum, EnvRule, covering};
use crate::manifest::{Edit, Field, Id, Object, Outcome, keys, patch};
use crate::rules::{RulePass, View};

/// `$UNCLOBBER_CHECKSUM_KEY`.
pub struct ChecksumKey(Vec<u8>);

impl ChecksumKey {
    /// The key, if any of `rules` needs it.
    pub fn for_rules(rules: &[EnvRule], key: Option<std::ffi::OsString>) -> Result<Option<Self>> {
        let Some(rule) = rules.iter().find(|rule| rule.checksum == Some(Checksum::Keyed)) else {
            return Ok(None);
        };
        let key = key.filter(|key| !key.is_empty()).with_context(|| {
            format!("{}: `checksum: keyed` needs a key; set $UNCLOBBER_CHECKSUM_KEY, the same on every run", rule.origin.in_full())
        })?;
        Ok(Some(Self(key.into_encoded_bytes())))
    }
}

pub struct Checksums<'a> {
    rules: &'a [EnvRule],
    key: Option<&'a ChecksumKey>,
    secrets: Secrets,
}

impl<'a> Checksums<'a> {
    pub fn new(rules: &'a [EnvRule], key: Option<&'a ChecksumKey>, view: View) -> Self {
        Self { rules, key, secrets: Secrets::of(view.objects) }
    }
}

impl RulePass for Checksums<'_> {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome> {
        let mut targets = of_pods(object, &self.secrets, view);
        if let Some(row) = view.catalog.env_file(object.identity.kind()) {
            targets.extend(of_env_file(object, row, &self.secrets, view));
        }
        // Only a rule that could have lifted something here has a say.
        let has_say = |rule: &&EnvRule| {
            rule.into.is_none() && targets.iter().any(|target| target.concerns(rule))
        };
        let rules = covering(self.rules.iter().filter(has_say), object)?;
        let Some(last) = rules.last() else { return Ok(Outcome::default()) };
        let kind = rules.iter().rev().find_map(|rule| rule.checksum).unwrap_or_default();
        let key = self.key.filter(|_| kind == Checksum::Keyed);
        let set = |target: &Target| {
            patch::set(&target.annotations.get(keys::ENV_CHECKSUM), digest(&target.content, key))
        };
        let edit = Edit::patch(object, targets.iter().map(set));
        Ok(edit.because(Id::EnvChecksum, last.origin, "rolls the pods when a value changes"))
    }
}

/// One set of pods, and the named bytes whose change must roll them.
struct Target<'a> {
    annotations: Field<'a>,
    content: BTreeMap<String, Vec<u8>>,
    /// The variables that come from our Secret; `None` for an env file, which every rule concerns.
    variables: Option<Vec<&'a str>>,
}

impl Target<'_> {
    fn concerns(&self, rule: &EnvRule) -> bool {
        self.variables.as_ref().is_none_or(|names| names.iter().any(|name| rule.lifts(name)))
    }
}

fn of_pods<'a>(workload: &'a Object, secrets: &Secrets, view: View<'a>) -> Vec<Target<'a>> {
    let pods = pods(workload, view.catalog);
    if pods.is_empty() {
        return Vec::new();
    }
    let name = Draft::name_for(workload);
    let secret = secrets.beside(workload, &name).map(|id| &view.objects[id]);
    let Some(secret) = secret.filter(|secret| Draft::serves(secret, workload)) else {
        return Vec::new();
    };
    let target = |pod: &Pod<'a>| {
        let (mut variables, mut content) = (Vec::new(), BTreeMap::new());
        for (variable, item) in
            pod.containers.iter().flat_map(|container| super::variables(&container.env))
        {
            let reference = &item.value["valueFrom"]["secretKeyRef"];
            if let Some(key) = reference["key"].as_str().filter(|_| reference["name"] == *name) {
                variables.push(variable);
                let bytes = SecretValue::of(&secret.root(), key).bytes();
                content.insert(key.to_owned(), bytes.unwrap_or_default());
            }
        }
        let (annotations, variables) = (pod.annotations.clone(), Some(variables));
        (!content.is_empty()).then_some(Target { annotations, content, variables })
    };
    pods.iter().filter_map(target).collect()
}

fn of_env_file<'a>(
    resource: &'a Object,
    row: &EnvFileRow,
    secrets: &Secrets,
    view: View,
) -> Vec<Target<'a>> {
    let root = resource.root();
    // Sorted, since kustomize sorts keys and other hosts do not.
    let mut env = serde_json::Value::from_iter(
        row.env.fields(&root).iter().flat_map(Field::items).map(|item| item.value.clone()),
    );
    env.sort_all_objects();
    let file =
        EnvFile::of(resource, row, secrets, view.objects).map(|file| file.text).unwrap_or_default();
    let content =
        BTreeMap::from([("env".into(), env.to_string().into()), ("file".into(), file.into())]);
    let target = |annotations| Target { annotations, content: content.clone(), variables: None };
    row.annotations.fields(&root).into_iter().map(target).collect()
}

/// Each name and value goes in behind its length, so that no two contents give the same bytes.
fn digest(content: &BTreeMap<String, Vec<u8>>, key: Option<&ChecksumKey>) -> String {
    let mut message = Vec::new();
    for part in content.iter().flat_map(|(name, value)| [name.as_bytes(), value]) {
        message.extend((part.len() as u64).to_be_bytes());
        message.extend(part);
    }
    match key {
        None => hex::encode(Sha256::digest(message)),
        Some(ChecksumKey(key)) => {
            let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
            hex::encode(mac.chain_update(message).finalize().into_bytes())
        }
    }
}
