//! Who owns which field, from an object's `managedFields`.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::catalog::{Type, TypeForm};
use crate::manifest::{Field, ItemKey, Object, keys};
use crate::masking::mask::WITHHELD;

#[derive(Clone, Copy)]
pub struct Manager<'a> {
    pub name: &'a str,
    /// It made the entry by server-side apply.
    pub applies: bool,
    /// It wrote kubectl's last-applied annotation.
    pub wrote_last_applied: bool,
}

/// The managers that own one field, or something inside it.
#[derive(Clone)]
pub struct Owners<'a>(Vec<Share<'a>>);

#[derive(Clone, Copy)]
struct Share<'a> {
    manager: Manager<'a>,
    /// The part of `fieldsV1` for this field. `None` inside a value that is owned as a whole.
    members: Option<&'a Map<String, Value>>,
}

impl<'a> Owners<'a> {
    /// The owners of the whole object. An apply never touches the status, so that is left out.
    pub fn of(object: &'a Object) -> Self {
        let last_applied = format!("f:{}", keys::LAST_APPLIED);
        let share = |entry: &'a Value| {
            let annotations = &entry["fieldsV1"]["f:metadata"]["f:annotations"];
            let manager = Manager {
                name: entry["manager"].as_str().unwrap_or_default(),
                applies: entry["operation"] == "Apply",
                wrote_last_applied: annotations.get(&last_applied).is_some(),
            };
            if entry["subresource"] == "status" || manager.name == WITHHELD {
                return None;
            }
            let members = entry["fieldsV1"].as_object()?;
            Some(Share { manager, members: Some(members) })
        };
        Self(
            object
                .root()
                .at("metadata.managedFields")
                .as_slice()
                .iter()
                .filter_map(share)
                .collect(),
        )
    }

    pub fn managers(&self) -> impl Iterator<Item = Manager<'a>> + '_ {
        self.0.iter().map(|share| share.manager)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Only the managers that `is_wanted` picks.
    pub fn among(&self, is_wanted: impl Fn(&Manager) -> bool) -> Self {
        Self(self.0.iter().filter(|share| is_wanted(&share.manager)).copied().collect())
    }

    /// Whether the field is inside a list or map that is owned as a whole.
    pub fn is_inside_a_whole(&self) -> bool {
        self.0.iter().any(|share| share.members.is_none())
    }

    /// Whether the map is owned as a whole. Without a schema, only its owners show that.
    pub fn is_whole_map(&self, its_type: Type) -> bool {
        let has_no_members = |share: &Share| share.members.is_none_or(Map::is_empty);
        let is_open = its_type.form() == TypeForm::Unknown;
        its_type.is_atomic() || (is_open && !self.is_empty() && self.0.iter().all(has_no_members))
    }

    /// The owners of one key of a map, which is of `its_type`.
    pub fn of_key(&self, key: &str, its_type: Type) -> Self {
        if self.is_whole_map(its_type) {
            return self.inside_a_whole();
        }
        let name = format!("f:{key}");
        let narrowed = |share: &Share<'a>| match share.members {
            Some(members) => Some(Share { members: members.get(&name)?.as_object(), ..*share }),
            None => Some(*share),
        };
        Self(self.0.iter().filter_map(narrowed).collect())
    }

    /// The owners of each of a list's `items`.
    pub fn of_items(&self, items: &[Value]) -> Vec<Self> {
        let mut owners = vec![Self(Vec::new()); items.len()];
        for share in &self.0 {
            let Some(members) = share.members.filter(|members| !members.is_empty()) else {
                owners
                    .iter_mut()
                    .for_each(|owners| owners.0.push(Share { members: None, ..*share }));
                continue;
            };
            let (names, sets): (Vec<_>, Vec<_>) =
                members.iter().filter_map(|(name, set)| Some((item_in(name)?, set))).unzip();
            let fields = key_fields(members);
            let key = fields.as_ref().map_or(ItemKey::WholeValue, |fields| key_of(fields));
            for (owners, partner) in owners.iter_mut().zip(key.pair(items, &names)) {
                owners
                    .0
                    .extend(partner.map(|at| Share { members: sets[at].as_object(), ..*share }));
            }
        }
        owners
    }

    /// The fields by which the server pairs this list's items, if its owners show any.
    pub fn key_fields(&self) -> Option<Vec<String>> {
        self.0.iter().find_map(|share| key_fields(share.members?))
    }

    fn inside_a_whole(&self) -> Self {
        Self(self.0.iter().map(|share| Share { members: None, ..*share }).collect())
    }

    /// Each value of `live` that one of these managers owns, beside the same place in `other`.
    pub fn values_beside<'l, 'o>(
        &self,
        live: &Field<'l>,
        other: &Field<'o>,
        its_type: Type,
    ) -> Vec<OwnedValue<'a, 'l, 'o>> {
        let is_whole = !live.value.is_object() || self.is_whole_map(its_type);
        let whole_owners =
            self.0.iter().filter(|share| is_whole && share.members.is_none_or(Map::is_empty));
        let owned = |share: &Share<'a>| OwnedValue {
            manager: share.manager,
            live: live.clone(),
            other: other.clone(),
        };
        let mut found = whole_owners.map(owned).collect_vec();
        if self.is_empty() || !found.is_empty() {
            return found;
        }
        for (key, child) in live.entries().filter(|(key, _)| other.has(key)) {
            let owners = self.of_key(key, its_type);
            found.extend(owners.values_beside(&child, &other.get(key), its_type.field(key)));
        }
        let fields = self.key_fields();
        let key = fields.as_ref().map_or(ItemKey::WholeValue, |fields| key_of(fields));
        let partners = key.pair(live.as_slice(), other.as_slice());
        for ((item, owners), partner) in
            live.items().zip(self.of_items(live.as_slice())).zip(partners)
        {
            if let Some(partner) = partner {
                found.extend(owners.values_beside(&item, &other.item(partner), its_type.item()));
            }
        }
        found
    }
}

pub struct OwnedValue<'a, 'l, 'o> {
    pub manager: Manager<'a>,
    pub live: Field<'l>,
    pub other: Field<'o>,
}

pub fn key_of(fields: &[String]) -> ItemKey<'_> {
    ItemKey::Fields(fields.iter().map(String::as_str).collect())
}

/// A member for a list item is named `k:` and its key fields, or in a set `v:` and its value.
pub fn item_in(member: &str) -> Option<Value> {
    serde_json::from_str(member.strip_prefix("k:").or(member.strip_prefix("v:"))?).ok()
}

fn key_fields(members: &Map<String, Value>) -> Option<Vec<String>> {
    let key = item_in(members.keys().find(|name| name.starts_with("k:"))?)?;
    Some(key.as_object()?.keys().cloned().collect())
}

/// The server tracks no managers for an object that was created with no fields, such as a bare
/// ServiceAccount. Then all that it holds has been written since.
pub fn fill_in_untracked(object: &mut Value) {
    let metadata = &object["metadata"];
    let is_bare =
        ["managedFields", "labels", "annotations"].iter().all(|key| metadata[key].is_null());
    let Some(fields) = object.as_object().filter(|fields| is_bare && !fields.contains_key("spec"))
    else {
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
