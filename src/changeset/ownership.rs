//! Who owns which field, from an object's `managedFields`.

use serde_json::{Map, Value, json};

use crate::manifest::mask::WITHHELD;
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
    let manager =
        |entry: &'_ Value| entry["subresource"] != "status" && entry["manager"] != WITHHELD;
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
                members.iter().find(|(name, _)| is_member(name, field.value))?.1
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
                } else {
                    let own = own.items().find(|item| is_member(name, item.value));
                    let other = other.items().find(|item| is_member(name, item.value));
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

/// A list's item is named by its keys, or in a set by its value.
pub fn is_member(name: &str, item: &Value) -> bool {
    match name.split_once(':').map(|(form, json)| (form, serde_json::from_str(json))) {
        Some(("k", Ok(Value::Object(key)))) => has_key(item, &key),
        Some(("v", Ok(value))) => *item == value,
        _ => false,
    }
}

/// A port's protocol is part of its key, and a manifest may leave it to the default.
fn has_key(item: &Value, key: &Map<String, Value>) -> bool {
    key.iter().all(|(name, value)| item[name] == *value || (item[name].is_null() && value == "TCP"))
}

/// The server tracks no managers for an object that was created with no fields, such as a bare
/// ServiceAccount. Then all that it holds has been written since.
pub fn fill_in_untracked(object: &mut Value) {
    let metadata = &object["metadata"];
    let is_bare =
        ["managedFields", "labels", "annotations"].iter().all(|key| metadata[key].is_null());
    let Some(fields) = object.as_object().filter(|it| is_bare && !it.contains_key("spec")) else {
        return;
    };
    let mut fields = fields.clone();
    fields.retain(|key, _| !matches!(&**key, "apiVersion" | "kind" | "metadata" | "status"));
    let entry = json!({"manager": "an untracked manager", "operation": "Update", "fieldsV1": set_of(&fields.into())});
    object["metadata"]["managedFields"] = json!([entry]);
}

fn set_of(value: &Value) -> Value {
    let members = value.as_object().into_iter().flatten();
    members.map(|(key, child)| (format!("f:{key}"), set_of(child))).collect::<Map<_, _>>().into()
}
