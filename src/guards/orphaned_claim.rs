use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::claim_fixes::{CLAIMS, PVCS};
use super::still_in_use::REFERENCES;
use super::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage, pruned_state};
use crate::catalog::{Claim, images, lasting_claims, program, references};
use crate::changeset::{Action, Deletion, DeletionCause, Known, Live};
use crate::manifest::{About, Field, Finding, Id, Identity, Kind, Object};

const ID: Id = Id::Guard(&About {
    name: "orphaned-claim",
    summary: "A renamed workload would start on new, empty claims beside its old ones",
    explanation: "PVCs are found by name, so the data would stay behind unused. The filter refuses \
        where a workload leaves the render, and a new one of its kind runs one of its images. Keep \
        the old name, or move the data first.",
});
const READS: &[Read] = &[Read::Touched(&[CLAIMS, Fields::Found(identifying)]), PVCS];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), READS).since(2);

fn identifying<'a>(context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let fields =
        images(object, context.catalog).into_iter().chain(REFERENCES.find(context, object));
    fields.filter(|_| has_volumes(context, object)).collect()
}

fn has_volumes(context: &GuardContext, object: &Object) -> bool {
    !lasting_claims(object, context.catalog).is_empty()
        || references(object, context.catalog).iter().any(|it| it.target.is(Kind::PVC))
}

fn judge(context: &GuardContext) -> Judgement {
    let mut deletions = context.changes.deletions()?;
    deletions.retain(|it| {
        matches!(it.cause, DeletionCause::LeftRender | DeletionCause::Pruned)
            && !context.allows(&it.transition.identity)
    });
    let place = |it: &Identity| Identity { name: String::new(), ..it.clone() };
    let deletions = deletions.into_iter().into_group_map_by(|it| place(&it.transition.identity));
    let is_successor = |new: &&Object| {
        deletions.contains_key(&place(&new.identity))
            && matches!(context.changes.of(new).action, Ok(Action::Create))
            && !context.allows(&new.identity)
            && has_volumes(context, new)
    };
    let successors = context.objects.iter().filter(is_successor).collect_vec();
    let (mut hazards, mut predecessors) = (Vec::new(), HashMap::new());
    let users = context.objects.iter().filter(|_| !successors.is_empty());
    let in_use: HashSet<_> = users.flat_map(|it| pvcs_in_use(context, it)).flatten().collect();
    for new in successors {
        let old = predecessors.entry(place(&new.identity)).or_insert_with_key(|place| {
            let found = deletions[place].iter().map(|it| predecessor(context, *it, &in_use));
            found.collect_vec().into_iter().flatten_ok().collect::<Known<Vec<_>>>()
        });
        let found =
            old.as_deref().map_err(Clone::clone).and_then(|old| renaming(context, old, new));
        hazards.extend(
            found.unwrap_or_else(|why| Some(Hazard::Unknown(why, Some(new.identity.clone())))),
        );
    }
    Ok(hazards)
}

/// A workload that goes, and leaves PVCs that nothing will use.
struct Predecessor<'a> {
    name: &'a Identity,
    programs: Vec<&'a str>,
    left: Vec<&'a Identity>,
}

fn predecessor<'a>(
    context: &GuardContext<'a>,
    deletion: Deletion<'a>,
    in_use: &HashSet<&Identity>,
) -> Known<Option<Predecessor<'a>>> {
    let Some(old) = deletion.transition.live()? else { return Ok(None) };
    let (name, catalog) = (old.identity(), context.catalog);
    let mut left = pvcs(context, name, &old.lasting_claims(catalog)?, old.references(catalog)?)?;
    left.retain(|pvc| context.changes.deletion(pvc).is_none() && !in_use.contains(pvc));
    // Where the old claims go too, `pruned-state` speaks.
    let pruning = GuardContext { guard: &pruned_state::OF_DELETIONS, ..*context };
    if left.is_empty() || pruned_state::of_deletion(&pruning, deletion)?.is_some() {
        return Ok(None);
    }
    Ok(Some(Predecessor { name, programs: programs(&old.images(catalog)?), left }))
}

fn renaming(context: &GuardContext, old: &[Predecessor], new: &Object) -> Known<Option<Hazard>> {
    let own = programs(&images(new, context.catalog));
    let is_it = |old: &&Predecessor| {
        old.programs.is_empty() || old.programs.iter().any(|it| own.contains(it))
    };
    let Some(Predecessor { name: old, left, .. }) = old.iter().find(is_it) else { return Ok(None) };
    let message = format!(
        "it takes the place of {old}, but would start on new, empty claims, and leave the data in {}",
        left.iter().map(|pvc| &pvc.name).join(", ")
    );
    let finding = Finding::error(ID, message)
        .advise(format!("keep the name {}, as with the chart's `fullnameOverride`", old.name))
        .advise("or stop the workload, and copy the data into claims of the new names first");
    Ok(pvcs_in_use(context, new)?.is_empty().then(|| finding.on(new).into()))
}

fn pvcs_in_use<'a>(context: &GuardContext<'a>, object: &Object) -> Known<Vec<&'a Identity>> {
    let named = references(object, context.catalog).into_iter().map(|it| it.target).collect();
    pvcs(context, &object.identity, &lasting_claims(object, context.catalog), named)
}

/// The live PVCs that a workload has from its `claims`, or by name.
fn pvcs<'a>(
    context: &GuardContext<'a>,
    workload: &Identity,
    claims: &[Claim],
    references: Vec<Identity>,
) -> Known<Vec<&'a Identity>> {
    let mut found = Vec::new();
    for claim in claims {
        found.extend(
            context
                .pvcs_of(workload, claim)?
                .into_iter()
                .filter(|it| claim.uses(&it.identity().name)),
        );
    }
    for pvc in references.iter().filter(|it| it.is(Kind::PVC)) {
        let name = |it: &Live| Ok(vec![it.identity().name.clone()]);
        found.extend(context.list_with((Kind::PVC, workload), "name", name, &pvc.name)?);
    }
    Ok(found.into_iter().map(Live::identity).sorted().dedup().collect())
}

/// The names of `images`, without registry, folders, tag or digest.
fn programs<'a>(images: &[Field<'a>]) -> Vec<&'a str> {
    images.iter().filter_map(Field::str).map(program).collect()
}
