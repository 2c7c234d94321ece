use crate::catalog::claims;
use crate::changeset::LiveClaim;
use crate::findings::Finding;
use crate::guards::shared::claim_fixes::{CLAIMS, PVCS};
use crate::guards::shared::claim_ids::{CLAIM_TEMPLATE, LEFTOVER_CLAIM as ID};
use crate::guards::shared::migration;
use crate::guards::shared::volumes::{VOLUMES, Volume};
use crate::guards::{Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::Object;

const READS: &[Read] = &[Read::Touched(&[CLAIMS]), PVCS, VOLUMES];
pub const GUARD: Guard = Guard::new(ID, Stage::Fix, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let mut hazards = Vec::new();
    for claim in &claims(object, context.catalog) {
        if claim.pvcs.is_empty() || claim.class().name().is_none() {
            continue;
        }
        let (mut names, mut pvcs, mut is_in_use) = (Vec::new(), Vec::new(), false);
        for pvc in context.pvcs_of(&object.identity, claim)? {
            let class = LiveClaim::of_pvc(pvc).class()?;
            if class != claim.class() {
                names.push(format!("{} (class {class})", pvc.identity().name));
                pvcs.push(pvc);
                is_in_use |= claim.uses(&pvc.identity().name);
            }
        }
        if names.is_empty() {
            continue;
        }
        let names = names.join(", ");
        let asks = format!("claim template {} asks for class {}", claim.name, claim.class());
        let finding = if let Some(update) = context.update(object)?
            && let Some(live) = update.live_claim(claim, context.catalog)?
        {
            // While the template itself is changing, `claim-template` speaks.
            let is_changing = live.class()? != claim.class();
            if is_changing && !context.config.allows(CLAIM_TEMPLATE, &object.identity) {
                continue;
            }
            let volumes = Volume::of_all(context, pvcs)?;
            let message = format!("{asks}, but these PVCs have another: {names}");
            migration::claims_to_their_templates_class(
                Finding::warning(ID, message),
                object,
                claim,
                &volumes,
            )
        } else if context.changes.of(object).released()?.is_some() {
            // It was deleted with `--cascade=orphan`, and its pods still run on these PVCs.
            Finding::warning(ID, format!("{asks}, but these PVCs have another: {names}"))
                .advise("give the claim their class, or move their data to new PVCs")
        } else if is_in_use {
            Finding::error(ID, format!("{asks}, but would silently reuse {names}"))
                .advise("to keep their data, give the claim their class")
                .advise("to start empty, back them up and delete them; a reclaim policy of Delete then destroys their data")
        } else {
            Finding::warning(ID, format!("{asks}, but scaling up would silently reuse {names}"))
                .advise("back them up and delete them before you scale up")
        };
        hazards.push(finding.at(object, &claim.class_field).into());
    }
    Ok(hazards)
}
