//! An update's changed fields, as they may be shown.

use serde_json::Value;

use crate::changeset::{FieldChange, Update};
use crate::manifest::{Field, Pointer, PointerBuf};
use crate::masking::Masker;
use crate::masking::mask::{CHANGED, WITHHELD};

/// The fields that name a list item for people, the best first.
const ITEM_NAMES: [&str; 5] = ["mountPath", "name", "metadata.name", "port", "containerPort"];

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
    /// It is a list whose items change their order.
    pub is_reordered: bool,
}

impl Update<'_> {
    pub(in crate::changeset) fn field_diffs(&self, masker: &Masker) -> Vec<FieldDiff> {
        let changes = self.field_changes(Pointer::root());
        if changes.is_empty() {
            return Vec::new();
        }
        let (before, after) = self.sides();
        let (all_before, all_after) = (masker.fields(before.shape()), masker.fields(after.shape()));
        let all_wanted = masker.fields(self.object.value());
        let diff = |change: FieldChange| {
            let at = |pointer: &Pointer, whole| Field::root(whole).follow(pointer).value.clone();
            let is_certain = change.is_certain();
            let mut before = at(change.before.pointer(), &all_before);
            let mut after = match is_certain {
                true => at(change.after.pointer(), &all_after),
                false => at(&change.wanted.pointer, &all_wanted),
            };
            if is_certain && before == WITHHELD && after == WITHHELD {
                after = CHANGED.into();
            }
            masker.change(&mut before, &mut after);
            let (path, whole) = match after.is_null() {
                true => (change.before.pointer(), &all_before),
                false => (change.after.pointer(), &all_after),
            };
            FieldDiff {
                path: masker.pointer(&path.to_buf()),
                label: masker.sentence(&label(whole, path)),
                editor: self.editor_of(&change).filter(|_| !before.is_null()).map(Into::into),
                before: is_certain.then_some(before),
                after,
                is_reordered: change.is_reordered,
            }
        };
        changes.into_iter().map(diff).collect()
    }
}

fn label(object: &Value, path: &Pointer) -> String {
    let (mut label, mut field) = (String::new(), Field::root(object));
    for token in path.tokens() {
        let (key, is_list) = (token.decoded(), field.value.is_array());
        field = field.follow(&PointerBuf::from_tokens([&*key]));
        let is_plain = |character: char| character.is_alphanumeric() || "-_".contains(character);
        label += &if is_list {
            let name = ITEM_NAMES.iter().find_map(|name| field.at(name).text());
            format!("[{}]", name.unwrap_or(key.into()))
        } else if key.chars().all(is_plain) {
            format!(".{key}")
        } else {
            format!("[{key:?}]")
        };
    }
    label.trim_start_matches('.').into()
}
