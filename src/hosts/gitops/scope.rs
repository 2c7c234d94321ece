//! What one app can see while we work out how to render it, and a record of what it has used.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::context::Gate;
use super::fields;
use super::files::{CommitSide, FileTree, Inputs};
use super::resource::Resource;
use crate::changeset::Query;
use crate::manifest::{Field, Identity, Kind, Object, keys};

/// What the apps of one commit put into one cluster. It outranks what is there now.
#[derive(Default, PartialEq)]
pub struct Declared {
    objects: HashMap<Identity, Value>,
    /// Secrets whose content only the cluster can know.
    promised: HashSet<Identity>,
    /// The apps that have been rendered. An object of theirs that is not in here will be pruned.
    pub rendered: HashSet<Identity>,
    /// What the base has, and this commit does not.
    pub dropped: HashSet<Identity>,
}

impl Declared {
    pub fn add(&mut self, object: &Object) {
        if object.root().has("sops") {
            self.promise(&object.identity);
        } else {
            self.objects.insert(object.identity.clone(), object.value().clone());
        }
    }

    pub fn promise(&mut self, identity: &Identity) {
        self.promised.insert(identity.clone());
    }

    pub fn get(&self, identity: &Identity) -> Option<&Value> {
        self.objects.get(identity)
    }

    pub fn identities(&self) -> impl Iterator<Item = &Identity> {
        self.objects.keys()
    }

    pub fn has(&self, identity: &Identity) -> bool {
        self.objects.contains_key(identity) || self.promised.contains(identity)
    }

    fn prunes(&self, identity: &Identity, live: &Value) -> bool {
        let label = |key| Field::root(live).at("metadata.labels").get(key).str();
        let kind = Kind::new("kustomize.toolkit.fluxcd.io", "Kustomization");
        let owner = label(keys::FLUX_NAME)
            .map(|name| Identity::new(kind, label(keys::FLUX_NAMESPACE), name));
        // A Secret that an operator makes can have the labels of the resource that asks for it.
        let is_owned = Field::root(live).at("metadata.ownerReferences").has_content();
        !self.has(identity)
            && !is_owned
            && owner.is_some_and(|owner| self.rendered.contains(&owner))
    }
}

/// An object that an app refers to.
pub enum Referred {
    Found(Value),
    Absent,
    /// It may well exist, and we cannot read it.
    Unknown,
}

/// All that has gone into a plan, beside the resource itself.
#[derive(Clone, Default, PartialEq)]
pub struct InputsUsed {
    pub files: Vec<FileTree>,
    /// Values and patches that are in no file.
    pub texts: Vec<String>,
    /// What we do not understand. The app can be rendered, but the render may be wrong.
    pub doubts: Vec<String>,
    /// The objects that it was rendered without.
    pub unknown: Vec<Identity>,
    /// What it has looked for, and no render so far has had. The name is empty for a whole list.
    pub missed: Vec<Identity>,
    /// The content of each object that it has read.
    pub settings: Vec<Value>,
}

pub struct AppScope<'a> {
    pub gate: &'a Gate,
    pub side: CommitSide,
    pub resource: &'a Resource,
    pub declared: &'a Declared,
    usage: RefCell<InputsUsed>,
}

impl<'a> AppScope<'a> {
    pub fn new(
        gate: &'a Gate,
        side: CommitSide,
        resource: &'a Resource,
        declared: &'a Declared,
    ) -> Self {
        Self { gate, side, resource, declared, usage: RefCell::default() }
    }

    pub fn into_usage(self) -> InputsUsed {
        self.usage.into_inner()
    }

    /// The `spec` of the app, or of an object that it refers to.
    pub fn read<T: DeserializeOwned>(&self, resource: &Value) -> Result<T> {
        let reading = fields::read(resource)?;
        let kind = resource["kind"].as_str().unwrap_or_default();
        let whose = if kind == self.resource.identity().kind {
            "its".into()
        } else {
            format!("its {kind}'s")
        };
        for path in reading.unknown {
            self.doubt(format!("unclobber does not know what {whose} field `{path}` does"));
        }
        Ok(reading.spec)
    }

    pub fn doubt(&self, why: String) {
        self.usage.borrow_mut().doubts.push(why);
    }

    pub fn use_files(&self, inputs: Inputs) -> FileTree {
        let files = inputs.into_tree();
        self.usage.borrow_mut().files.push(files.clone());
        files
    }

    pub fn use_text(&self, text: &Value) {
        self.usage.borrow_mut().texts.push(text.to_string());
    }

    pub fn lacks_a_setting(&self) -> bool {
        !self.usage.borrow().unknown.is_empty()
    }

    pub fn do_without(&self, identity: Identity) {
        let unknown = &mut self.usage.borrow_mut().unknown;
        if !unknown.contains(&identity) {
            unknown.push(identity);
        }
    }

    /// As the same commit has it, or else as the cluster has it.
    pub fn setting(&self, identity: &Identity, version: &str) -> Result<Referred> {
        let setting = self.find(identity, version)?;
        if let Referred::Found(object) = &setting {
            let content = ["spec", "data", "stringData"].map(|key| object[key].clone());
            self.usage.borrow_mut().settings.extend(content);
        }
        Ok(setting)
    }

    fn find(&self, identity: &Identity, version: &str) -> Result<Referred> {
        if let Some(declared) = self.declared.get(identity) {
            return Ok(Referred::Found(declared.clone()));
        }
        let Some(cluster) = &self.gate.cluster else {
            if !self.declared.has(identity) {
                self.usage.borrow_mut().missed.push(identity.clone());
            }
            let is_dropped = self.declared.dropped.contains(identity);
            return Ok(if is_dropped { Referred::Absent } else { Referred::Unknown });
        };
        Ok(
            match cluster
                .get(&Query::Objects { identity: identity.clone(), version: version.into() })?
            {
                Some(live) if self.declared.prunes(identity, &live) => Referred::Absent,
                Some(live) => Referred::Found(live),
                None if self.declared.has(identity) => Referred::Unknown,
                None => Referred::Absent,
            },
        )
    }

    /// The objects of one kind in a namespace. `labels` only narrows what is read from the cluster.
    pub fn settings(
        &self,
        kind: Kind,
        version: &str,
        namespace: Option<&str>,
        labels: &str,
    ) -> Result<Vec<Value>> {
        let mut found = std::collections::BTreeMap::new();
        match &self.gate.cluster {
            Some(cluster) => {
                for live in cluster.list(kind, version, namespace, labels)?.iter() {
                    found.insert(Identity::of(live)?, live.clone());
                }
            }
            None => self.usage.borrow_mut().missed.push(Identity::new(kind, namespace, "")),
        }
        // With no namespace, the cluster lists all of them too.
        let is_wanted = |identity: &Identity| {
            identity.is(kind)
                && namespace.is_none_or(|it| identity.namespace.as_deref() == Some(it))
        };
        let declared = self.declared.objects.iter().filter(|(identity, _)| is_wanted(identity));
        found.extend(declared.map(|(identity, value)| (identity.clone(), value.clone())));
        self.usage.borrow_mut().settings.extend(found.values().cloned());
        Ok(found.into_values().collect())
    }
}
