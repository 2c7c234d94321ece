//! Under `whenScaled: Delete`, the PVCs of the replicas that go are deleted.

use itertools::Itertools;

use super::about::{ID, POLICY};
use crate::catalog::{Claim, lasting_claims, no_objects};
use crate::changeset::{DoWithout, Known, Live};
use crate::findings::Finding;
use crate::guards::fields::autoscaled_replicas::rendered_autoscaler;
use crate::guards::shared::migration::retain;
use crate::guards::shared::volumes::Volume;
use crate::guards::{GuardContext, Judgement};
use crate::manifest::Object;

pub fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let lost = Volume::of_all(context, lost_claims(context, object)?)?;
    if lost.is_empty() {
        return Ok(Vec::new());
    }
    let names = lost.iter().join(", ");
    let message = format!("scaling it down under `whenScaled: Delete` would delete {names}");
    let finding = Finding::error(ID, message).at(object, &object.root().at("spec.replicas"));
    let finding = finding.advise("keep the replicas, or set `whenScaled: Retain`");
    let finding = retain(finding, "or keep the volumes when their PVCs are deleted", &lost);
    Ok(vec![finding.into()])
}

pub fn lost_claims<'a>(context: &GuardContext<'a>, object: &'a Object) -> Known<Vec<&'a Live>> {
    let has_claims = !lasting_claims(object, context.catalog).is_empty();
    let update = if has_claims { context.update(object)? } else { None };
    let Some(update) = update else { return Ok(Vec::new()) };
    let counts =
        ["spec.replicas", "spec.ordinals.start"].map(|path| object.root().at(path).pointer);
    let is_scaled = counts
        .iter()
        .any(|count| update.changes(count).if_known("it then counts as scaled") != Some(false));
    let limit = rendered_autoscaler(context, object)
        .and_then(|it| it.value()["spec"]["maxReplicas"].as_u64());
    let policy = object.root().at(POLICY).get("whenScaled");
    if !(is_scaled || limit.is_some()) || *update.after(&policy.pointer)? != "Delete" {
        return Ok(Vec::new());
    }
    // The render may leave a count to its live value.
    let (mut value, mut after) = (object.value().clone(), no_objects(None));
    for count in counts {
        _ = count.assign(&mut value, update.after(&count)?.clone());
    }
    let replicas = &mut value["spec"]["replicas"];
    if let Some(limit) = limit.filter(|limit| replicas.as_u64().is_some_and(|count| count > *limit))
    {
        *replicas = limit.into();
    }
    let id = after.push(value).expect("it has the same identity");
    let staying = lasting_claims(&after[id], context.catalog);
    let present = update.live.lasting_claims(context.catalog)?;
    let uses =
        |claims: &[Claim], pvc: &Live| claims.iter().any(|claim| claim.uses(&pvc.identity().name));
    let of_claim = |claim| context.pvcs_of(&object.identity, claim);
    let mut pvcs: Vec<_> = present.iter().map(of_claim).flatten_ok().try_collect()?;
    pvcs.retain(|pvc| uses(&present, pvc) && !uses(&staying, pvc));
    Ok(pvcs)
}
