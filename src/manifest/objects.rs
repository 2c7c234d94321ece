//! The objects of a run, and what has been done to them.

use std::ops::Index;

use anyhow::Result;
use itertools::Itertools;
use json_patch::PatchOperation;
use serde_json::{Map, Value};

use super::identity::NotAnObject;
use super::{Field, Identity, Kind, keys, patch};

/// Stays valid whatever is added or dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(usize);

#[derive(Debug, Clone)]
pub struct Object {
    pub id: ObjectId,
    pub identity: Identity,
    value: Value,
    as_read: Option<Box<Value>>,
    state: State,
    /// Counts the patches that have changed it.
    pub edits: usize,
    /// kustomize passes such objects to plugins, but leaves them out of its build.
    is_local_config: bool,
    /// Helm creates what a chart has in `crds/`, and never touches it again.
    pub is_in_chart_crds: bool,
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
        &self.value
    }

    pub fn root(&self) -> Field<'_> {
        Field::root(self.value())
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.identity.is(kind)
    }

    /// Such as `v1`, without the group.
    pub fn version(&self) -> &str {
        Kind::group_and_version(self.value["apiVersion"].as_str().unwrap_or_default()).1
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        keys::annotation(self.value(), key)
    }

    /// Argo CD's, such as `Prune=false`.
    pub fn sync_options(&self) -> impl Iterator<Item = &str> {
        self.annotation(keys::ARGO_SYNC_OPTIONS).unwrap_or_default().split(',').map(str::trim)
    }

    /// Whether a label or an annotation has this value, in any letter case, as Flux reads its marks.
    pub fn has_mark(&self, key: &str, value: &str) -> bool {
        let marks = ["labels", "annotations"].map(|map| self.value["metadata"][map][key].as_str());
        marks.into_iter().flatten().any(|mark| mark.eq_ignore_ascii_case(value))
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

/// A map that has grown holds room for more keys, which adds up in a long stream.
fn compact(value: &mut Value) {
    if let Value::Object(map) = value {
        let mut exact = Map::with_capacity(map.len());
        for (key, mut child) in std::mem::take(map) {
            compact(&mut child);
            exact.insert(key, child);
        }
        *map = exact;
    }
}

fn is_local_config(value: &Value) -> bool {
    keys::annotation(value, keys::LOCAL_CONFIG).is_some_and(|flag| flag != "false")
}

#[derive(Debug, Clone)]
pub struct Objects {
    all: Vec<Object>,
    /// New objects that go ahead of everything.
    first: Vec<ObjectId>,
    default_namespace: Option<String>,
    is_cluster_scoped: fn(Kind) -> bool,
    keeps_originals: bool,
}

impl Objects {
    pub fn new(default_namespace: Option<&str>, is_cluster_scoped: fn(Kind) -> bool) -> Self {
        let default_namespace = default_namespace.map(Into::into);
        Self {
            all: Vec::new(),
            first: Vec::new(),
            default_namespace,
            is_cluster_scoped,
            keeps_originals: false,
        }
    }

    fn identify(&self, value: &Value) -> Result<Identity, NotAnObject> {
        let identity = Identity::of(value)?;
        let has_namespace = !(self.is_cluster_scoped)(identity.kind());
        let namespace = identity.namespace.or_else(|| self.default_namespace.clone());
        Ok(Identity { namespace: namespace.filter(|_| has_namespace), ..identity })
    }

    /// Keeps each value as it was before its first patch, which spares the editor a parse.
    pub fn keep_originals(&mut self) {
        self.keeps_originals = true;
    }

    /// Adds an object of the input.
    pub fn push(&mut self, value: Value) -> Result<ObjectId, NotAnObject> {
        let object = self.alone(value)?;
        let id = object.id;
        self.all.push(object);
        Ok(id)
    }

    /// The object that `push` would add.
    pub fn alone(&self, value: Value) -> Result<Object, NotAnObject> {
        let id = ObjectId(self.all.len());
        let identity = self.identify(&value)?;
        let is_local_config = is_local_config(&value);
        Ok(Object {
            id,
            identity,
            value,
            as_read: None,
            state: State::AsRead,
            edits: 0,
            is_local_config,
            is_in_chart_crds: false,
            ahead: Vec::new(),
        })
    }

    /// Adds a new object ahead of `before`, or of everything.
    pub fn insert(&mut self, mut value: Value, before: Option<ObjectId>) -> Result<ObjectId> {
        compact(&mut value);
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
        if self.keeps_originals {
            object.as_read.get_or_insert_with(|| object.value.clone().into());
        }
        let applied = patch::apply(&mut object.value, operations)?;
        let maps =
            applied.iter().filter(|_| !self.keeps_originals).filter_map(|it| it.path().parent());
        for map in maps.unique() {
            map.resolve_mut(&mut object.value).into_iter().for_each(compact);
        }
        if !applied.is_empty() {
            object.is_local_config = is_local_config(object.value());
            object.state = State::Changed;
            object.edits += 1;
            self.all[id.0].identity = self.identify(&self.all[id.0].value)?;
        }
        Ok(applied)
    }

    /// Records that the object's text will change, though its value has not.
    pub fn touch(&mut self, id: ObjectId) {
        self.all[id.0].state = State::Changed;
    }

    pub fn mark_in_chart_crds(&mut self, id: ObjectId) {
        self.all[id.0].is_in_chart_crds = true;
    }

    pub fn drop(&mut self, id: ObjectId) {
        self.all[id.0].state = State::Dropped;
    }

    /// The objects that will be applied: those of the input in order, then the new ones.
    pub fn iter(&self) -> impl Iterator<Item = &Object> {
        self.all.iter().filter(|object| !object.is_dropped() && !object.is_local_config)
    }

    /// The same objects as they will go out, each new one at its place.
    pub fn in_order(&self) -> impl Iterator<Item = &Object> {
        let with_new =
            |object: &Object| self.ahead_of(Some(object.id)).into_iter().chain([&self[object.id]]);
        let all = self.ahead_of(None).into_iter().chain(self.all.iter().flat_map(with_new));
        all.filter(|it| !it.is_dropped() && !it.is_local_config).unique_by(|it| it.id)
    }

    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        self.all.get(id.0)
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

impl IntoIterator for Objects {
    type Item = Object;
    type IntoIter = std::vec::IntoIter<Object>;

    fn into_iter(self) -> Self::IntoIter {
        self.all.into_iter()
    }
}

impl Index<ObjectId> for Objects {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.all[id.0]
    }
}
