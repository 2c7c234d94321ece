//! The objects of a run, and what has been done to them.

use std::collections::HashMap;
use std::ops::Index;

use anyhow::Result;
use json_patch::PatchOperation;
use serde_json::Value;

use super::identity::NotAnObject;
use super::{Field, Identity, Kind, keys, patch};

/// Stays valid whatever is added or dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(usize);

#[derive(Debug, Clone)]
pub struct Object {
    pub id: ObjectId,
    pub identity: Identity,
    pub value: Value,
    state: State,
    /// New objects that go ahead of this one.
    ahead: Vec<ObjectId>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    AsRead,
    Changed,
    Dropped,
}

impl Object {
    pub fn root(&self) -> Field<'_> {
        Field::root(&self.value)
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.identity.is(kind)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.value["metadata"]["annotations"][key].as_str()
    }

    /// What `kubectl apply` recorded of its last run, or null.
    pub fn last_applied(&self) -> Value {
        self.annotation(keys::LAST_APPLIED)
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default()
    }

    pub fn is_hook(&self) -> bool {
        keys::HOOKS.iter().any(|key| self.annotation(key).is_some())
    }

    pub fn is_changed(&self) -> bool {
        self.state == State::Changed
    }

    pub fn is_dropped(&self) -> bool {
        self.state == State::Dropped
    }

    /// kustomize passes such objects to plugins, but leaves them out of its build.
    fn is_local_config(&self) -> bool {
        self.annotation(keys::LOCAL_CONFIG).is_some_and(|flag| flag != "false")
    }
}

#[derive(Debug, Clone, Default)]
pub struct Objects {
    all: Vec<Object>,
    /// New objects that go ahead of everything.
    first: Vec<ObjectId>,
    default_namespace: Option<String>,
}

impl Objects {
    pub fn new(default_namespace: Option<&str>) -> Self {
        Self { default_namespace: default_namespace.map(Into::into), ..Self::default() }
    }

    /// Adds an object of the input.
    pub fn push(&mut self, value: Value) -> Result<ObjectId, NotAnObject> {
        let id = ObjectId(self.all.len());
        let identity = Identity::of(&value, self.default_namespace.as_deref())?;
        self.all.push(Object { id, identity, value, state: State::AsRead, ahead: Vec::new() });
        Ok(id)
    }

    /// Adds a new object ahead of `before`, or of everything.
    pub fn insert(&mut self, value: Value, before: Option<ObjectId>) -> Result<ObjectId> {
        let id = self.push(value)?;
        before.map_or(&mut self.first, |before| &mut self.all[before.0].ahead).push(id);
        Ok(id)
    }

    /// Applies `operations`, and returns those that did something, as plain RFC 6902.
    pub fn patch(
        &mut self,
        id: ObjectId,
        operations: Vec<PatchOperation>,
    ) -> Result<Vec<PatchOperation>> {
        let object = &mut self.all[id.0];
        let applied = patch::apply(&mut object.value, operations)?;
        if !applied.is_empty() {
            object.identity = Identity::of(&object.value, self.default_namespace.as_deref())?;
            object.state = State::Changed;
        }
        Ok(applied)
    }

    /// Records that the object's text will change, though its value has not.
    pub fn touch(&mut self, id: ObjectId) {
        self.all[id.0].state = State::Changed;
    }

    pub fn drop(&mut self, id: ObjectId) {
        self.all[id.0].state = State::Dropped;
    }

    /// The objects that will be applied: those of the input in order, then the new ones.
    pub fn iter(&self) -> impl Iterator<Item = &Object> {
        self.all.iter().filter(|object| !object.is_dropped() && !object.is_local_config())
    }

    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        self.all.get(id.0)
    }

    pub fn ids_by_identity(&self) -> HashMap<Identity, ObjectId> {
        self.iter().map(|object| (object.identity.clone(), object.id)).collect()
    }

    pub fn of_kind<'a>(&'a self, kind: Kind<'a>) -> impl Iterator<Item = &'a Object> {
        self.iter().filter(move |object| object.is(kind))
    }

    /// The new objects that go ahead of `id`, or of everything, in order.
    pub fn ahead_of(&self, id: Option<ObjectId>) -> Vec<&Object> {
        let direct = id.map_or(&self.first, |id| &self[id].ahead);
        let with_theirs =
            |&new: &ObjectId| self.ahead_of(Some(new)).into_iter().chain([&self[new]]);
        direct.iter().flat_map(with_theirs).collect()
    }
}

impl Index<ObjectId> for Objects {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.all[id.0]
    }
}
