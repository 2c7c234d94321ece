mod about;
pub mod by_operators;
mod on_failure;
pub mod released_volume;
mod scale_down;
mod uninstall;

use itertools::Itertools;

use crate::catalog::{Claim, api, volume_request_inputs, volume_requests};
use crate::changeset::{
    Deletion, DeletionCause, DoWithout, HelmVerb, Known, Live, Loss, Tool, any_is_true,
};
use crate::findings::{Advice, Finding, Severity};
use crate::guards::shared::claim_fixes::CLAIMS;
use crate::guards::shared::data_map::OWNERS;
use crate::guards::shared::migration::{leave, retain};
use crate::guards::shared::volumes::{Reclaim, STATUS, VOLUMES, Volume, reclaim_policy};
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Identity, Kind, keys};
pub use about::ID;
use about::POLICY;

const LIFETIME: Fields = Fields::Found(|_, object| {
    let paths: &[&str] = match object.identity.kind() {
        Kind::VOLUME => &["status.phase", "spec.capacity", "spec.persistentVolumeReclaimPolicy"],
        Kind::CRD => &["spec.names.kind"],
        kind if kind.is_custom() => &["metadata.finalizers", POLICY],
        Kind::STATEFUL_SET => &[POLICY],
        _ => &[],
    };
    paths.iter().map(|path| object.root().at(path)).collect()
});
const REQUESTS: Fields =
    Fields::Found(|context, object| volume_request_inputs(object, context.catalog));
const READS: &[Read] = &[
    Read::Touched(&[
        Fields::At("metadata.annotations"),
        OWNERS,
        LIFETIME,
        CLAIMS,
        REQUESTS,
        STATUS,
    ]),
    Read::List(Kind::PVC, &[OWNERS, CLAIMS, STATUS], |context, object| {
        context.changes.prunes() || object.is_hook()
    }),
    Read::List(Kind::NAMESPACE, &[OWNERS], |_, _| false),
    VOLUMES,
    Read::Resources,
];
pub const OF_DELETIONS: Guard = Guard {
    losses: Some(losses),
    ..Guard::new(ID, Stage::Output, Judge::Whole(judge), READS).refusing_an_uninstall()
};
pub const OF_SCALING: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(scale_down::judge), READS).judging_stand_ins();
pub const ON_FAILURE: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(on_failure::judge), READS);

/// Operators delete their PVCs by a finalizer with one of these in its name.
const FINALIZERS: [&str; 3] = ["pvc", "delete-volume", "delete-claim"];

fn judge(context: &GuardContext) -> Judgement {
    let mut hazards = Vec::new();
    for deletion in context.changes.deletions()? {
        let identity = &deletion.transition.identity;
        if !context.allows(identity) {
            hazards.extend(Hazard::of(of_deletion(context, deletion), identity));
        }
    }
    Ok(hazards)
}

/// Each object that holds data and goes, allowed or not, with the one whose change takes it.
fn losses(context: &GuardContext) -> Known<Vec<Loss>> {
    const REPORTED: &str = "the guard has failed on it, unless the user has allowed the deletion";
    let mut losses = Vec::new();
    for deletion in context.changes.deletions().if_readable(REPORTED)?.unwrap_or_default() {
        let identity = &deletion.transition.identity;
        let Some(live) = deletion.transition.live().if_known(REPORTED).flatten() else { continue };
        let holds = api(identity.kind()).and_then(|api| api.holds.as_deref());
        let own = own_loss(context, live, holds).if_readable(REPORTED)?.flatten().map(|_| identity);
        let others = dependents(context, identity, live).if_readable(REPORTED)?.unwrap_or_default();
        let lost = own.into_iter().chain(others.into_iter().map(Live::identity));
        losses.extend(lost.map(|lost| Loss { lost: lost.clone(), by: identity.clone() }));
    }
    for object in context.objects.iter() {
        let lost =
            scale_down::lost_claims(context, object).if_readable(REPORTED)?.unwrap_or_default();
        losses.extend(
            lost.into_iter()
                .map(|pvc| Loss { lost: pvc.identity().clone(), by: object.identity.clone() }),
        );
    }
    Ok(losses)
}

fn of_deletion(context: &GuardContext, deletion: Deletion) -> Known<Option<Finding>> {
    let Deletion { transition, cause } = deletion;
    let identity = &transition.identity;
    let holds = api(identity.kind()).and_then(|api| api.holds.as_deref());
    transition.action.clone()?;
    let Some(live) = transition.live()? else { return Ok(None) };
    let is_uninstall = context.changes.is_told_to_uninstall();
    let own = own_loss(context, live, holds)?;
    let lost = dependents(context, identity, live);
    let lost = match own {
        Some(_) if !is_uninstall => {
            lost.if_readable("the deletion is refused anyway")?.unwrap_or_default()
        }
        _ => lost?,
    };
    let (pvcs, namespaces): (Vec<_>, Vec<_>) =
        lost.into_iter().partition(|live| live.identity().is(Kind::PVC));
    let volumes = Volume::of_all(context, pvcs)?;
    let names = namespaces.iter().map(|namespace| namespace.identity().to_string());
    let names = names.chain(volumes.iter().map(Volume::to_string)).join(", ");
    let message = match (own, names.is_empty()) {
        (None, true) => return Ok(None),
        (None, false) => format!("{cause}, and with it {names}"),
        (Some(loss), true) => format!("{cause}, and {loss}"),
        (Some(loss), false) => format!("{cause}, and {loss}: {names}"),
    };
    let is_meant = is_uninstall && !uninstall::destroys_data(context, live, &volumes)?;
    let severity = if is_meant { Severity::Warning } else { Severity::Error };
    let finding =
        Finding::new(ID, severity, message).advise(how_to_keep(context, identity, cause)?);
    let finding = retain(finding, "or keep the volumes when their PVCs are deleted", &volumes);
    Ok(Some(context.about(identity, finding)))
}

/// What it holds by its nature, whether or not anything shows it as an owner.
fn own_loss(context: &GuardContext, live: &Live, holds: Option<&str>) -> Known<Option<String>> {
    let (root, kind) = (live.root(), live.identity().kind());
    if kind == Kind::VOLUME {
        let size = root.at("spec.capacity.storage").read()?.text().unwrap_or_default();
        let loss =
            format!("take {size} from its claim; its {}", Reclaim::effect(reclaim_policy(live)));
        return Ok((root.at("status.phase").str()? != Some("Available")).then_some(loss));
    }
    if kind == Kind::CRD && has_no_resources(context, live)? {
        return Ok(None);
    }
    if !kind.is_custom() {
        return Ok(holds.map(Into::into));
    }
    let claims = live.lasting_claims(context.catalog)?;
    if !claims.is_empty() {
        let sized = |claim: &Claim| {
            format!("{} of {}", claim.name, claim.size().unwrap_or("a default size".into()))
        };
        return Ok(Some(format!(
            "its operator may delete its claims ({})",
            claims.iter().map(sized).join(", ")
        )));
    }
    let object = live.having(|object| volume_request_inputs(object, context.catalog))?;
    let sizes = volume_requests(object, context.catalog).iter().filter_map(Field::str).join(", ");
    if !sizes.is_empty() {
        return Ok(Some(format!("its operator may delete the volumes that it asks for ({sizes})")));
    }
    let finalizers = root.at("metadata.finalizers").read()?;
    let mut names = finalizers.items().filter_map(|finalizer| finalizer.str());
    let finalizer =
        names.find(|name| FINALIZERS.iter().any(|word| name.to_lowercase().contains(word)));
    Ok(finalizer.map(|name| format!("its finalizer {name} deletes its claims")))
}

/// A file of plain objects cannot show that, since few people would put every resource into one.
fn has_no_resources(context: &GuardContext, crd: &Live) -> Known<bool> {
    let state = &context.changes.state;
    let group = if state.is_cluster || state.is_snapshot {
        crd.identity().name.split_once('.').map(|(_, group)| group)
    } else {
        None
    };
    const IN_USE: &str = "the CRD then counts as in use";
    let name = crd.root().at("spec.names.kind").str().if_known(IN_USE).flatten();
    let Some((group, name)) = group.zip(name) else { return Ok(false) };
    Ok(context.resources(Kind::new(group, name)).if_readable(IN_USE)?.is_some_and(<[_]>::is_empty))
}

/// The PVCs and Namespaces that go with the deletion of `identity`, which is `live`.
fn dependents<'a>(
    context: &GuardContext<'a>,
    identity: &Identity,
    live: &'a Live,
) -> Known<Vec<&'a Live>> {
    let kind = identity.kind();
    let namespace = match live.identity().namespace.as_deref() {
        _ if kind == Kind::PVC => return Ok(vec![live]),
        _ if kind == Kind::NAMESPACE => &identity.name,
        Some(namespace) => namespace,
        None if kind.is_custom() || kind == Kind::CRD => "*",
        None => return Ok(Vec::new()),
    };
    let place = Identity::new(Kind::PVC, Some(namespace), "");
    let taken = |kind, place: &Identity| {
        let deletion =
            |live| Ok(Vec::from_iter(context.changes.deleted_with(live)?.map(Identity::key)));
        context.list_with((kind, place), "the deletion that takes it", deletion, &identity.key())
    };
    let mut lost = if namespace == "*" { taken(Kind::NAMESPACE, &place)? } else { Vec::new() };
    let (inside, mut pvcs) =
        (lost.iter().map(|namespace| &namespace.identity().name), taken(Kind::PVC, &place)?);
    for name in inside {
        let namespace = |pvc: &Live| Ok(Vec::from_iter(pvc.identity().namespace.clone()));
        pvcs.extend(context.list_with((Kind::PVC, &place), "namespace", namespace, name)?);
    }
    let claims = live.lasting_claims(context.catalog)?;
    let takes_claims = !claims.is_empty()
        && (kind.is_custom() || live.root().at(POLICY).get("whenDeleted").str()? == Some("Delete"));
    for claim in claims.iter().filter(|_| takes_claims && namespace != "*") {
        pvcs.extend(context.pvcs_of(&place, claim)?);
    }
    pvcs.retain(|pvc| {
        pvc.is_ephemeral_claim().if_known("the PVC then counts as lasting") != Some(true)
    });
    lost.extend(
        pvcs.into_iter().sorted_by_key(|pvc| pvc.identity()).unique_by(|pvc| pvc.identity()),
    );
    Ok(lost)
}

fn how_to_keep(context: &GuardContext, identity: &Identity, cause: DeletionCause) -> Known<Advice> {
    // To keep a PVC is not enough if its workload then starts on another.
    let keep = leave(identity, cause);
    let keep = if is_in_use(context, identity)? { keep.by_hand() } else { keep };
    let is_a_controller = context.changes.applier().adds_marks;
    Ok(match cause {
        DeletionCause::LeftRender if context.changes.verb() == Some(HelmVerb::Rollback) => {
            keep.after("roll back to a revision that has it, or ")
        }
        DeletionCause::WithItsApplication => keep.after(
            "keep the Application, or remove its finalizer first (in its ApplicationSet, if it has one), or ",
        ),
        DeletionCause::LeftRender
        | DeletionCause::Pruned
        | DeletionCause::PrunedByFlux
        | DeletionCause::PrunedByKubectl => keep.after("render it again under this name, or "),
        DeletionCause::BecameHook => "render it as an ordinary object again".into(),
        DeletionCause::Uninstall if is_a_controller => {
            let mark = keys::HELM_RESOURCE_POLICY;
            format!("to keep it, first have the chart give it the annotation `{mark}: keep`").into()
        }
        DeletionCause::Uninstall => "to keep it, first upgrade the release with --protect".into(),
        // Argo CD runs each hook at each sync, and has no policy under which it always stays.
        DeletionCause::BeforeHook | DeletionCause::AfterHook if context.changes.applier().tool == Tool::ArgoCd => {
            "make it an ordinary object: remove its hook annotations, and give it an earlier sync wave".into()
        }
DeletionCause::BeforeHook | DeletionCause::AfterHook => {
            let advice = "a hook is deleted even if it is marked `keep`; make it a `pre-install` hook \
                with only the delete policy `hook-failed`";
            let can_skip = context.changes.helm().is_some() && !is_a_controller;
            format!("{advice}{}", if can_skip { ", or skip hooks with --no-hooks" } else { "" }).into()
        }
        DeletionCause::Force => {
            "remove Force=true from the sync options of the manifest and of the live object, or \
             switch off Flux's `force`"
                .into()
        }
    })
}

/// Whether this is a PVC that a workload of the apply mounts today.
fn is_in_use(context: &GuardContext, pvc: &Identity) -> Known<bool> {
    let has_a_user = || {
        let rendered = context.objects.iter().map(|object| context.changes.of(object).live());
        let mut users: Vec<_> = rendered.flatten_ok().try_collect()?;
        users.extend(context.changes.leaving(context.objects)?);
        let mounts_it =
            |user: &Live| Ok(user.references(context.catalog)?.iter().any(|it| it.target == *pvc));
        any_is_true(users.into_iter().map(mounts_it))
    };
    Ok(pvc.is(Kind::PVC) && has_a_user().if_readable("a person then decides")? != Some(false))
}
