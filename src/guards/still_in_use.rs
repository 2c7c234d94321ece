use std::collections::BTreeMap;

use itertools::Itertools;

use super::migration::leave;
use super::pruned_state::{self, OWNERS};
use super::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::catalog::references;
use crate::changeset::{Action, Deletion, DeletionCause, Known, Live, Revision, Role};
use crate::manifest::{About, Finding, Id, Identity, Kind, Object, keys};
use crate::suggest::first_few;

const ID: Id = Id::Guard(&About {
    name: "still-in-use",
    summary: "A Secret, ConfigMap, ServiceAccount or PVC would be deleted while a workload needs it",
    explanation: "Its pods would run on, and none could start again. That happens when a chart is \
        told that its own Secret exists already, or makes it a hook. The filter refuses. Render it \
        again, or have Helm leave it.",
});
pub const REFERENCES: Fields = Fields::Found(|context, object| {
    references(object, context.catalog).into_iter().map(|reference| reference.field).collect()
});
const USER: &[Fields] =
    &[REFERENCES, OWNERS, Fields::At("metadata.annotations"), Fields::At("status.phase")];
const fn workloads(group: &'static str, name: &'static str) -> Read {
    Read::List(Kind::new(group, name), USER, |_, _| false)
}
const READS: &[Read] = &[
    Read::Touched(&[OWNERS]),
    Read::Get(Kind::SECRET, &[OWNERS]),
    Read::Get(Kind::CONFIG_MAP, &[OWNERS]),
    Read::Get(Kind::SERVICE_ACCOUNT, &[OWNERS]),
    workloads("apps", "Deployment"),
    workloads("apps", "StatefulSet"),
    workloads("apps", "DaemonSet"),
    workloads("batch", "CronJob"),
    workloads("", "Pod"),
];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), READS).since(2);

const NEEDED: [Kind; 4] = [Kind::SECRET, Kind::CONFIG_MAP, Kind::SERVICE_ACCOUNT, Kind::PVC];
const MAX_LISTED: usize = 5;

fn judge(context: &GuardContext) -> Judgement {
    let mut deletions = context.changes.deletions()?;
    deletions.retain(|it| !it.cause.creates_again() && !context.allows(&it.transition.identity));
    let users = if deletions.is_empty() { Users::new() } else { rendered_users(context) };
    let mut unrendered = users.clone();
    unrendered.retain(|needed, _| !needed.is(Kind::PVC) && context.rendered(needed).is_none());
    let mut hazards = Vec::new();
    for deletion in deletions {
        let identity = &deletion.transition.identity;
        let found = match identity.kind() {
            // One fault gets one finding.
            Kind::PVC if !context.config.allows(pruned_state::ID, identity) => Ok(Vec::new()),
            Kind::SERVICE_ACCOUNT if identity.name == "default" => Ok(Vec::new()),
            kind if NEEDED.contains(&kind) => of_itself(context, deletion, &users),
            kind if kind.is_custom() => of_what_it_owns(context, deletion, &unrendered),
            _ => Ok(Vec::new()),
        };
        hazards
            .extend(found.unwrap_or_else(|why| vec![Hazard::Unknown(why, Some(identity.clone()))]));
    }
    Ok(hazards)
}

/// Each object that is needed, with the workloads that need it.
type Users = BTreeMap<Identity, Vec<Identity>>;

fn rendered_users(context: &GuardContext) -> Users {
    let stays = |object: &&Object| {
        let transition = context.changes.of(object);
        let has_run = object.is(Kind::JOB) && matches!(transition.action, Ok(Action::Update));
        transition.role == Role::Ordinary && !has_run
    };
    let needs = |object: &Object| {
        references(object, context.catalog)
            .into_iter()
            .filter(|it| !it.is_optional())
            .map(|it| (it.target, object.identity.clone()))
            .collect_vec()
    };
    context
        .objects
        .iter()
        .filter(stays)
        .flat_map(needs)
        .unique()
        .into_group_map()
        .into_iter()
        .collect()
}

fn of_itself(context: &GuardContext, deletion: Deletion, users: &Users) -> Known<Vec<Hazard>> {
    let identity = &deletion.transition.identity;
    deletion.transition.action.clone()?;
    let mut needing = users.get(identity).into_iter().flatten().collect_vec();
    if needing.is_empty() && deletion.cause != DeletionCause::AfterHook {
        // No snapshot can foresee which objects a later render will leave out.
        needing = users_outside(context, identity).map_err(|why| why.since(Revision::MAX))?;
    }
    let message = format!(
        "{}, while {} would still need it",
        deletion.cause,
        first_few(&needing, MAX_LISTED)
    );
    Ok(Vec::from_iter((!needing.is_empty()).then(|| refusal(context, deletion, message))))
}

/// Those that an operator or a controller has made follow their owners, so they do not count.
fn users_outside<'a>(context: &GuardContext<'a>, needed: &Identity) -> Known<Vec<&'a Identity>> {
    let kinds = READS
        .iter()
        .filter_map(|read| if let Read::List(kind, ..) = read { Some(*kind) } else { None });
    let needs = |live: &Live| {
        let counts = context.rendered(live.identity()).is_none()
            && context.changes.deletion(live.identity()).is_none()
            && !live.root().at("metadata.ownerReferences").has_content()?
            && live.annotation(keys::HELM_HOOK)?.is_none()
            && !matches!(live.root().at("status.phase").str()?, Some("Succeeded" | "Failed"));
        let references = if counts { live.references(context.catalog)? } else { Vec::new() };
        Ok(references.iter().map(Identity::key).collect())
    };
    let of_kind = |kind| context.list_with((kind, needed), "what it needs", needs, &needed.key());
    kinds.map(of_kind).collect_vec().into_iter().flatten_ok().map_ok(Live::identity).collect()
}

/// Such as the Secret of an ExternalSecret. A new resource of that kind that names the Secret makes it again.
fn of_what_it_owns(
    context: &GuardContext,
    deletion: Deletion,
    users: &Users,
) -> Known<Vec<Hazard>> {
    let identity = &deletion.transition.identity;
    let is_new = |object: &&Object| matches!(context.changes.of(object).action, Ok(Action::Create));
    let successors = context.rendered_of_kind(identity.kind()).filter(is_new);
    let names = successors
        .flat_map(|new| new.root().descendants())
        .filter_map(|field| field.str())
        .collect_vec();
    let mut hazards = Vec::new();
    for (needed, users) in users.iter().filter(|(it, _)| it.namespace == identity.namespace) {
        let user = &users[0];
        if !names.contains(&&*needed.name)
            && let Some(live) = context.get(needed)?
            && context.changes.deleted_with(live)? == Some(identity)
        {
            let message =
                format!("{}, and with it {needed}, which {user} would still need", deletion.cause);
            hazards.push(refusal(context, deletion, message));
        }
    }
    Ok(hazards)
}

fn refusal(
    context: &GuardContext,
    Deletion { transition, cause }: Deletion,
    message: String,
) -> Hazard {
    let identity = &transition.identity;
    let keep = leave(identity, cause);
    let finding = Finding::error(ID, message).advise(match cause {
        DeletionCause::AfterHook => "take `hook-succeeded` out of its delete policy".into(),
        _ => format!("render it as before, or {keep}"),
    });
    context.about(identity, finding).into()
}
