//! Data outlives its password. After an uninstall or the loss of a Secret, the chart generates a new
//! password over the claim that stayed.

use std::collections::HashMap;

use itertools::Itertools;

use super::ID;
use crate::catalog::{Reference, Storage};
use crate::changeset::{Known, Live, Unknown};
use crate::findings::{Advice, Finding, Severity};
use crate::generated::{Generated, Renders, Usage};
use crate::guards::shared::data_map::{
    DATA_MAP, PerNamespace, USER_KINDS, Workload, outsiders, rendered_workloads,
};
use crate::guards::shared::passwords::{is_a_password, password_keys, restore_command};
use crate::guards::shared::volumes::is_unbound;
use crate::guards::{Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Identity, Kind, ObjectId, keys};

const READS: &[Read] = &[DATA_MAP, Read::SecondRender(workloads_on_old_data)];
pub const GUARD: Guard = Guard::new(ID, Stage::Fix, Judge::Whole(judge), READS);

fn workloads_on_old_data(context: &GuardContext) -> Known<Vec<ObjectId>> {
    let (reopened, unknowns) = reopened(context);
    if let Some((pending, _)) = unknowns.iter().find(|(unknown, _)| unknown.is_pending()) {
        return Err(pending.clone());
    }
    let unreadable = unknowns.iter().filter_map(|(_, workload)| context.changes.rendered(workload));
    Ok(reopened.iter().map(|(workload, _)| workload.object.id).chain(unreadable).collect())
}

/// A workload that would get a new password over bound claims, with those claims.
type Reopened<'a> = (Workload<'a>, Vec<&'a Live>);

/// Also gives the workloads that could not be judged, so that they hide none of the others.
fn reopened<'a>(context: &GuardContext<'a>) -> (Vec<Reopened<'a>>, Vec<(Unknown, Identity)>) {
    let (mut found, mut unknowns, mut users) = (Vec::new(), Vec::new(), PerNamespace::new());
    for workload in rendered_workloads(context).into_iter().filter(Workload::has_claims) {
        match claims_without_their_password(context, &workload, &mut users) {
            Ok(claims) => found.extend((!claims.is_empty()).then_some((workload, claims))),
            Err(unknown) => unknowns.push((unknown, workload.identity().clone())),
        }
    }
    (found, unknowns)
}

/// The data on a claim has lost its password if nothing uses the claim now. It has also lost it if
/// the workload that uses the claim needs a Secret that is gone.
fn claims_without_their_password<'a>(
    context: &GuardContext<'a>,
    workload: &Workload<'a>,
    users: &mut PerNamespace<Users<'a>>,
) -> Known<Vec<&'a Live>> {
    let absent_secrets = absent_secrets(context, workload);
    if !context.changes.of(workload.object).creates() {
        if absent_secrets.is_empty() {
            return Ok(Vec::new());
        }
        return match context.changes.of(workload.object).live()? {
            Some(live) if needs_any(context, live, &absent_secrets)? => {
                bound_claims(context, workload)
            }
            _ => Ok(Vec::new()),
        };
    }
    let claims = bound_claims(context, workload)?;
    if claims.is_empty() {
        return Ok(claims);
    }
    let users = users.beside(workload.identity(), || users_beside(context, workload.identity()))?;
    let mut lost = Vec::new();
    for pvc in claims {
        let mut has_its_password = false;
        for user in users.get(pvc.identity()).into_iter().flatten() {
            has_its_password |= !needs_any(context, user, &absent_secrets)?;
        }
        lost.extend((!has_its_password).then_some(pvc));
    }
    Ok(lost)
}

/// The Secrets with a password of `workload` that are in the render, but not in the cluster.
fn absent_secrets<'a>(context: &GuardContext<'a>, workload: &Workload) -> Vec<&'a Identity> {
    let secrets = password_keys(context, workload.object).into_iter().map(|(secret, _)| secret);
    secrets
        .filter(|secret| {
            context.rendered(secret).is_some_and(|secret| context.changes.of(secret).creates())
        })
        .collect()
}

/// Whether the pods of `workload` cannot start without one of `secrets`.
fn needs_any(context: &GuardContext, workload: &Live, secrets: &[&Identity]) -> Known<bool> {
    let is_needed =
        |reference: &Reference| !reference.is_optional() && secrets.contains(&&reference.target);
    Ok(!secrets.is_empty() && workload.references(context.catalog)?.iter().any(is_needed))
}

fn bound_claims<'a>(context: &GuardContext<'a>, workload: &Workload<'a>) -> Known<Vec<&'a Live>> {
    Ok(workload.claims(context)?.into_iter().filter(|pvc| !is_unbound(pvc)).collect())
}

/// The live objects that use each PVC, in the apply and outside it.
type Users<'a> = HashMap<&'a Identity, Vec<&'a Live>>;

fn users_beside<'a>(context: &GuardContext<'a>, neighbour: &Identity) -> Known<Users<'a>> {
    let touched =
        context.objects.iter().filter_map(|object| context.changes.of(object).live().transpose());
    let mut running: Vec<_> = touched.try_collect()?;
    running.extend(context.changes.leaving(context.objects)?);
    running.extend(outsiders(context, &USER_KINDS[..4], neighbour)?);
    let mut users = Users::new();
    for live in running.into_iter().filter(|it| it.identity().namespace == neighbour.namespace) {
        for pvc in Workload::live(live, context.catalog)?.claims(context)? {
            users.entry(pvc.identity()).or_default().push(live);
        }
    }
    Ok(users)
}

fn judge(context: &GuardContext) -> Judgement {
    if context.second_render.is_none() {
        return Ok(Vec::new());
    }
    let (reopened, unknowns) = reopened(context);
    let mut hazards = unknowns
        .into_iter()
        .map(|(unknown, workload)| Hazard::Unknown(unknown, Some(workload)))
        .collect_vec();
    if reopened.is_empty() {
        return Ok(hazards);
    }
    let twins = super::twins(context).map_err(anyhow::Error::from)?.unwrap_or_default();
    let renders = Renders::compare(&twins, context.catalog).map_err(anyhow::Error::from)?;
    for (workload, claims) in &reopened {
        let read = password_keys(context, workload.object);
        let is_new_password = |generated: &&Generated| {
            let holder = generated.object;
            let is_read = holder.id == workload.object.id
                || read.iter().any(|(secret, key)| {
                    **secret == holder.identity && *key == generated.field.key()
                });
            is_read
                && generated.usage == Usage::Credential
                && is_a_password(&generated.label)
                && context.changes.of(holder).creates()
                && !context.allows(&holder.identity)
        };
        for (_, fields) in
            &renders.fields.iter().filter(is_new_password).chunk_by(|generated| generated.object.id)
        {
            hazards.push(over_old_data(context, workload, claims, &fields.collect_vec())?);
        }
    }
    Ok(hazards)
}

fn over_old_data(
    context: &GuardContext,
    workload: &Workload,
    claims: &[&Live],
    fields: &[&Generated],
) -> Known<Hazard> {
    // A claim that someone has made by hand for a first install is still empty.
    let is_from_a_template =
        workload.mounts.iter().any(|mount| matches!(mount.storage, Storage::Template(_)));
    let is_from_a_release = claims[0].annotation(keys::HELM_RELEASE_NAME)?.is_some();
    let has_run = !context.changes.of(workload.object).creates();
    let severity = if has_run || is_from_a_template || is_from_a_release {
        Severity::Error
    } else {
        Severity::Warning
    };
    let (labels, holder) = (super::labels(fields.iter().copied()), fields[0].object);
    let names = claims.iter().map(|pvc| &pvc.identity().name).join(", ");
    let message = format!(
        "the chart generates a new {labels}, but {} would start on the existing PVC {names}, whose data may need the old value",
        workload.identity()
    );
    let mut finding = Finding::new(ID, severity, message).at(holder, &fields[0].field);
    if holder.is(Kind::SECRET) {
        finding = finding.advise(Advice::to_run(
            "if you saved the old Secret, restore it",
            [restore_command(&holder.identity)],
        ));
    }
    Ok(finding.advise("set the old value in the chart's values; or, to start empty, back up and delete the PVC").into())
}
