//! The objects in one document: itself, or the items of a list.

use std::borrow::Cow;

use anyhow::Result;
use serde_json::{Map, Value};

use crate::manifest::{Object, ObjectId, Objects};

pub enum Tree {
    Object(ObjectId),
    /// `shell` is the list with `items` emptied.
    List {
        shell: Box<Map<String, Value>>,
        items: Vec<Tree>,
    },
}

impl Tree {
    /// Moves the objects of `value` into `objects`. As for kubectl, whatever has `items` is a list.
    pub fn of(mut value: Value, objects: &mut Objects) -> Result<Self> {
        let is_list_kind = value["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
        let items = match value.get_mut("items") {
            Some(Value::Array(items)) => std::mem::take(items),
            Some(Value::Null) if is_list_kind => Vec::new(),
            _ => return Ok(Self::Object(objects.push(value)?)),
        };
        let Value::Object(shell) = value else { unreachable!("only a map has `items`") };
        let items = items.into_iter().map(|item| Self::of(with_kind_of(&shell, item), objects));
        Ok(Self::List { items: items.collect::<Result<_>>()?, shell: shell.into() })
    }

    /// Each object, with the keys and indices that lead to it.
    pub fn paths(&self) -> Vec<(ObjectId, Vec<String>)> {
        let inside = |(index, item): (usize, &Self)| {
            let start = ["items".into(), index.to_string()];
            item.paths().into_iter().map(move |(id, path)| (id, [&start, &path[..]].concat()))
        };
        match self {
            Self::Object(id) => vec![(*id, Vec::new())],
            Self::List { items, .. } => items.iter().enumerate().flat_map(inside).collect(),
        }
    }

    pub fn is_touched(&self, objects: &Objects) -> bool {
        match self {
            Self::Object(id) => {
                let object = &objects[*id];
                object.is_changed()
                    || object.is_dropped()
                    || !objects.ahead_of(Some(*id)).is_empty()
            }
            Self::List { items, .. } => items.iter().any(|item| item.is_touched(objects)),
        }
    }

    /// What stands here now, without the new objects that go ahead of it.
    pub fn value<'a>(&self, objects: &'a Objects) -> Option<Cow<'a, Value>> {
        match self {
            Self::Object(id) => Some(&objects[*id])
                .filter(|object| !object.is_dropped())
                .map(|object| Cow::Borrowed(object.value())),
            Self::List { shell, items } => {
                let mut list = Map::clone(shell);
                list["items"] = items.iter().flat_map(|item| item.as_items(objects)).collect();
                Some(Cow::Owned(list.into()))
            }
        }
    }

    /// What the text of a single object reads as, if that is at hand.
    pub fn as_read<'a>(&self, objects: &'a Objects) -> Option<&'a Value> {
        let Self::Object(id) = self else { return None };
        objects[*id].as_read()
    }

    /// The new objects that go ahead of this one.
    pub fn ahead<'a>(&self, objects: &'a Objects) -> Vec<&'a Value> {
        let Self::Object(id) = self else { return Vec::new() };
        objects.ahead_of(Some(*id)).into_iter().map(Object::value).collect()
    }

    /// The items that take this one's place in a list.
    pub fn as_items(&self, objects: &Objects) -> Vec<Value> {
        let own = self.value(objects).map(Cow::into_owned);
        self.ahead(objects).into_iter().cloned().chain(own).collect()
    }
}

/// The API server leaves the kind out of a `RoleList`'s items, and kubectl puts it back.
fn with_kind_of(list: &Map<String, Value>, mut item: Value) -> Value {
    let kind = list.get("kind").and_then(|kind| kind.as_str()?.strip_suffix("List"));
    if let (Value::Object(map), Some(kind), Some(version)) =
        (&mut item, kind, list.get("apiVersion"))
        && !map.contains_key("kind")
        && !map.contains_key("apiVersion")
    {
        map.insert("apiVersion".into(), version.clone());
        map.insert("kind".into(), kind.into());
    }
    item
}
