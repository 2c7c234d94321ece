//! A checksum of a generated Secret differs in each render, and would restart the pods. The live
//! checksum stays while nothing that it may cover changes.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::catalog::{data_keys, data_value, references};
use crate::changeset::DoWithout;
use crate::generated::{Generated, Standing, Usage, looks_like_a_time};
use crate::guards::GuardContext;
use crate::manifest::{Object, ObjectId};

/// Puts the live checksums into `texts`, where they still hold.
pub fn keep(
    context: &GuardContext,
    fields: &[Generated],
    standings: &[Standing],
    texts: &mut [String],
) {
    let mut holders = HashSet::new();
    let mut changes: HashMap<ObjectId, bool> = HashMap::new();
    let mut done = 0;
    for fields in by_object(fields) {
        let outgoing = fields.iter().zip(&standings[done..]).zip(&texts[done..]);
        let mut credentials =
            outgoing.filter(|((generated, _), _)| generated.usage == Usage::Credential).peekable();
        if credentials.peek().is_some() {
            let is_new = credentials.any(|((_, standing), text)| {
                standing.live.text().is_none_or(|live| differs(live.as_bytes(), text.as_bytes()))
            });
            holders.insert(fields[0].object.id);
            changes.insert(fields[0].object.id, is_new || !has_same_fixed_data(context, fields));
        }
        done += fields.len();
    }
    let any_holder_changes = changes.values().any(|changes| *changes);
    let mut covers_a_change = HashMap::new();
    for ((generated, standing), text) in fields.iter().zip(standings).zip(texts) {
        let is_open =
            generated.usage == Usage::Checksum && !standing.is_rotated && text == generated.text();
        if !is_open {
            continue;
        }
        let Some(live) = standing.live.text() else { continue };
        let covers_a_change = covers_a_change.entry(generated.object.id).or_insert_with(|| {
            let targets = references(generated.object, context.catalog).into_iter();
            let read =
                targets.filter_map(|reference| context.rendered(&reference.target)).collect_vec();
            // A workload that reads no generated value may have a checksum of any of them.
            let reads_a_holder = read.iter().any(|object| holders.contains(&object.id));
            (any_holder_changes && !reads_a_holder)
                || read.iter().any(|object| {
                    *changes
                        .entry(object.id)
                        .or_insert_with(|| !has_same_data(context, object, &HashSet::new()))
                })
        });
        if !*covers_a_change {
            *text = live.into();
        }
    }
}

/// Whether the object of `fields` keeps all of its other data.
pub fn has_same_fixed_data(context: &GuardContext, fields: &[Generated]) -> bool {
    let generated = fields.iter().map(|generated| generated.field.key()).collect();
    has_same_data(context, fields[0].object, &generated)
}

fn has_same_data(context: &GuardContext, object: &Object, ignored: &HashSet<String>) -> bool {
    const RESTARTS: &str = "the data then counts as changed, so the pods restart";
    let live = context.changes.of(object).whole_live().if_known(RESTARTS).flatten();
    let Some(live) = live else {
        return data_keys(object).next().is_none();
    };
    let is_same = |key| match (data_value(live, key), data_value(object, key)) {
        (Some(before), Some(after)) => !differs(&before, &after),
        (before, after) => before == after,
    };
    let loses_a_key =
        context.update(object).if_known("the other guards fail on it").flatten().is_some_and(
            |update| {
                let changes = update.field_changes(&object.root().get("data").pointer);
                changes.iter().any(|change| !change.wanted.is_set())
            },
        );
    !loses_a_key && data_keys(object).filter(|key| !ignored.contains(*key)).all(is_same)
}

/// The time of the render is no reason to restart.
fn differs(before: &[u8], after: &[u8]) -> bool {
    let is_time = |bytes| looks_like_a_time(&String::from_utf8_lossy(bytes));
    before != after && !(is_time(before) && is_time(after))
}

pub(super) fn by_object<'f, 'a>(
    fields: &'f [Generated<'a>],
) -> impl Iterator<Item = &'f [Generated<'a>]> {
    fields.chunk_by(|one, other| one.object.id == other.object.id)
}
