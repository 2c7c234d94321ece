//! `bound-claim`: an existing PVC keeps its class and volume, and can only grow.

use super::live_claim::{Resize, keep_live, restore, restore_class};
use super::{Hazard, Judgement, Scene, migration};
use crate::apply::Update;
use crate::live::{Halt, Query};
use crate::manifest::{Kind, Object};
use crate::outcome::{Finding, Id};
use crate::places::{Claim, Class};

pub fn judge(scene: &Scene, object: &Object) -> Judgement {
    let update = if object.is(Kind::PVC) { scene.update(object)? } else { None };
    let Some(update) = update else { return Ok(Vec::new()) };
    let (claim, live) = (Claim::of_pvc(object), Claim::of_pvc(update.live));
    Ok([
        class(&update, &claim, &live),
        volume(&update, &claim, &live),
        size(scene, &update, &claim, &live)?,
    ]
    .into_iter()
    .flatten()
    .collect())
}

fn class(update: &Update, claim: &Claim, live: &Claim) -> Option<Hazard> {
    let operations = restore_class(update, claim);
    // The server lets an unset field be filled in once, but never the annotation.
    let only_fills_in = matches!(operations.as_slice(), [only] if *only.path() == claim.class_field.pointer)
        && !live.class_field.is_set()
        && [Class::Unset, claim.class()].contains(&live.class());
    if operations.is_empty() || only_fills_in {
        return None;
    }
    let message = format!("its class cannot change from {} to {}", live.class(), claim.class());
    let mut harm = Finding::error(Id::BoundClaim, message).at(update.object, &claim.class_field);
    if claim.class() != Class::Unset {
        harm = migration::to_another_class(harm, update.object);
    }
    Some(keep_live("class", harm, update, operations))
}

fn volume(update: &Update, claim: &Claim, live: &Claim) -> Option<Hazard> {
    let field = claim.spec.get("volumeName");
    let volume = live.spec.get("volumeName").str().filter(|name| !name.is_empty())?;
    let harm = Finding::error(
        Id::BoundClaim,
        format!("it is bound to volume {volume}, which cannot change"),
    )
    .at(update.object, &field);
    Some(keep_live("volume", harm, update, [restore(update, &field)?]))
}

fn size(
    scene: &Scene,
    update: &Update,
    claim: &Claim,
    live: &Claim,
) -> Result<Option<Hazard>, Halt> {
    let object = update.object;
    let Some(Resize { old, new, grows, .. }) = Resize::between(live, claim) else {
        return Ok(None);
    };
    let harm = |what: String| Finding::error(Id::BoundClaim, what).at(object, &claim.size);
    if !grows {
        let harm = harm(format!("it cannot shrink from {old} to {new}"))
            .advise(format!("set the size to {old}"));
        return Ok(Some(keep_live("size", harm, update, restore(update, &claim.size))));
    }
    let obstacle = obstacle_to_growth(scene, update.live, live)?;
    Ok(obstacle.map(|why| {
        harm(format!("it cannot grow to {new}, since {why}"))
            .advise(format!("set the size back to {old}"))
            .into()
    }))
}

fn obstacle_to_growth(scene: &Scene, pvc: &Object, live: &Claim) -> Result<Option<String>, Halt> {
    if pvc.value()["status"]["phase"] == "Pending" {
        return Ok(Some("it is not bound yet".into()));
    }
    let Some(name) = live.class().name() else { return Ok(Some("it has no class".into())) };
    let is_it = |class: &&Object| class.identity.name == name;
    let class = match scene.all_in_stream(Kind::STORAGE_CLASS).iter().copied().find(is_it) {
        Some(class) => Some(class),
        None => scene.live.list(Query::storage_classes())?.find(is_it),
    };
    let is_fixed = class.is_some_and(|class| class.value()["allowVolumeExpansion"] != true);
    Ok(is_fixed.then(|| format!("class {name} does not allow expansion")))
}
