use super::claim_fixes::{CLAIMS, PVCS};
use super::still_in_use::REFERENCES;
use super::*;
use crate::catalog::{images, lasting_claims, references};
use crate::changeset::{Action, Deletion, DeletionCause, Live};
use crate::manifest::Identity;

const ID: Id = Id::Guard(&About {
    name: "orphaned-claim",
    summary: "A renamed workload would start on new, empty claims beside its old ones",
    explanation: "PVCs are found by name, so the data would stay behind unused. The filter refuses \
        where a workload leaves the render, and a new one of its kind runs one of its images. Keep \
        the old name, or move the data first.",
});
const READS: &[Read] = &[
    Read::Touched(&[
        CLAIMS,
        Fields::Found("the images and references of workloads with volumes", identifying),
    ]),
    PVCS,
];
pub const GUARD: Guard =
    Guard { since: 2, ..Guard::new(ID, Stage::Output, Judge::Whole(judge), READS) };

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
    let mut hazards = Vec::new();
    for deletion in context
        .changes
        .deletions()?
        .into_iter()
        .filter(|it| matches!(it.cause, DeletionCause::LeftRender | DeletionCause::Pruned))
    {
        let old = &deletion.transition.identity;
        let is_successor = |new: &&Object| {
            matches!(context.changes.of(new).action, Ok(Action::Create))
                && new.identity.namespace == old.namespace
                && !context.allows(&new.identity)
                && has_volumes(context, new)
        };
        for new in context
            .rendered_of_kind(old.kind())
            .filter(|_| !context.allows(old))
            .filter(is_successor)
        {
            let unknown = |why| Some(Hazard::Unknown(why, Some(new.identity.clone())));
            hazards.extend(renaming(context, deletion, new).unwrap_or_else(unknown));
        }
    }
    Ok(hazards)
}

fn renaming(context: &GuardContext, deletion: Deletion, new: &Object) -> Known<Option<Hazard>> {
    let Some(old) = deletion.transition.live()? else { return Ok(None) };
    let [before, after] = [old.images(context.catalog)?, images(new, context.catalog)]
        .map(|images| images.iter().filter_map(|image| program(image.str()?)).collect_vec());
    if !before.is_empty() && !before.iter().any(|image| after.contains(image)) {
        return Ok(None);
    }
    let uses = |object: &Object, pvc: &Identity| {
        object.identity.namespace == pvc.namespace
            && (lasting_claims(object, context.catalog).iter().any(|claim| claim.uses(&pvc.name))
                || references(object, context.catalog).iter().any(|it| it.target == *pvc))
    };
    let (claims, named) = (old.lasting_claims(context.catalog)?, old.references(context.catalog)?);
    let pvcs =
        context.list(Kind::PVC, &new.identity)?.into_iter().map(Live::identity).collect_vec();
    let is_left = |pvc: &&&Identity| {
        (claims.iter().any(|claim| claim.uses(&pvc.name)) || named.contains(pvc))
            && context.changes.deletion(pvc).is_none()
            && !context.objects.iter().any(|object| uses(object, pvc))
    };
    let left = pvcs.iter().filter(is_left).map(|pvc| &pvc.name).join(", ");
    // Where the old claims go too, `pruned-state` speaks.
    let pruning = GuardContext { guard: &pruned_state::OF_DELETIONS, ..*context };
    if left.is_empty()
        || pvcs.iter().any(|pvc| uses(new, pvc))
        || pruned_state::of_deletion(&pruning, deletion)?.is_some()
    {
        return Ok(None);
    }
    let old = old.identity();
    let message = format!(
        "it takes the place of {old}, but would start on new, empty claims, and leave the data in {left}"
    );
    let finding = Finding::error(ID, message)
        .advise(format!("keep the name {}, as with the chart's `fullnameOverride`", old.name))
        .advise("or stop the workload, and copy the data into claims of the new names first");
    Ok(Some(finding.on(new).into()))
}

/// An image's name, without its registry, folders, tag or digest.
fn program(image: &str) -> Option<&str> {
    image.rsplit('/').next()?.split([':', '@']).next()
}
