//! Some operators delete PVCs when a part of their resource shrinks, is renamed or is removed.

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;

use super::REQUESTS;
use super::about::ID;
use crate::catalog::{
    Condition, DeletionRow, lasting_claims, volume_request_inputs, volume_requests,
};
use crate::changeset::{DoWithout, Known, Update};
use crate::findings::Finding;
use crate::guards::shared::claim_fixes::CLAIMS;
use crate::guards::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Object, Trace};

const READS: &[Read] = &[Read::Touched(&[Fields::Found(all_inputs), CLAIMS, REQUESTS])];
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS).judging_stand_ins();

const SHARD_COUNTS: [&str; 4] = ["shards", "shardsCount", "shardCount", "numShards"];

struct Part {
    replicas: u64,
    /// The operator deletes its PVCs when it shrinks or goes.
    is_deleted_with_its_claims: bool,
}

fn rows<'a>(context: &GuardContext<'a>, object: &Object) -> &'a [DeletionRow] {
    context.catalog.row(object.identity.kind()).map_or(&[], |row| &row.deletes_claims)
}

fn all_inputs<'a>(context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let of_rows = rows(context, object).iter().flat_map(|row| inputs(row, object));
    of_rows.chain(shard_counts(object)).collect()
}

fn inputs<'a>(row: &'a DeletionRow, object: &'a Object) -> Vec<Field<'a>> {
    let mut fields = Vec::from_iter(
        (!row.finalizers.is_empty()).then(|| object.root().at("metadata.finalizers")),
    );
    for part in row.each.find(&object.root()) {
        let conditions =
            [&row.when, &row.unless, &row.deletes_if, &row.keeps_if].into_iter().flatten();
        let paths = conditions.map(|condition| &condition.path).chain(&row.replicas);
        fields
            .extend(paths.flat_map(|path| part.all_beside(path)).chain([name_field(&part.field)]));
    }
    fields
}

fn name_field<'a>(part: &Field<'a>) -> Field<'a> {
    part.get(if part.has("id") { "id" } else { "name" })
}

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let update = if object.identity.kind().is_custom() { context.update(object)? } else { None };
    let Some(update) = update else { return Ok(Vec::new()) };
    let row = context.catalog.row(object.identity.kind());
    let mut findings = Vec::new();
    if row.is_none_or(|row| row.deletes_claims.is_empty() && row.keeps_claims != Some(true)) {
        let found = under_an_unknown_operator(context, &update).if_known("it only gives a warning");
        findings.extend(found.flatten());
    }
    for row in rows(context, object) {
        findings.extend(match under_a_row(row, &update) {
            found if row.keeps_the_data => {
                found.if_known("it only gives notes").unwrap_or_default()
            }
            found => found?,
        });
    }
    Ok(findings.into_iter().map(|finding| finding.on(object).into()).collect())
}

fn under_a_row(row: &DeletionRow, update: &Update) -> Known<Vec<Finding>> {
    let object = update.object;
    // A list that is withheld as a whole would look empty, so the rendered places must be known too.
    inputs(row, object)
        .iter()
        .try_for_each(|field| update.live_at(&field.pointer).exists().map(drop))?;
    let live = update.live.having(|live| inputs(row, live))?;
    let mut finalizer = None;
    if !row.finalizers.is_empty() {
        let own = Field::root(update.after(&object.root().at("metadata.finalizers").pointer)?);
        finalizer = row.finalizers.iter().find(|name| own.items().any(|it| it.str() == Some(name)));
        if finalizer.is_none() {
            return Ok(Vec::new());
        }
    }
    let (after, mut findings) = (parts(row, object), Vec::new());
    for (name, before) in parts(row, live) {
        let change = match after.get(&name) {
            None if before.is_deleted_with_its_claims => format!("{name} is removed or renamed"),
            Some(part) if part.is_deleted_with_its_claims && part.replicas < before.replicas => {
                format!("{name} goes from {} replicas to {}", before.replicas, part.replicas)
            }
            _ => continue,
        };
        let message = format!("{change}, so the operator would delete its PVCs");
        findings.push(match finalizer {
            _ if row.keeps_the_data => {
                Finding::note(ID, format!("{message}; the other replicas keep the data"))
            }
            Some(name) => Finding::error(ID, message)
                .advise(format!("to keep the PVCs, first remove the finalizer {name}")),
            None => {
                Finding::error(ID, message).advise("keep it as it is, or back up its data first")
            }
        });
    }
    Ok(findings)
}

/// By their names.
fn parts(row: &DeletionRow, object: &Object) -> IndexMap<String, Part> {
    let mut parts = IndexMap::new();
    for part in
        row.each.find(&object.root()).iter().filter(|it| it.field.is_set() && row.applies(it))
    {
        let replicas = row.replicas.as_ref().and_then(|path| part.beside(path)?.value.as_u64());
        let name = name_field(&part.field).text().unwrap_or_else(|| part.field.key());
        let is_deleted_with_its_claims = Condition::all_hold(&row.deletes_if, &row.keeps_if, part);
        parts.insert(name, Part { replicas: replicas.unwrap_or(1), is_deleted_with_its_claims });
    }
    parts
}

fn under_an_unknown_operator(context: &GuardContext, update: &Update) -> Known<Option<Finding>> {
    let catalog = context.catalog;
    update.live.lasting_claims(catalog)?;
    let live = update
        .live
        .having(|live| [volume_request_inputs(live, catalog), shard_counts(live)].concat())?;
    let volumes = |object| {
        let claims = lasting_claims(object, catalog).into_iter().map(|claim| claim.spec);
        claims.chain(volume_requests(object, catalog)).collect::<Vec<_>>()
    };
    let (before, after) = (volumes(live), volumes(update.object));
    let place_after =
        |field: &Field| Trace::new(live.value(), &field.pointer, update.object.value()).field;
    let staying: HashSet<_> = after.iter().map(|it| path_by_names(update.object, it)).collect();
    // What the manifest never had, such as a default, stays.
    let is_changed = |volume: &Field| {
        let places = (0..volume.pointer.count()).filter_map(|depth| volume.pointer.get(..depth));
        let mut lists = places.filter(|place| live.root().follow(place).value.is_array());
        update.changes(lists.next().unwrap_or(&volume.pointer)).if_known("it then counts as gone")
            != Some(false)
    };
    let gone = before.iter().filter(|it| is_changed(it)).map(|it| path_by_names(live, it));
    let gone = gone.into_iter().find(|path| !staying.contains(path));
    let counts = shard_counts(live).into_iter().filter(|_| !before.is_empty());
    let mut fewer = counts.filter(|count| {
        place_after(count).value.as_u64().is_some_and(|next| Some(next) < count.value.as_u64())
    });
    let change = match (gone, fewer.next()) {
        (Some(volume), _) => {
            format!("the part with the volume at {volume} is removed or renamed")
        }
        (None, Some(count)) => format!("{} goes down", count.key()),
        (None, None) => return Ok(None),
    };
    let message =
        format!("{change}, and unclobber does not know whether this operator then deletes PVCs");
    Ok(Some(
        Finding::warning(ID, message)
            .advise("look that up in the operator's manual, and back up the data first"),
    ))
}

/// Such as `spec.pools.hot.storage`, where `hot` is the name of an item of a list.
fn path_by_names(object: &Object, field: &Field) -> String {
    let places = (1..=field.pointer.count()).filter_map(|depth| field.pointer.get(..depth));
    let step = |place: Field| {
        name_field(&place).text().filter(|_| place.is_item()).unwrap_or_else(|| place.key())
    };
    places.map(|pointer| step(object.root().follow(pointer))).join(".")
}

fn shard_counts(object: &Object) -> Vec<Field<'_>> {
    if !object.identity.kind().is_custom() {
        return Vec::new();
    }
    let numbers = object.root().get("spec").descendants().filter(|field| field.value.is_u64());
    numbers.filter(|field| SHARD_COUNTS.contains(&&*field.key())).collect()
}
