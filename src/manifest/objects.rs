//! The objects of a run, and what has been done to them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Index;

use anyhow::Result;
use json_patch::PatchOperation;
use serde_json::Value;

use super::body::Body;
use super::identity::NotAnObject;
use super::{Field, Identity, Kind, keys, patch};

/// Stays valid whatever is added or dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(usize);

#[derive(Debug, Clone)]
pub struct Object {
    pub id: ObjectId,
    pub identity: Identity,
    body: Body,
    as_read: Option<Box<Value>>,
    state: State,
    /// kustomize passes such objects to plugins, but leaves them out of its build.
    is_local_config: bool,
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
    pub fn value(&self) -> &Value {
        self.body.get()
    }

    /// The value for one look, which leaves a packed object packed.
    pub fn peek(&self) -> Cow<'_, Value> {
        self.body.peek()
    }

    pub fn root(&self) -> Field<'_> {
        Field::root(self.value())
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.identity.is(kind)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        keys::annotation(self.value(), key)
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

    /// The value before the first patch, if that has been kept.
    pub fn as_read(&self) -> Option<&Value> {
        self.as_read.as_deref()
    }
}

fn is_local_config(value: &Value) -> bool {
    keys::annotation(value, keys::LOCAL_CONFIG).is_some_and(|flag| flag != "false")
}

/// How objects are held in memory.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Holding {
    #[default]
    Values,
    /// Also the value before the first patch, which spares the editor a parse.
    ValuesAndOriginals,
    /// Packed between looks, which costs time and saves most of their memory.
    Packed,
}

#[derive(Debug, Clone, Default)]
pub struct Objects {
    all: Vec<Object>,
    /// New objects that go ahead of everything.
    first: Vec<ObjectId>,
    default_namespace: Option<String>,
    holding: Holding,
}

impl Objects {
    pub fn new(default_namespace: Option<&str>) -> Self {
        Self { default_namespace: default_namespace.map(Into::into), ..Self::default() }
    }

    pub fn hold_as(&mut self, holding: Holding) {
        self.holding = holding;
    }

    /// If objects are held packed, packs those that have been looked at or changed.
    pub fn tidy(&mut self) {
        if self.holding == Holding::Packed {
            self.all.iter_mut().for_each(|object| object.body.pack());
        }
    }

    /// Allocates for `count` more objects and a new one beside each. What stays empty costs
    /// nothing, while growing holds two copies for a time.
    pub fn reserve(&mut self, count: usize) {
        // A failure can wait: what was counted may turn out to be no objects.
        self.all.try_reserve(2 * count).ok();
    }

    /// Adds an object of the input.
    pub fn push(&mut self, value: Value) -> Result<ObjectId, NotAnObject> {
        let id = ObjectId(self.all.len());
        let identity = Identity::of(&value, self.default_namespace.as_deref())?;
        let is_local_config = is_local_config(&value);
        let mut body = Body::new(value);
        if self.holding == Holding::Packed {
            body.pack();
        }
        let (state, ahead) = (State::AsRead, Vec::new());
        self.all.push(Object { id, identity, body, as_read: None, state, is_local_config, ahead });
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
        if operations.is_empty() {
            return Ok(operations);
        }
        if self.holding == Holding::ValuesAndOriginals {
            object.as_read.get_or_insert_with(|| object.body.get().clone().into());
        }
        let applied = patch::apply(object.body.to_mut(), operations)?;
        if !applied.is_empty() {
            object.is_local_config = is_local_config(object.value());
            object.identity = Identity::of(object.value(), self.default_namespace.as_deref())?;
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
        self.all.iter().filter(|object| !object.is_dropped() && !object.is_local_config)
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
