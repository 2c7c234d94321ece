//! The patch that a client-side apply sends: what differs from the live object, and the removal of
//! what the previous record had. For a custom resource that is a JSON merge patch.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::catalog::lists::{Merge, is_replaced, merge_of, retains_keys};
use crate::manifest::{Field, Kind};

type Patch = Map<String, Value>;

pub fn patch(kind: Kind, previous: &Value, wanted: &Field, live: &Value) -> Patch {
    let is_strategic = !kind.is_custom();
    let mut patch = Patch::new();
    for (key, field) in wanted.entries() {
        let merge = merge_of(kind, &field.pointer);
        match (field.value, &live[key]) {
            (Value::Object(_), _) if is_strategic && is_replaced(kind, &field.pointer) => {
                patch.insert(key.into(), field.value.clone());
            }
            (Value::Object(_), Value::Object(_)) => {
                let inner = self::patch(kind, &previous[key], &field, &live[key]);
                patch.extend((!inner.is_empty()).then(|| (key.into(), inner.into())));
            }
            (Value::Array(_), Value::Array(live)) if merge != Merge::Atomic => {
                let previous = previous[key].as_array().map_or(&[][..], Vec::as_slice);
                patch.extend(list(kind, merge, previous, &field, live));
            }
            (value, other) if value != other || live.get(key).is_none() => {
                patch.insert(key.into(), value.clone());
            }
            _ => {}
        }
    }
    let lacking = |other: &'_ Value| {
        let keys = other.as_object().into_iter().flat_map(Map::keys);
        keys.filter(|key| !wanted.has(key)).cloned().collect_vec()
    };
    patch.extend(lacking(previous).into_iter().map(|key| (key, Value::Null)));
    if retains_keys(kind, &wanted.pointer) && !(patch.is_empty() && lacking(live).is_empty()) {
        let keys = wanted.entries().filter(|(_, field)| field.is_set()).map(|(key, _)| key);
        let keys = keys.sorted().collect_vec();
        patch.extend((!keys.is_empty()).then(|| ("$retainKeys".into(), keys.into())));
    }
    patch
}

fn list(kind: Kind, merge: Merge, previous: &[Value], wanted: &Field, live: &[Value]) -> Patch {
    let name = wanted.key();
    let identify = |item: &Value| match merge {
        Merge::By(key) => json!({ key: item[key] }),
        _ => item.clone(),
    };
    // Of items that share a merge key, kubectl and Helm pair the last ones first.
    let take = |from: &mut Vec<&'_ Value>, item: &Value| {
        let at = from.iter().rposition(|other| identify(other) == identify(item))?;
        Some(from.remove(at).clone())
    };
    let (mut left_previous, mut left_live) = (previous.iter().collect(), live.iter().collect());
    let mut items = Vec::new();
    for item in wanted.items().collect_vec().into_iter().rev() {
        let before = take(&mut left_previous, item.value).unwrap_or_default();
        match (take(&mut left_live, item.value), identify(item.value)) {
            (None, _) => items.push(item.value.clone()),
            (Some(live), Value::Object(mut key)) => {
                let inner = patch(kind, &before, &item, &live);
                if !inner.is_empty() {
                    key.extend(inner);
                    items.push(key.into());
                }
            }
            _ => {}
        }
    }
    let order = wanted.items().map(|item| identify(item.value)).collect_vec();
    items.sort_by_key(|item| order.iter().position(|key| *key == identify(item)));
    let mut gone = left_previous.into_iter().map(identify).collect_vec();
    let mut patch = Patch::new();
    if items.is_empty() && gone.is_empty() && live.iter().map(identify).eq(order.iter().cloned()) {
        return patch;
    }
    if merge == Merge::Set {
        patch.extend(
            (!gone.is_empty()).then(|| (format!("$deleteFromPrimitiveList/{name}"), gone.into())),
        );
    } else {
        gone.iter_mut().for_each(|item| item["$patch"] = "delete".into());
        items.extend(gone);
    }
    patch.extend((!order.is_empty()).then(|| (format!("$setElementOrder/{name}"), order.into())));
    patch.extend((!items.is_empty()).then(|| (name, items.into())));
    patch
}
