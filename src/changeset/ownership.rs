//! Who owns which field, from an object's `managedFields`.

use serde_json::{Map, Value};

use crate::manifest::{Field, Object, Pointer};

const ATOMIC: &str = "dataSource matchConstraints matchResources paramKind required \
    requiredDuringSchedulingIgnoredDuringExecution";

pub struct Manager<'a> {
    pub name: &'a str,
    /// It made the entry by server-side apply.
    pub applies: bool,
    fields: &'a Value,
    object: &'a Object,
}

/// An apply never touches the status, so its managers are left out.
pub fn managers(object: &Object) -> Vec<Manager<'_>> {
    let entries = object.value()["metadata"]["managedFields"].as_array().into_iter().flatten();
    let manager = |entry: &'_ Value| entry["subresource"] != "status";
    (entries.filter(|entry| manager(entry)))
        .map(|entry| Manager {
            name: entry["manager"].as_str().unwrap_or_default(),
            applies: entry["operation"] == "Apply",
            fields: &entry["fieldsV1"],
            object,
        })
        .collect()
}

impl<'a> Manager<'a> {
    /// How many steps of `pointer` lead to what this manager owns: all of them, or fewer if it
    /// owns a map or list as a whole.
    pub fn reach(&self, pointer: &Pointer) -> Option<usize> {
        let (mut set, mut field) = (self.fields, self.object.root());
        for (depth, token) in pointer.tokens().enumerate() {
            let members = set.as_object()?;
            if members.is_empty() {
                return self.is_whole(&field).then_some(depth);
            }
            let is_list = field.value.is_array();
            field = field.follow(pointer.get(depth..=depth)?);
            set = if is_list {
                members
                    .iter()
                    .find(|(name, _)| item_key(name).is_some_and(|key| has_key(field.value, &key)))?
                    .1
            } else {
                members.get(&format!("f:{}", token.decoded()))?
            };
        }
        Some(pointer.count())
    }

    /// Each value that this manager owns, beside the same place in `other`.
    pub fn values_beside<'b>(&self, other: &'b Value) -> Vec<(Field<'a>, Field<'b>)> {
        let mut found = Vec::new();
        let mut pending = vec![(self.fields, self.object.root(), Field::root(other))];
        while let Some((set, own, other)) = pending.pop() {
            let Some(members) = set.as_object() else { continue };
            if members.is_empty() && self.is_whole(&own) {
                found.push((own.clone(), other.clone()));
            }
            for (name, set) in members.iter().rev() {
                if let Some(key) = name.strip_prefix("f:") {
                    pending.extend(other.has(key).then(|| (set, own.get(key), other.get(key))));
                } else if let Some(key) = item_key(name) {
                    let own = own.items().find(|item| has_key(item.value, &key));
                    let other = other.items().find(|item| has_key(item.value, &key));
                    pending.extend(own.zip(other).map(|(own, other)| (set, own, other)));
                }
            }
        }
        found
    }

    /// An entry with no members is a value owned as a whole, or a map of which no key is owned.
    /// Only the schema tells which; in built-in kinds, references and selectors are whole, and a few more.
    fn is_whole(&self, field: &Field) -> bool {
        let key = field.key();
        let is_metadata =
            field.pointer.is_root() || field.pointer.as_str().starts_with("/metadata");
        !field.value.is_object()
            || key.ends_with("Ref")
            || key.ends_with("elector")
            || ATOMIC.split(' ').any(|atomic| atomic == key)
            || (self.object.identity.kind().is_custom()
                && !is_metadata
                && !self.is_shared_out(field))
    }

    fn is_shared_out(&self, map: &Field) -> bool {
        let has_members = |manager: &Manager| {
            let set = map
                .pointer
                .tokens()
                .fold(manager.fields, |set, key| &set[format!("f:{}", key.decoded())]);
            set.as_object().is_some_and(|members| !members.is_empty())
        };
        managers(self.object).iter().any(has_members)
    }
}

fn item_key(member: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(member.strip_prefix("k:")?).ok()
}

/// A port's protocol is part of its key, and a manifest may leave it to the default.
fn has_key(item: &Value, key: &Map<String, Value>) -> bool {
    key.iter().all(|(name, value)| item[name] == *value || (item[name].is_null() && value == "TCP"))
}
