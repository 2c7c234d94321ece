//! A new workload has no past to compare with. But a PVC or a volume that an earlier one has left
//! behind may still show where the data is.

use itertools::Itertools;

use super::ID;
use crate::catalog::{Mount, Storage};
use crate::changeset::{Known, Live, Unknown};
use crate::findings::Finding;
use crate::guards::shared::data_map::{ClaimsInUse, DATA_MAP, Workload, is_on, rendered_workloads};
use crate::guards::shared::migration::free_for_its_claim;
use crate::guards::shared::volumes::is_unbound;
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::Kind;

const VOLUME_FIELDS: &[Fields] = &[
    Fields::At("spec.claimRef.name"),
    Fields::At("spec.claimRef.namespace"),
    Fields::At("status.phase"),
];
const READS: &[Read] = &[DATA_MAP, Read::List(Kind::VOLUME, VOLUME_FIELDS, |_, _| false)];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), READS);

fn judge(context: &GuardContext) -> Judgement {
    let mut hazards = Vec::new();
    for new in rendered_workloads(context) {
        let transition = context.changes.of(new.object);
        if context.allows(new.identity()) || !transition.creates() {
            continue;
        }
        hazards.extend(Hazard::of(of_newcomer(context, &new), new.identity()));
    }
    Ok(hazards)
}

fn of_newcomer<'a>(context: &GuardContext<'a>, new: &Workload<'a>) -> Known<Option<Finding>> {
    // The comparison with the last revision has spoken for a workload that is in it.
    if context.changes.of(new.object).released()?.is_none()
        && let Some(refusal) = beside_a_leftover(context, new)?
    {
        return Ok(Some(refusal));
    }
    beside_a_released_volume(context, new)
}

fn beside_a_leftover<'a>(context: &GuardContext<'a>, new: &Workload<'a>) -> Known<Option<Finding>> {
    let name = &new.identity().name;
    if !new.identity().is(Kind::STATEFUL_SET) && new.mounts.is_empty()
        || !new.claims(context)?.is_empty()
    {
        return Ok(None);
    }
    // A StatefulSet names its PVCs `TEMPLATE-NAME-ORDINAL`, and gives them its selector's labels.
    let is_its_own = |pvc: &Live| -> Known<bool> {
        let (stem, ordinal) = pvc.identity().name.rsplit_once('-').unwrap_or_default();
        let is_named_after_a_volume =
            new.mounts.iter().any(|mount| stem == format!("{}-{name}", mount.volume));
        let is_ordinal = !ordinal.is_empty() && ordinal.bytes().all(|byte| byte.is_ascii_digit());
        if !is_ordinal || is_unbound(pvc) {
            return Ok(false);
        }
        let labels = pvc.root().at("metadata.labels").read()?;
        let has_its_labels = new.is_selected_by(&labels, context.catalog);
        Ok(is_named_after_a_volume
            || (has_its_labels && (new.has_claims() || stem.ends_with(&format!("-{name}")))))
    };
    let mut leftovers = Vec::new();
    for pvc in context.list(Kind::PVC, new.identity())? {
        if is_its_own(pvc)? {
            leftovers.push(pvc);
        }
    }
    if leftovers.is_empty() {
        return Ok(None);
    }
    let in_use = ClaimsInUse::beside(context, new.identity())?;
    leftovers.retain(|pvc| !in_use.contains(pvc));
    for live in context.changes.leaving(context.objects)? {
        let predecessor = Workload::live(live, context.catalog)?;
        leftovers.retain(|pvc| !predecessor.uses(pvc.identity()));
    }
    if leftovers.is_empty() {
        return Ok(None);
    }
    let names = leftovers.iter().map(|pvc| &pvc.identity().name).join(", ");
    let message = format!(
        "it would start with no data, while an earlier version of it has left data in {names}"
    );
    let advice = "give the workload and its claim template their earlier names; or, to start empty, back up and delete the PVC";
    Ok(Some(Finding::error(ID, message).on(new.object).advise(advice)))
}

fn beside_a_released_volume<'a>(
    context: &GuardContext<'a>,
    new: &Workload<'a>,
) -> Known<Option<Finding>> {
    let is_unbound_by_choice = |mount: &&Mount| {
        let Storage::Claim(name) = mount.storage else { return true };
        let pvc = context.rendered(&new.identity().neighbour(Kind::PVC, name));
        pvc.is_none_or(|pvc| !pvc.root().at("spec.volumeName").has_content())
    };
    let mounts = new.lasting_mounts().filter(is_unbound_by_choice).collect_vec();
    if mounts.is_empty() || !new.claims(context)?.is_empty() {
        return Ok(None);
    }
    let namespace_of = |volume: &Live| {
        let is_released = volume.root().at("status.phase").str()? == Some("Released");
        Ok(Vec::from_iter(
            volume
                .root()
                .at("spec.claimRef.namespace")
                .str()?
                .filter(|_| is_released)
                .map(Into::into),
        ))
    };
    let namespace = new.identity().namespace.as_deref().unwrap_or_default();
    let volumes =
        context.list_with((Kind::VOLUME, new.identity()), "released from", namespace_of, namespace);
    for volume in volumes.map_err(Unknown::of_released_volumes)? {
        let claim = volume.root().at("spec.claimRef.name").str()?.unwrap_or_default();
        if mounts.iter().any(|mount| is_on(mount, claim)) {
            let message = format!(
                "it would get a new, empty PVC {claim}, while the released volume {} has the data of an earlier PVC of that name",
                volume.identity().name
            );
            let advice = free_for_its_claim(volume.identity());
            return Ok(Some(Finding::warning(ID, message).on(new.object).advise(advice)));
        }
    }
    Ok(None)
}
