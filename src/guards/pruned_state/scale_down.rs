//! Under `whenScaled: Delete`, the PVCs of the replicas that go are deleted.

use super::*;
use crate::catalog::{lasting_claims, no_objects};

pub fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let has_claims = !lasting_claims(object, context.catalog).is_empty();
    let update = if has_claims { context.update(object)? } else { None };
    let Some(update) = update else { return Ok(Vec::new()) };
    let (policy, replicas) =
        (object.root().at(POLICY).get("whenScaled"), object.root().at("spec.replicas"));
    let counts =
        [&replicas.pointer, &object.root().at("spec.ordinals.start").pointer].map(Clone::clone);
    let is_scaled = counts.iter().any(|count| update.changes(count).unwrap_or(true));
    if !is_scaled || *update.after(&policy.pointer)? != "Delete" {
        return Ok(Vec::new());
    }
    let mut after = no_objects(None);
    let id = after.push(object.value().clone()).map_err(anyhow::Error::from)?;
    for count in counts {
        after.patch(id, vec![patch::add(count.clone(), update.after(&count)?.clone())])?;
    }
    let (staying, mut lost) = (lasting_claims(&after[id], context.catalog), Vec::new());
    let (pvcs, claims) =
        (context.list(Kind::PVC, &object.identity)?, update.live.lasting_claims(context.catalog)?);
    for pvc in pvcs {
        let is_used = |claims: &[Claim]| claims.iter().any(|it| it.uses(&pvc.identity().name));
        if is_used(&claims) && !is_used(&staying) {
            lost.push(Volume::of(context, pvc)?);
        }
    }
    let message = format!(
        "scaling it down under `whenScaled: Delete` would delete {}",
        lost.iter().join(", ")
    );
    let finding = Finding::error(ID, message)
        .at(object, &replicas)
        .advise("keep the replicas, or set `whenScaled: Retain`");
    let finding = retain(finding, "or, so that the data outlives its claims", &lost);
    Ok(Vec::from_iter((!lost.is_empty()).then(|| finding.into())))
}
