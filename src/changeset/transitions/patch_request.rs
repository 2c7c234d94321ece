//! The body of a client-side apply, for the dry run. It holds what differs from the live object,
//! and removes what only the applier's record has. For a custom resource it is a JSON merge patch.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::catalog::Type;
use crate::manifest::pairing::reversed;
use crate::manifest::{Field, ItemKey};

type Patch = Map<String, Value>;

/// A type with no schema gives a JSON merge patch.
pub fn patch(its_type: Type, previous: &Value, wanted: &Field, live: &Value) -> Patch {
    let mut patch = Patch::new();
    for (key, field) in wanted.entries() {
        let field_type = its_type.field(key);
        match (field.value, &live[key], field_type.patch_key()) {
            (Value::Object(_), ..) if field_type.is_replaced() => {
                patch.insert(key.into(), field.value.clone());
            }
            (Value::Object(_), Value::Object(_), _) => {
                let inner = self::patch(field_type, &previous[key], &field, &live[key]);
                patch.extend((!inner.is_empty()).then(|| (key.into(), inner.into())));
            }
            (Value::Array(_), Value::Array(live), Some(item_key)) => {
                let previous = Field::root(&previous[key]).as_slice();
                patch.extend(list_patch(field_type.item(), &item_key, previous, &field, live));
            }
            (value, other, _) if value != other || live.get(key).is_none() => {
                patch.insert(key.into(), value.clone());
            }
            _ => {}
        }
    }
    let keys_only_in = |other: &'_ Value| {
        let keys = other.as_object().into_iter().flat_map(Map::keys);
        keys.filter(|key| !wanted.has(key)).cloned().collect_vec()
    };
    patch.extend(keys_only_in(previous).into_iter().map(|key| (key, Value::Null)));
    if its_type.retains_keys() && !(patch.is_empty() && keys_only_in(live).is_empty()) {
        let keys = wanted.entries().filter(|(_, field)| field.is_set()).map(|(key, _)| key);
        let keys = keys.sorted().collect_vec();
        patch.extend((!keys.is_empty()).then(|| ("$retainKeys".into(), keys.into())));
    }
    patch
}

/// The keys that a list adds to the patch of the map that holds it.
fn list_patch(
    item_type: Type,
    key: &ItemKey,
    previous: &[Value],
    wanted: &Field,
    live: &[Value],
) -> Patch {
    let identify = |item: &Value| match key {
        ItemKey::Fields(names) => json!({ names[0]: item[names[0]] }),
        _ => item.clone(),
    };
    // Of items that share a merge key, kubectl and Helm pair the last ones first.
    let partners_in = |other: &[Value]| {
        let from_the_end = key.pair(wanted.as_slice().iter().rev(), other.iter().rev());
        from_the_end
            .into_iter()
            .rev()
            .map(|partner| partner.map(|at| other.len() - 1 - at))
            .collect_vec()
    };
    let (in_previous, in_live) = (partners_in(previous), partners_in(live));
    let mut items = Vec::new();
    for (position, item) in wanted.items().enumerate() {
        let before = in_previous[position].map_or(&Value::Null, |at| &previous[at]);
        match (in_live[position], identify(item.value)) {
            (None, _) => items.push(item.value.clone()),
            (Some(at), Value::Object(mut identity)) => {
                let inner = patch(item_type, before, &item, &live[at]);
                if !inner.is_empty() {
                    identity.extend(inner);
                    items.push(identity.into());
                }
            }
            _ => {}
        }
    }
    let order = wanted.as_slice().iter().map(identify).collect_vec();
    let dropped = previous.iter().zip(reversed(&in_previous, previous.len()));
    let mut dropped = dropped
        .filter(|(_, partner)| partner.is_none())
        .map(|(item, _)| identify(item))
        .collect_vec();
    let (mut patch, name) = (Patch::new(), wanted.key());
    if items.is_empty() && dropped.is_empty() && live.iter().map(identify).eq(order.iter().cloned())
    {
        return patch;
    }
    if *key != ItemKey::WholeValue {
        dropped.iter_mut().for_each(|item| item["$patch"] = "delete".into());
        items.extend(dropped);
    } else if !dropped.is_empty() {
        patch.insert(format!("$deleteFromPrimitiveList/{name}"), dropped.into());
    }
    patch.extend((!order.is_empty()).then(|| (format!("$setElementOrder/{name}"), order.into())));
    patch.extend((!items.is_empty()).then(|| (name, items.into())));
    patch
}
