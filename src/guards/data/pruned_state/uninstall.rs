//! An uninstall is meant to delete, so it is refused only where data would be gone for good.

use crate::catalog::{volume_request_inputs, volume_requests};
use crate::changeset::{Known, Live};
use crate::guards::GuardContext;
use crate::guards::shared::volumes::{Reclaim, Volume, is_unbound, reclaim_policy};
use crate::manifest::{Identity, Kind};

/// `volumes` are those of the PVCs that are known to go with `deleted`.
pub fn destroys_data(context: &GuardContext, deleted: &Live, volumes: &[Volume]) -> Known<bool> {
    let identity = deleted.identity();
    if volumes.iter().any(Volume::is_at_risk) {
        return Ok(true);
    }
    if identity.is(Kind::VOLUME) {
        return Ok(reclaim_policy(deleted) != Some(Reclaim::Retain));
    }
    if identity.is(Kind::CRD) {
        let (_, group) = identity.name.split_once('.').unwrap_or_default();
        let kind =
            Kind::new(group, deleted.root().at("spec.names.kind").str()?.unwrap_or_default());
        for resource in context.resources(kind)? {
            if may_take_a_volume(context, resource)? {
                return Ok(true);
            }
        }
        return Ok(false);
    }
    Ok(identity.kind().is_custom() && volumes.is_empty() && may_take_a_volume(context, deleted)?)
}

/// Where the names of a resource's PVCs are not known, any PVC beside it may be one.
fn may_take_a_volume(context: &GuardContext, resource: &Live) -> Known<bool> {
    let mut pvcs = Vec::new();
    let identity: &Identity = resource.identity();
    let object = resource.having(|object| volume_request_inputs(object, context.catalog))?;
    if !volume_requests(object, context.catalog).is_empty() {
        pvcs.extend(context.list(Kind::PVC, identity)?);
    }
    for claim in &resource.lasting_claims(context.catalog)? {
        pvcs.extend(match claim.pvcs.is_empty() {
            true => context.list(Kind::PVC, identity)?,
            false => context.pvcs_of(identity, claim)?,
        });
    }
    pvcs.retain(|pvc| !is_unbound(pvc));
    Ok(Volume::of_all(context, pvcs)?.iter().any(Volume::is_at_risk))
}
