//! `leftover-claim`: PVCs are reused by name, whatever class their template now asks for.

use itertools::Itertools;

use super::live_claim::live_version;
use super::{Hazard, Judgement, Scene, migration};
use crate::live::Query;
use crate::manifest::Object;
use crate::operators::Fit;
use crate::outcome::{Finding, Id};
use crate::places::{Claim, claims};

pub fn judge(scene: &Scene, object: &Object) -> Judgement {
    let mut templates = claims(object, scene.view.operators);
    templates.retain(|claim| !claim.pvcs.is_empty() && claim.class().name().is_some());
    if templates.is_empty() {
        return Ok(Vec::new());
    }
    scene.live.require([Query::claims_beside(object), Query::of(object)])?;
    let update = scene.update(object)?;

    let mut hazards = Vec::new();
    for claim in &templates {
        let others = scene
            .live
            .list(Query::claims_beside(object))?
            .filter(|pvc| Claim::of_pvc(pvc).class() != claim.class());
        let leftovers: Vec<_> = others.filter_map(|pvc| Some((pvc, claim.fit(pvc)?))).collect();
        if leftovers.is_empty() {
            continue;
        }
        let names = leftovers
            .iter()
            .map(|(pvc, _)| format!("{} (class {})", pvc.identity.name, Claim::of_pvc(pvc).class()))
            .join(", ");
        let asks = format!("claim template {} asks for class {}", claim.name, claim.class());
        let finding = if let Some(update) = &update
            && live_version(scene, update, claim)?.is_some()
        {
            let finding = Finding::warning(
                Id::LeftoverClaim,
                format!("{asks}, but these PVCs have another: {names}"),
            );
            migration::one_replica_at_a_time(finding.advise(
                "to move them: back up the data, and see that the live template has the new class",
            ))
        } else if leftovers.iter().any(|(_, fit)| *fit == Fit::InUse) {
            Finding::error(Id::LeftoverClaim, format!("{asks}, but would silently reuse {names}"))
                .advise("to keep their data, give the claim their class")
                .advise("to start empty, back them up and delete them")
        } else {
            Finding::warning(
                Id::LeftoverClaim,
                format!("{asks}, but scaling up would silently reuse {names}"),
            )
            .advise("back them up and delete them before you scale up")
        };
        hazards.push(Hazard::from(finding.at(object, &claim.class_field)));
    }
    Ok(hazards)
}
