//! An update's changed fields as they may be shown: by the server's reply, or else by the model.

use itertools::Itertools;
use serde_json::Value;

use super::field_changes::{METADATA, has_keys_of};
use super::{FieldChange, Live, Update};
use crate::catalog::defaults::{is_restored, is_same, is_unset};
use crate::catalog::lists::{Merge, merge_of};
use crate::manifest::mask::{CHANGED, WITHHELD, masked};
use crate::manifest::{Field, Kind, Pointer, PointerBuf, keys};

pub struct FieldDiff {
    /// In the object after the apply, or before it if the field goes.
    pub path: PointerBuf,
    /// The same for people, with list items by their keys: `spec.containers[main].image`.
    pub label: String,
    /// Masked, and null where there is none. `None` if a snapshot withholds whether it changes.
    pub before: Option<Value>,
    pub after: Value,
    /// Who wrote the live value, if that was not the applier.
    pub editor: Option<String>,
}

impl Update<'_> {
    pub(super) fn field_diffs(&self, stored: Option<&Live>) -> Vec<FieldDiff> {
        let (kind, live) = (self.object.identity.kind(), self.live.object.value());
        let (mut changes, after) = (Vec::new(), stored.map_or(self.object, |it| &it.object));
        match stored {
            Some(_) => compare(kind, Field::root(live), after.root(), &mut changes),
            None => {
                let change = |it: FieldChange| {
                    (it.live.pointer().to_buf(), it.wanted.pointer, it.certainty.is_ok())
                };
                changes.extend(self.field_changes(Pointer::root()).into_iter().map(change));
            }
        }
        changes.retain(|(old, new, _)| {
            let (old, new) = (Field::root(live).follow(old), after.root().follow(new));
            let others = |it: &Field<'_>| {
                let leaves =
                    it.descendants().filter(|it| it.str().is_some() && !is_restored(it.value));
                leaves.map(|it| it.value.clone()).collect_vec()
            };
            !old.pointer.as_str().starts_with("/metadata/finalizers")
                || others(&old) != others(&new)
        });
        if changes.is_empty() {
            return Vec::new();
        }
        let shown = [live, after.value()].map(masked);
        let diff = |(old, new, is_certain): (PointerBuf, PointerBuf, bool)| {
            let [before, mut after] = [(&old, &shown[0]), (&new, &shown[1])]
                .map(|(pointer, value)| pointer.resolve(value).cloned().unwrap_or_default());
            if is_certain && before == WITHHELD && after == WITHHELD {
                after = CHANGED.into();
            }
            // A Secret's `stringData` ends up in `data`.
            let is_old = after.is_null() || new.as_str().starts_with("/stringData/");
            let (path, whole) = if is_old { (old.clone(), live) } else { (new, &shown[1]) };
            let editor =
                self.editor_of(&self.live.root().follow(&old)).filter(|_| !before.is_null());
            let (label, editor) = (label(whole, &path), editor.map(Into::into));
            FieldDiff { path, label, before: is_certain.then_some(before), after, editor }
        };
        changes.into_iter().map(diff).collect()
    }
}

/// Each place that differs, as it is before and after.
fn compare(
    kind: Kind,
    before: Field,
    after: Field,
    found: &mut Vec<(PointerBuf, PointerBuf, bool)>,
) {
    let is_whole = match (before.value, after.value) {
        _ if is_same(&before, &after) || is_unset(kind, &before) && is_unset(kind, &after) => false,
        (old, new) if old.is_object() && new.is_object() || is_key_map(&before.pointer) => {
            let keys = after.entries().chain(before.entries()).map(|(key, _)| key).unique();
            for key in keys.filter(|key| !is_upkeep(&after.pointer, key)) {
                compare(kind, before.get(key), after.get(key), found);
            }
            false
        }
        (Value::Array(old), Value::Array(new)) => {
            let key = match merge_of(kind, &after.pointer) {
                Merge::By(key) => Some(key),
                _ => old.iter().chain(new).all(|item| item["name"].is_string()).then_some("name"),
            };
            let (mut unmatched, mut order) = (before.items().enumerate().collect_vec(), Vec::new());
            let is_paired = key.is_some() || old.len() == new.len();
            for (index, item) in after.items().enumerate().filter(|_| is_paired) {
                let is_it = |(at, it): &(usize, Field)| {
                    key.map_or(*at == index, |key| has_keys_of(it.value, &item, key))
                };
                let other = unmatched.iter().position(is_it).map(|at| unmatched.remove(at));
                order.extend(other.as_ref().map(|(at, _)| *at));
                compare(kind, other.map_or_else(|| before.get("-"), |(_, it)| it), item, found);
            }
            for (_, item) in unmatched.into_iter().filter(|_| is_paired) {
                compare(kind, item, after.get("-"), found);
            }
            !is_paired || !order.is_sorted()
        }
        _ => true,
    };
    found.extend(is_whole.then_some((before.pointer, after.pointer, true)));
}

fn is_key_map(pointer: &Pointer) -> bool {
    pointer == "/metadata/labels" || pointer == "/metadata/annotations"
}

/// What the server, a controller or the applier rewrites as a matter of course.
fn is_upkeep(map: &Pointer, key: &str) -> bool {
    match map.as_str() {
        "" => matches!(key, "apiVersion" | "status"),
        "/metadata" => !METADATA.contains(&key),
        "/metadata/annotations" => key == keys::LAST_APPLIED || keys::COUNTERS.contains(&key),
        _ => false,
    }
}

fn label(object: &Value, path: &Pointer) -> String {
    let (mut label, mut field) = (String::new(), Field::root(object));
    for token in path.tokens() {
        let (key, is_list) = (token.decoded(), field.value.is_array());
        field = field.follow(&PointerBuf::from_tokens([&*key]));
        let names = ["mountPath", "name", "metadata.name", "port", "containerPort"];
        label += &match names.iter().find_map(|name| field.at(name).text()) {
            name if is_list => format!("[{}]", name.unwrap_or(key.into())),
            _ if key.contains(|it: char| !it.is_alphanumeric() && !"-_".contains(it)) => {
                format!("[{key:?}]")
            }
            _ => format!(".{key}"),
        };
    }
    label.trim_start_matches('.').into()
}
