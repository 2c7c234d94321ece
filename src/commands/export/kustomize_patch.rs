//! One object's changes as kustomize patches. Where a new version of the chart has moved what one
//! relies on, it fails, and does not change something else.

use anyhow::{Result, bail};
use json_patch::{PatchOperation, TestOperation};
use serde_json::{Map, Value, json};

use crate::catalog::KeyKind;
use crate::findings::{Effect, Record};
use crate::manifest::{Field, Kind, Object, Pointer, PointerBuf, USUAL_KEYS, patch};
use crate::masking::is_secret;
use crate::masking::mask::{self, WITHHELD};

const MORE_ITEM_KEYS: [&str; 4] = ["/port", "/containerPort", "/key", "/host"];

/// A JSON patch, and a strategic merge for labels and annotations, whose maps Helm may fill.
pub(super) fn bodies(before: &Object, after: &Object, records: &[&Record]) -> Result<Vec<Value>> {
    let header = |object: &Object| {
        let value = object.value();
        json!({"apiVersion": value["apiVersion"], "kind": value["kind"], "metadata": {"name": object.identity.name}})
    };
    if after.is_dropped() {
        let mut deletion = header(before);
        deletion["$patch"] = "delete".into();
        return Ok(vec![deletion]);
    }
    let (mut value, mut operations) = (before.value().clone(), Vec::new());
    let secrets = mask::secrets(&value);
    for record in records {
        let Effect::Patched(done) = &record.effect else { continue };
        for operation in done {
            let tests = tests_for(operation, &value);
            patch::apply(&mut value, vec![operation.clone()])?;
            let why = match tests {
                _ if shows_a_secret(operation, &value, &secrets) => {
                    "would put a secret value into the patch"
                }
                _ if is_about_keys(operation) => continue,
                Some(tests) => {
                    operations.extend(
                        tests
                            .into_iter()
                            .filter(|it| operations.last() != Some(it))
                            .collect::<Vec<_>>(),
                    );
                    operations.push(operation.clone());
                    continue;
                }
                None => "is in a list item that only a secret value tells from the others",
            };
            let (rule, path) = (record.origin.in_full(), operation.path());
            bail!(
                "{rule} cannot be expressed for Flux: the change to {path} of {} {why}",
                before.identity
            );
        }
    }
    let mut merge = header(after);
    for kind in KeyKind::BOTH {
        let (old, new) = (kind.of(&before.root()), kind.of(&after.root()));
        // kustomize would take a null here for the text "null".
        let gone = old.entries().filter(|(key, _)| !new.has(key));
        operations.extend(gone.map(|(_, field)| patch::remove(&field)));
        let changed = new.entries().filter(|(key, field)| old.value[key] != *field.value);
        let changes: Map<_, _> = changed.map(|(key, it)| (key.into(), it.value.clone())).collect();
        if !changes.is_empty() {
            merge["metadata"][new.key()] = changes.into();
        }
    }
    let json = (!operations.is_empty()).then(|| json!(operations));
    Ok(json.into_iter().chain((merge != header(after)).then_some(merge)).collect())
}

fn is_about_keys(operation: &PatchOperation) -> bool {
    let maps = ["/metadata/labels", "/metadata/annotations"].map(Pointer::from_static);
    maps.iter().any(|map| operation.path().starts_with(map)) && source_of(operation).is_none()
}

fn source_of(operation: &PatchOperation) -> Option<&Pointer> {
    match operation {
        PatchOperation::Copy(copy) => Some(&copy.from),
        PatchOperation::Move(moved) => Some(&moved.from),
        _ => None,
    }
}

/// That each list item on the way is still the same, and that a new map or list hides no other.
fn tests_for(operation: &PatchOperation, object: &Value) -> Option<Vec<PatchOperation>> {
    let root = Field::root(object);
    let test = |field: Field| {
        PatchOperation::Test(TestOperation { path: field.pointer, value: field.value.clone() })
    };
    let mut tests = Vec::new();
    for path in source_of(operation).into_iter().chain([operation.path()]) {
        for depth in 0..path.count() {
            let (list, item) = (root.follow(path.get(..depth)?), root.follow(path.get(..=depth)?));
            if list.value.is_array() && item.is_set() {
                tests.extend(marks_of(&item, &list, object)?.into_iter().map(test));
            }
        }
    }
    let place = root.follow(operation.path());
    let is_in_map = operation.path().parent().is_some_and(|it| root.follow(it).value.is_object());
    if matches!(operation, PatchOperation::Add(add) if add.value.is_object() || add.value.is_array())
        && is_in_map
        && !place.is_set()
    {
        tests.push(test(place));
    }
    Some(tests)
}

/// The fields that tell `item` from the others in `list`: its key, or else all that is not secret.
fn marks_of<'a>(item: &Field<'a>, list: &Field<'a>, object: &Value) -> Option<Vec<Field<'a>>> {
    let is_telling = |marks: &[PointerBuf]| {
        let agrees =
            |other: &Field| marks.iter().all(|it| other.follow(it).value == item.follow(it).value);
        list.items().filter(agrees).count() == 1
    };
    let keys = USUAL_KEYS
        .into_iter()
        .chain(MORE_ITEM_KEYS)
        .map(|key| vec![Pointer::from_static(key).to_buf()]);
    let by_key = keys.into_iter().find(|key| item.follow(&key[0]).is_set() && is_telling(key));
    let marks = by_key.or_else(|| {
        let shown = mask::masked(object);
        let shown = Field::root(Field::root(&shown).follow(&item.pointer).value);
        let leaves =
            shown.descendants().filter(|it| it.text().is_some_and(|text| text != WITHHELD));
        Some(Vec::from_iter(leaves.map(|it| it.pointer))).filter(|marks| is_telling(marks))
    })?;
    Some(marks.iter().map(|mark| item.follow(mark)).collect())
}

/// A Secret's data, an env value of the chart's, or one whose name says that it is secret.
fn shows_a_secret(operation: &PatchOperation, after: &Value, secrets: &[String]) -> bool {
    let written = match operation {
        PatchOperation::Add(add) => &add.value,
        PatchOperation::Replace(replace) => &replace.value,
        _ => return false,
    };
    let (root, shown) = (Field::root(after), mask::masked(after));
    let appended = || root.follow(operation.path().parent()?).items().last();
    let place =
        Some(root.follow(operation.path())).filter(|it| it.value == written).or_else(appended);
    place.iter().flat_map(Field::descendants).any(|field| {
        let holder = root.follow(field.pointer.parent().unwrap_or(&field.pointer));
        let name = holder.get("name").text().unwrap_or(field.key());
        field.pointer.resolve(&shown).is_ok_and(|it| *it == WITHHELD)
            && (after["kind"] == Kind::SECRET.name
                || field.text().is_some_and(|text| is_secret(&name, &text))
                || field.text().is_some_and(|it| secrets.contains(&it)))
    })
}
