//! The objects in one document: itself, or the items of a list.

use std::borrow::Cow;

use anyhow::Result;
use serde_json::{Map, Value};

use crate::manifest::{ObjectId, Objects};
use crate::yaml::Packed;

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
    pub fn unpack(
        mut value: Value,
        more_items: Vec<Packed>,
        objects: &mut Objects,
    ) -> Result<Self> {
        let is_list_kind = value["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
        let items = match value.get_mut("items") {
            Some(Value::Array(items)) => std::mem::take(items),
            Some(Value::Null) if is_list_kind => Vec::new(),
            _ => return Ok(Self::Object(objects.push(value)?)),
        };
        let Value::Object(shell) = value else { unreachable!("only a map has `items`") };
        objects.reserve(items.len() + more_items.len());
        let items = (items.into_iter().chain(more_items.into_iter().map(|item| item.unpack())))
            .map(|item| Self::unpack(with_kind_of(&shell, item), Vec::new(), objects));
        Ok(Self::List { items: items.collect::<Result<_>>()?, shell: shell.into() })
    }

    pub fn touch(&self, objects: &mut Objects) {
        match self {
            Self::Object(id) => objects.touch(*id),
            Self::List { items, .. } => items.iter().for_each(|item| item.touch(objects)),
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
                .map(|object| object.peek()),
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
    pub fn ahead<'a>(&self, objects: &'a Objects) -> Vec<Cow<'a, Value>> {
        let Self::Object(id) = self else { return Vec::new() };
        objects.ahead_of(Some(*id)).into_iter().map(|object| object.peek()).collect()
    }

    /// The items that take this one's place in a list.
    pub fn as_items(&self, objects: &Objects) -> Vec<Value> {
        self.ahead(objects).into_iter().chain(self.value(objects)).map(Cow::into_owned).collect()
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
