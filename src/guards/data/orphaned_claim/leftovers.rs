//! A new workload has no past to compare with. But a PVC or a volume that an earlier one has left
//! behind may still show where the data is.

use itertools::Itertools;

use super::ID;
use crate::catalog::{Mount, Storage, pods};
use crate::changeset::{Known, Live, Unknown};
use crate::findings::Finding;
use crate::guards::shared::data_map::{
    ClaimsInUse, DATA_MAP, PerNamespace, Workload, is_on, rendered_workloads,
};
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
    let (mut hazards, mut in_use) = (Vec::new(), PerNamespace::new());
    for new in rendered_workloads(context) {
        let transition = context.changes.of(new.object);
        if context.allows(new.identity()) || !transition.creates() {
            continue;
        }
        hazards.extend(Hazard::of(of_newcomer(context, &new, &mut in_use), new.identity()));
    }
    Ok(hazards)
}

fn of_newcomer<'a>(
    context: &GuardContext<'a>,
    new: &Workload<'a>,
    in_use: &mut PerNamespace<ClaimsInUse<'a>>,
) -> Known<Option<Finding>> {
    // The comparison with the last revision has spoken for a workload that is in it.
    if context.changes.of(new.object).released()?.is_none()
        && let Some(refusal) = beside_a_leftover(context, new, in_use)?
    {
        return Ok(Some(refusal));
    }
    beside_a_released_volume(context, new)
}

fn beside_a_leftover<'a>(
    context: &GuardContext<'a>,
    new: &Workload<'a>,
    in_use: &mut PerNamespace<ClaimsInUse<'a>>,
) -> Known<Option<Finding>> {
    if !new.identity().is(Kind::STATEFUL_SET) && new.mounts.is_empty()
        || !new.claims(context)?.is_empty()
    {
        return Ok(None);
    }
    let mut leftovers = made_for(context, new)?;
    if leftovers.is_empty() {
        return Ok(None);
    }
    let in_use = in_use.beside(new.identity(), || {
        ClaimsInUse::beside(context, new.identity())?.or_until_now(context, new.identity())
    })?;
    leftovers.retain(|pvc| !in_use.contains(pvc));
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

/// The bound PVCs that an earlier version of `new` may have made. A StatefulSet names its PVCs
/// `TEMPLATE-NAME-ORDINAL`, and gives them its selector's labels.
fn made_for<'a>(context: &GuardContext<'a>, new: &Workload<'a>) -> Known<Vec<&'a Live>> {
    let with = |key: &str| context.list_with((Kind::PVC, new.identity()), "origin", origins, key);
    let suffix = format!("-{}", new.identity().name);
    let mut found = Vec::new();
    for mount in &new.mounts {
        found.extend(with(&format!("{}{suffix}", mount.volume))?);
    }
    for (key, value) in pods(new.object, context.catalog).iter().flat_map(|it| it.labels.entries())
    {
        for pvc in with(&format!("{key}={}", value.value))? {
            let labels = pvc.root().at("metadata.labels").read()?;
            let has_its_name = stem_of(pvc).is_some_and(|stem| stem.ends_with(&suffix));
            if new.is_selected_by(&labels, context.catalog) && (new.has_claims() || has_its_name) {
                found.push(pvc);
            }
        }
    }
    found.sort_by_key(|pvc| &pvc.identity().name);
    found.dedup_by_key(|pvc| pvc.identity());
    Ok(found)
}

/// What a PVC is looked up by: its name without the ordinal, and one label. Its workload has all
/// of its labels, so any would do. The longest that is a part of its name is shared by the fewest.
fn origins(pvc: &Live) -> Known<Vec<String>> {
    let Some(stem) = stem_of(pvc) else { return Ok(Vec::new()) };
    if is_unbound(pvc) {
        return Ok(Vec::new());
    }
    let label = pvc.root().at("metadata.labels").read()?.entries().max_by_key(|(_, value)| {
        let value = value.str().unwrap_or_default();
        (stem.contains(value), value.len())
    });
    let label = label.map(|(key, value)| format!("{key}={}", value.value));
    Ok(label.into_iter().chain([stem.into()]).collect())
}

fn stem_of(pvc: &Live) -> Option<&str> {
    let (stem, ordinal) = pvc.identity().name.rsplit_once('-')?;
    (!ordinal.is_empty() && ordinal.bytes().all(|byte| byte.is_ascii_digit())).then_some(stem)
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
        if volume.root().at("status.phase").str()? != Some("Released") {
            return Ok(Vec::new());
        }
        Ok(Vec::from_iter(volume.root().at("spec.claimRef.namespace").str()?.map(Into::into)))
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
