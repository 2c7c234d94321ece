//! `field-conflict`: server-side apply stops at a field that another manager owns.

use serde_json::Value;

use super::{Judgement, Scene};
use crate::apply::{Conflict, Method};
use crate::live::Halt;
use crate::manifest::{Object, WITHHELD};
use crate::outcome::{Finding, Id};

pub fn judge(scene: &Scene, object: &Object) -> Judgement {
    let can_conflict = !scene.applier.force_conflicts && scene.method()? == Method::ServerSide;
    let update = if can_conflict { scene.update(object)? } else { None };
    let mut hazards = Vec::new();
    for Conflict { manager, live, wanted } in update.iter().flat_map(|update| update.conflicts()) {
        if may_be_equal(live.value, wanted.value) {
            return Err(Halt::withheld(object, &live));
        }
        let message = format!(
            "server-side apply would stop at a field that {manager} has set to another value"
        );
        let refusal = Finding::error(Id::FieldConflict, message).at(object, &wanted);
        hazards.push(refusal.advise("take the field over with --force-conflicts, here and in the apply; or pin the live value with `keep`").into());
    }
    Ok(hazards)
}

/// Whether the two differ only where a snapshot withholds the live value, which is not empty.
fn may_be_equal(live: &Value, wanted: &Value) -> bool {
    match (live, wanted) {
        (Value::Array(live), Value::Array(wanted)) => {
            live.len() == wanted.len() && live.iter().zip(wanted).all(|(a, b)| may_be_equal(a, b))
        }
        (Value::Object(live), Value::Object(wanted)) => {
            live.len() == wanted.len()
                && live.iter().all(|(key, a)| wanted.get(key).is_some_and(|b| may_be_equal(a, b)))
        }
        _ => live == wanted || (*live == WITHHELD && *wanted != "" && !wanted.is_null()),
    }
}
