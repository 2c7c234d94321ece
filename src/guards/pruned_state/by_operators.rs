//! Some operators delete PVCs when a part of their resource shrinks, is renamed or is removed.

use indexmap::IndexMap;

use super::ID;
use crate::catalog::DeletionRow;
use crate::guards::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Finding, Object};

const READS: &[Read] = &[Read::Touched(&[Fields::Found(inputs)])];
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS).judging_stand_ins();

fn rows<'a>(context: &GuardContext<'a>, object: &Object) -> &'a [DeletionRow] {
    context.catalog.row(object.identity.kind()).map_or(&[], |row| &row.deletes_claims)
}

fn inputs<'a>(context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    for row in rows(context, object) {
        fields.push(object.root().at("metadata.finalizers"));
        for part in row.each.find(&object.root()) {
            let paths = row
                .when
                .iter()
                .chain(&row.unless)
                .map(|condition| &condition.path)
                .chain(&row.replicas);
            fields.extend(
                paths.flat_map(|path| part.all_beside(path)).chain([part.field.get("name")]),
            );
        }
    }
    fields
}

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let update = if rows(context, object).is_empty() { None } else { context.update(object)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    // A list that is withheld as a whole would look empty, so the rendered places must be known too.
    inputs(context, object)
        .iter()
        .try_for_each(|field| update.live_at(&field.pointer).exists().map(drop))?;
    let live = update.live.having(|live| inputs(context, live))?;
    let finalizers = Field::root(update.after(&object.root().at("metadata.finalizers").pointer)?);
    let mut hazards = Vec::new();
    for row in rows(context, object) {
        let finalizer = row
            .finalizers
            .iter()
            .find(|name| finalizers.items().any(|own| own.str() == Some(name)));
        if finalizer.is_none() && !row.finalizers.is_empty() {
            continue;
        }
        let after = parts(row, object);
        for (name, before) in parts(row, live) {
            let change = match after.get(&name) {
                None => format!("{name} is removed or renamed"),
                Some(count) if *count < before => {
                    format!("{name} goes from {before} replicas to {count}")
                }
                Some(_) => continue,
            };
            let finding =
                Finding::error(ID, format!("{change}, so the operator would delete its PVCs"))
                    .on(object);
            let advice = finalizer
                .map_or("keep it as it is, or back up its data first".into(), |name| {
                    format!("to keep the PVCs, first remove the finalizer {name}")
                });
            hazards.push(finding.advise(advice).into());
        }
    }
    Ok(hazards)
}

/// The number of replicas of each part, by its name.
fn parts(row: &DeletionRow, object: &Object) -> IndexMap<String, u64> {
    let present = row
        .each
        .find(&object.root())
        .into_iter()
        .filter(|part| part.field.is_set() && row.applies(part));
    present
        .map(|part| {
            let replicas = row.replicas.as_ref().and_then(|path| part.beside(path)?.value.as_u64());
            (
                part.field.get("name").text().unwrap_or_else(|| part.field.key()),
                replicas.unwrap_or(1),
            )
        })
        .collect()
}
