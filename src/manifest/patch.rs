//! JSON Patch, with an `add` that makes missing parent maps.

use json_patch::{AddOperation, PatchErrorKind, PatchOperation, RemoveOperation, ReplaceOperation};
use serde_json::{Map, Value};

use super::{Field, Pointer, PointerBuf};

/// Names a place, and never a value.
#[derive(Debug, thiserror::Error)]
#[error("cannot patch {path}: {why}")]
pub struct PatchFailure {
    pub path: PointerBuf,
    pub why: String,
}

impl PatchFailure {
    pub fn at(path: &Pointer, why: impl Into<String>) -> Self {
        Self { path: path.to_buf(), why: why.into() }
    }
}

/// Sets a key of a map, whether or not the key or the map exists.
pub fn set(field: &Field, value: impl Into<Value>) -> PatchOperation {
    add(field.pointer.clone(), value)
}

/// Appends to a list, whether or not the list exists.
pub fn push(list: &Field, item: impl Into<Value>) -> PatchOperation {
    add(list.pointer.with_trailing_token("-"), item)
}

pub fn add(path: PointerBuf, value: impl Into<Value>) -> PatchOperation {
    PatchOperation::Add(AddOperation { path, value: value.into() })
}

pub fn replace(field: &Field, value: impl Into<Value>) -> PatchOperation {
    PatchOperation::Replace(ReplaceOperation { path: field.pointer.clone(), value: value.into() })
}

pub fn remove(field: &Field) -> PatchOperation {
    PatchOperation::Remove(RemoveOperation { path: field.pointer.clone() })
}

/// Applies `operations`, and returns those that did something, as plain RFC 6902.
pub fn apply(
    root: &mut Value,
    operations: Vec<PatchOperation>,
) -> Result<Vec<PatchOperation>, PatchFailure> {
    let mut applied = Vec::new();
    for operation in operations {
        let operation = match operation {
            PatchOperation::Add(add) => with_parents(root, add),
            other => other,
        };
        let changes = changes_something(root, &operation);
        apply_one(root, &operation)?;
        applied.extend(changes.then_some(operation));
    }
    Ok(applied)
}

fn apply_one(root: &mut Value, operation: &PatchOperation) -> Result<(), PatchFailure> {
    // json-patch would move the last key into the gap.
    if let PatchOperation::Remove(RemoveOperation { path }) = operation
        && let Some((parent, key)) = path.split_back()
        && let Ok(Value::Object(map)) = parent.resolve_mut(root)
        && map.shift_remove(key.decoded().as_ref()).is_some()
    {
        return Ok(());
    }
    json_patch::patch_unsafe(root, std::slice::from_ref(operation)).map_err(|error| {
        let why = match error.kind {
            PatchErrorKind::TestFailed => "it holds another value than the test expects",
            PatchErrorKind::InvalidFromPointer => "there is nothing at `from`",
            PatchErrorKind::CannotMoveInsideItself => "a value cannot move into itself",
            _ => "there is no such place, or what is above it is not a map or list",
        };
        PatchFailure::at(operation.path(), why)
    })
}

/// Moves an `add` up to the first parent that is missing or null. List indices are not made up.
fn with_parents(
    root: &Value,
    AddOperation { mut path, mut value }: AddOperation,
) -> PatchOperation {
    while let Some((parent, key)) = path.split_back()
        && parent.resolve(root).map_or(!is_in_list(root, parent), Value::is_null)
    {
        value = match key.decoded().as_ref() {
            "-" => vec![value].into(),
            key => Map::from_iter([(key.to_owned(), value)]).into(),
        };
        path = parent.to_buf();
        if is_in_list(root, &path) {
            return PatchOperation::Replace(ReplaceOperation { path, value });
        }
    }
    add(path, value)
}

fn changes_something(root: &Value, operation: &PatchOperation) -> bool {
    match operation {
        PatchOperation::Add(AddOperation { path, .. }) if is_in_list(root, path) => true,
        PatchOperation::Add(AddOperation { path, value })
        | PatchOperation::Replace(ReplaceOperation { path, value }) => {
            path.resolve(root).ok() != Some(value)
        }
        PatchOperation::Test(_) => false,
        _ => true,
    }
}

fn is_in_list(root: &Value, path: &Pointer) -> bool {
    path.parent().is_some_and(|parent| parent.resolve(root).is_ok_and(Value::is_array))
}
