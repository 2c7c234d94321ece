//! A cluster can have many thousands of pods and Secrets. As text, each takes a tenth of the memory
//! that it takes as a tree.

use indexmap::IndexMap;
use serde_json::Value;

use crate::catalog::no_objects;
use crate::manifest::{Identity, Kind, Object, keys};

pub struct Packed {
    pub identity: Identity,
    json: Box<str>,
}

impl Packed {
    /// Leaves out the large parts that no audit reads. `None` if it is no object.
    pub fn new(mut value: Value) -> Option<Self> {
        let identity = Identity::of(&value).ok()?;
        // The times in `managedFields` tell whether a Secret has changed since it was saved.
        let is_saved = keys::annotation(&value, keys::SAVED).is_some();
        let metadata = value["metadata"].as_object_mut()?;
        if !is_saved {
            metadata.remove("managedFields");
        }
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.remove(keys::LAST_APPLIED);
        }
        if identity.is(Kind::POD) {
            value.as_object_mut()?.remove("status");
        }
        Some(Self { identity, json: value.to_string().into() })
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json).expect("it was written as JSON")
    }

    fn unpack(&self) -> Object {
        no_objects(None).alone(self.value()).expect("it has an identity")
    }
}

/// The objects of one kind, in the order of their list.
#[derive(Default)]
pub struct Shelf(IndexMap<Identity, Packed>);

impl Shelf {
    pub fn get(&self, identity: &Identity) -> Option<Object> {
        self.0.get(identity).map(Packed::unpack)
    }

    pub fn identities(&self) -> impl Iterator<Item = &Identity> {
        self.0.keys()
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> {
        self.0.values().map(Packed::unpack)
    }
}

impl FromIterator<Packed> for Shelf {
    fn from_iter<I: IntoIterator<Item = Packed>>(all: I) -> Self {
        Self(all.into_iter().map(|packed| (packed.identity.clone(), packed)).collect())
    }
}
