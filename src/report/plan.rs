//! What a run would change, object by object, with secrets masked.

use indexmap::IndexMap;
use json_patch::PatchOperation;
use serde_json::Value;

use crate::findings::{Effect, Finding, Record};
use crate::manifest::{Field, Identity, ObjectId, Objects, PointerBuf, Tracer, patch};
use crate::masking::Masker;
use crate::masking::mask::{CHANGED, WITHHELD, masked_at};

pub struct Plan<'a> {
    pub objects: Vec<ObjectPlan<'a>>,
    pub unchanged: usize,
    pub findings: &'a [Finding],
}

pub struct ObjectPlan<'a> {
    pub identity: &'a Identity,
    /// Masked. Null for a new object.
    pub before: Value,
    /// Masked. Null for a dropped object.
    pub after: Value,
    /// Each with its patch, masked.
    pub changes: Vec<(&'a Record, Vec<PatchOperation>)>,
}

impl<'a> Plan<'a> {
    pub fn new(
        before: &Objects,
        after: &'a Objects,
        records: &'a [Record],
        findings: &'a [Finding],
        masker: &Masker,
    ) -> Self {
        let mut by_object: IndexMap<ObjectId, Vec<&Record>> = IndexMap::new();
        for record in records {
            by_object.entry(record.object).or_default().push(record);
        }
        by_object.sort_keys();
        let plan = |(&id, records): (&ObjectId, &Vec<&'a Record>)| {
            let original = before.get(id).map_or(&Value::Null, |object| object.value());
            let mut value = original.clone();
            let changes =
                records.iter().map(|&it| (it, replay(&mut value, &it.effect, masker))).collect();
            let (identity, mut before, mut after) =
                (&after[id].identity, masker.fields(original), masker.fields(&value));
            mark_hidden_changes(&mut after, original, &value);
            masker.change(&mut before, &mut after);
            (*original != value).then_some(ObjectPlan { identity, before, after, changes })
        };
        let objects: Vec<_> = by_object.iter().filter_map(plan).collect();
        let touched = objects.iter().filter(|object| !object.before.is_null()).count();
        Self { unchanged: before.iter().count().saturating_sub(touched), objects, findings }
    }
}

/// Whether a value is secret depends on where it stands, so each is taken from the masked object.
fn replay(value: &mut Value, effect: &Effect, masker: &Masker) -> Vec<PatchOperation> {
    let operations = match effect {
        Effect::Patched(operations) => operations.clone(),
        Effect::Added(object) => vec![patch::add(PointerBuf::root(), object.clone())],
        Effect::Dropped => {
            let removal = patch::remove(&Field::root(value));
            *value = Value::Null;
            return vec![removal];
        }
    };
    let replay = |mut operation: PatchOperation| {
        patch::apply(value, vec![operation.clone()]).expect("it has been applied before");
        if let PatchOperation::Add(json_patch::AddOperation { path, value: given })
        | PatchOperation::Replace(json_patch::ReplaceOperation { path, value: given }) =
            &mut operation
        {
            *given = masked_at(value, path, |way| masker.object(way)).unwrap_or(WITHHELD.into());
            *path = masker.pointer(path);
        }
        operation
    };
    operations.into_iter().map(replay).collect()
}

/// Two masked values look alike, and a diff would hide that one has changed.
fn mark_hidden_changes(masked: &mut Value, before: &Value, after: &Value) {
    let tracer = Tracer::default();
    let is_changed = |pointer: &PointerBuf| {
        let old = tracer.trace(after, pointer, before).field;
        old.is_set() && pointer.resolve(after) != Ok(old.value)
    };
    let withheld = Field::root(masked).descendants().filter(|field| *field.value == WITHHELD);
    let changed: Vec<_> = withheld.map(|field| field.pointer).filter(is_changed).collect();
    for pointer in changed {
        pointer.resolve_mut(masked).into_iter().for_each(|value| *value = CHANGED.into());
    }
}
