use crate::catalog::{Claim, Class};
use crate::changeset::{Known, LiveClaim, Update};
use crate::findings::{About, Finding, Id};
use crate::guards::shared::claim_fixes::{
    CLAIMS, CLASSES, Resize, keep_live, name_the_class, obstacle_to_growth,
};
use crate::guards::shared::migration;
use crate::guards::shared::volumes::{STATUS, VOLUMES, Volume, capacity};
use crate::guards::{Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Kind, Object};

pub const ID: Id = Id::Guard(&About {
    name: "bound-claim",
    summary: "An existing PVC would shrink, or get another class or volume",
    explanation: "The API server rejects these changes. unclobber keeps the current value, and warns. If \
        the PVC would grow and its class does not allow that, unclobber refuses. To use another \
        class, copy the data to a new PVC.",
});
const READS: &[Read] = &[Read::Touched(&[CLAIMS, STATUS]), CLASSES, VOLUMES];
pub const GUARD: Guard = Guard::new(ID, Stage::Fix, Judge::EachObject(judge), READS)
    .foretelling_rejections()
    .judging_stand_ins();

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let update = if object.is(Kind::PVC) { context.update(object)? } else { None };
    let Some(update) = update else { return Ok(Vec::new()) };
    let (claim, live) = (Claim::of_pvc(object), LiveClaim::of_pvc(update.live));
    let hazards = [
        class(context, &update, &claim, &live)?,
        volume(&update, &claim)?,
        size(context, &update, &claim, &live)?,
    ];
    Ok(hazards.into_iter().flatten().collect())
}

fn class<'a>(
    context: &GuardContext<'a>,
    update: &Update<'a>,
    claim: &Claim,
    live: &LiveClaim,
) -> Known<Option<Hazard>> {
    let (fix, old) = (update.restore(&claim.possible_class_fields())?, live.class()?);
    // The server lets an unset field be filled in once, but never the annotation.
    let only_fills_in = matches!(fix.as_slice(), [only] if *only.path() == claim.class_field.pointer)
        && !update.live_at(&claim.class_field.pointer).is_set()?
        && [Class::Unset, claim.class()].contains(&old);
    if fix.is_empty() || only_fills_in {
        return Ok(None);
    }
    let message = format!("its class cannot change from {old} to {}", claim.class());
    let harm = Finding::error(ID, message).at(update.object, &claim.class_field);
    let harm = match claim.class() {
        Class::Unset => harm.advise(name_the_class(old)),
        _ => migration::claim_to_another_class(harm, Volume::of(context, update.live)?),
    };
    Ok(Some(keep_live("class", harm, fix)))
}

fn volume(update: &Update, claim: &Claim) -> Known<Option<Hazard>> {
    let field = claim.spec.get("volumeName");
    let volume = update.live_at(&field.pointer).str()?.unwrap_or_default();
    let message = format!("it is bound to volume {volume}, which cannot change");
    let harm = Finding::error(ID, message).at(update.object, &field);
    let fix = update.restore(&[field])?;
    Ok((!volume.is_empty() && !fix.is_empty()).then(|| keep_live("volume", harm, fix)))
}

fn size(
    context: &GuardContext,
    update: &Update,
    claim: &Claim,
    live: &LiveClaim,
) -> Known<Option<Hazard>> {
    let Some(Resize { old, new, amount, grows }) = Resize::between(live, claim)? else {
        return Ok(None);
    };
    let harm = |what: String| Finding::error(ID, what).at(update.object, claim.size_field());
    // A request that was never met can be lowered again.
    if !grows && capacity(update.live).is_some_and(|capacity| amount > capacity) {
        return Ok(None);
    }
    if !grows {
        let harm = harm(format!("it cannot shrink from {old} to {new}"));
        let fix = update.restore(&claim.size_fields)?;
        return Ok(Some(keep_live("size", harm.advise(format!("set the size to {old}")), fix)));
    }
    let refusal = |why| harm(format!("it cannot grow to {new}, since {why}"));

    let obstacle = match update.live.root().at("status.phase").str()? {
        Some("Pending") => Some("it is not bound yet".into()),
        _ => obstacle_to_growth(context, live.class()?, update.object)?,
    };
    Ok(obstacle.map(|why| refusal(why).advise(format!("set the size back to {old}")).into()))
}
