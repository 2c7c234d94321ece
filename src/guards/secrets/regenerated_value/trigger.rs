//! Tells whether another render is worth its time.

use std::collections::HashSet;

use crate::catalog::{data_keys, data_value};
use crate::changeset::{DoWithout, Known};
use crate::guards::GuardContext;
use crate::manifest::{Field, Kind, Object, ObjectId, Tracer, keys};

/// A value with fewer new letters and digits than this is not generated, or is too short to matter.
const MIN_NEW_CHARACTERS: usize = 2;

/// The objects in which the apply would change a field that could hold a generated value.
pub fn objects_that_may_change(context: &GuardContext) -> Known<Vec<ObjectId>> {
    let changes = context.changes;
    const RENDERS_AGAIN: &str = "the chart is then rendered again";
    let exists = |object: &Object| !changes.of(object).creates() && !object.is(Kind::CRD);
    let is_upgrade = changes.state.has_release() || context.objects.iter().any(exists);
    let has_deletions =
        changes.deletions().if_known(RENDERS_AGAIN).is_none_or(|all| !all.is_empty());
    let may_change = |object: &&Object| {
        match changes.of(object).whole_live().if_known(RENDERS_AGAIN) {
            Some(Some(live)) => has_new_text(object, live),
            // A value may move into a new object.
            Some(None) => is_upgrade && (data_keys(object).next().is_some() || has_deletions),
            None => true,
        }
    };
    Ok(context.objects.iter().filter(may_change).map(|object| object.id).collect())
}

fn has_new_text(object: &Object, live: &Object) -> bool {
    if object.is(Kind::SECRET) {
        return data_keys(object).any(|key| data_value(object, key) != data_value(live, key));
    }
    let tracer = Tracer::default();
    let has_new_words = |field: &Field| {
        is_new(field, &tracer.trace(object.value(), &field.pointer, live.value()).field)
    };
    if object.is(Kind::CRD) {
        return object
            .root()
            .at("spec.conversion")
            .descendants()
            .any(|field| has_new_words(&field));
    }
    let is_public = |field: &Field| {
        let path = field.pointer.as_str();
        field.key() == "image" || path.contains("/labels/") || path.starts_with("/status/")
    };
    object.root().descendants().any(|field| !is_public(&field) && has_new_words(&field))
}

fn is_new(field: &Field, live: &Field) -> bool {
    let Some(text) = field.str() else { return false };
    if keys::tracks_document(&field.key()) {
        return false;
    }
    let before = live.str().unwrap_or_default();
    if text == before {
        return false;
    }
    let words = |text| str::split(text, |character: char| !character.is_alphanumeric());
    let known: HashSet<_> = words(before).collect();
    words(text).filter(|word| !known.contains(word)).map(str::len).sum::<usize>()
        >= MIN_NEW_CHARACTERS
}
