pub mod repointed;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::pruned_state;
use crate::catalog::{Reference, data_keys, references};
use crate::changeset::{Action, Deletion, DeletionCause, DoWithout, Known, Role, Unknown};
use crate::findings::{About, Advice, Finding, Id, Severity};
use crate::guards::shared::data_map::{
    DATA_MAP, OWNERS, REFERENCES, USER_KINDS, Workload, outsiders,
};
use crate::guards::shared::migration::leave;
use crate::guards::shared::passwords::{
    DATA_KEYS, is_a_password, is_the_only_copy, keys_of, save_command,
};
use crate::guards::shared::volumes::is_unbound;
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Identity, Kind, Object};
use crate::support::suggest::first_few;

pub const ID: Id = Id::Guard(&About {
    name: "still-in-use",
    summary: "A reference that works today would point to something that does not exist",
    explanation: "The running pods go on, but no new pod can start. This covers Secrets, ConfigMaps and \
        their keys, ServiceAccounts, PVCs and PriorityClasses. It happens when you tell a chart \
        that its own Secret exists already, or misspell a name. unclobber refuses. If the \
        reference is optional, it refuses only to delete the only copy of a password that a \
        workload with data reads. Render \
        the object again, or tell the applier to keep it.",
});
const READS: &[Read] = &[
    DATA_MAP,
    Read::Touched(&[DATA_KEYS]),
    Read::Get(Kind::SECRET, &[OWNERS]),
    Read::Get(Kind::CONFIG_MAP, &[OWNERS]),
    Read::Get(Kind::SERVICE_ACCOUNT, &[OWNERS]),
    Read::List(
        Kind::INGRESS,
        &[REFERENCES, OWNERS, Fields::At("metadata.annotations"), Fields::At("status.phase")],
        |_, _| false,
    ),
];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), READS);

const NEEDED: [Kind; 5] =
    [Kind::SECRET, Kind::CONFIG_MAP, Kind::SERVICE_ACCOUNT, Kind::PVC, Kind::PRIORITY_CLASS];
const MAX_LISTED: usize = 5;

/// An object that needs another.
struct Use<'a> {
    user: &'a Identity,
    reference: Reference<'a>,
}

/// The uses of each object. Those from outside the apply are read when they are first needed.
struct Uses<'a> {
    context: GuardContext<'a>,
    rendered: HashMap<Identity, Vec<Use<'a>>>,
    /// By namespace.
    outside: HashMap<String, Known<HashMap<Identity, Vec<Use<'a>>>>>,
}

impl<'a> Uses<'a> {
    fn new(context: &GuardContext<'a>) -> Self {
        let stays = |object: &&Object| {
            let transition = context.changes.of(object);
            let action = transition.action.clone().if_known("the Job then counts as a user");
            let has_run = object.is(Kind::JOB) && action == Some(Action::Update);
            transition.role == Role::Ordinary && !has_run
        };
        let uses = context.objects.iter().filter(stays).flat_map(|object| {
            references(object, context.catalog)
                .into_iter()
                .map(|reference| Use { user: &object.identity, reference })
        });
        Self {
            context: *context,
            rendered: uses.into_group_map_by(|one| one.reference.target.clone()),
            outside: HashMap::new(),
        }
    }

    fn in_the_render(
        &self,
        needed: &Identity,
        counts: impl Fn(&Reference) -> bool,
    ) -> Vec<&'a Identity> {
        users(self.rendered.get(needed), counts)
    }

    /// It looks outside the apply only if the render has no such user.
    fn anywhere(
        &mut self,
        needed: &Identity,
        counts: impl Fn(&Reference) -> bool,
    ) -> Known<Vec<&'a Identity>> {
        let rendered = self.in_the_render(needed, &counts);
        if !rendered.is_empty() {
            return Ok(rendered);
        }
        let (context, namespace) = (&self.context, needed.namespace.as_deref().unwrap_or("*"));
        let outside = self.outside.entry(namespace.into()).or_insert_with(|| {
            let kinds = [&USER_KINDS[..], &[Kind::INGRESS]].concat();
            let mut uses = Vec::new();
            for live in outsiders(context, &kinds, &Identity::new(Kind::POD, Some(namespace), ""))?
            {
                uses.extend(
                    live.references(context.catalog)?
                        .into_iter()
                        .map(|reference| Use { user: live.identity(), reference }),
                );
            }
            Ok(uses.into_iter().into_group_map_by(|one| one.reference.target.clone()))
        });
        Ok(users(outside.as_ref().map_err(Clone::clone)?.get(needed), counts))
    }
}

fn users<'a>(
    uses: Option<&Vec<Use<'a>>>,
    counts: impl Fn(&Reference) -> bool,
) -> Vec<&'a Identity> {
    uses.into_iter()
        .flatten()
        .filter(|one| counts(&one.reference))
        .map(|one| one.user)
        .unique()
        .collect()
}

fn is_required(reference: &Reference) -> bool {
    !reference.is_optional()
}

fn judge(context: &GuardContext) -> Judgement {
    let (mut uses, mut hazards) = (Uses::new(context), Vec::new());
    let mut deletions = context.changes.deletions()?;
    deletions.retain(|deletion| {
        !deletion.cause.creates_again() && !context.allows(&deletion.transition.identity)
    });
    for deletion in deletions {
        let identity = &deletion.transition.identity;
        let found = match identity.kind() {
            // One fault gets one finding.
            Kind::PVC if !context.config.allows(pruned_state::ID, identity) => continue,
            Kind::SERVICE_ACCOUNT if identity.name == "default" => continue,
            Kind::SERVICE_ACCOUNT => match of_itself(context, deletion, &mut uses) {
                Ok(None) => of_its_tokens(context, deletion, &mut uses),
                found => found,
            },
            kind if NEEDED.contains(&kind) => of_itself(context, deletion, &mut uses),
            kind if kind.is_custom() => of_what_it_owns(context, deletion, &uses),
            _ => continue,
        };
        hazards.extend(Hazard::of(found, identity));
    }
    let holders =
        context.rendered_of_kind(Kind::SECRET).chain(context.rendered_of_kind(Kind::CONFIG_MAP));
    for holder in holders.filter(|holder| !context.allows(&holder.identity)) {
        hazards.extend(Hazard::of(of_dropped_keys(context, holder, &mut uses), &holder.identity));
    }
    Ok(hazards)
}

fn of_itself(
    context: &GuardContext,
    deletion: Deletion,
    uses: &mut Uses,
) -> Known<Option<Finding>> {
    let Deletion { transition, cause } = deletion;
    let identity = &transition.identity;
    transition.action.clone()?;
    let needing = match cause {
        DeletionCause::AfterHook => uses.in_the_render(identity, is_required),
        _ => uses.anywhere(identity, is_required)?,
    };
    if !needing.is_empty() {
        let message =
            format!("{cause}, while {} would still need it", first_few(&needing, MAX_LISTED));
        return Ok(Some(advised(context, deletion, Finding::error(ID, message))));
    }
    let reading = uses.in_the_render(identity, |_| true);
    let Some(secret) =
        transition.live()?.filter(|_| identity.is(Kind::SECRET) && !reading.is_empty())
    else {
        return Ok(None);
    };
    let passwords = keys_of(secret)?.into_iter().filter(|key| is_a_password(key)).collect_vec();
    let message = format!(
        "{cause}; it has the only copy of `{}`, which {} reads if it exists",
        passwords.join("`, `"),
        first_few(&reading, MAX_LISTED)
    );
    if !is_the_only_copy(context, secret, &passwords) {
        return Ok(None);
    }
    let mut severity = Severity::Warning;
    for reader in reading.iter().filter_map(|reader| context.rendered(reader)) {
        let claims = Workload::rendered(reader, context.catalog).claims(context)?;
        if !claims.iter().all(|pvc| is_unbound(pvc)) {
            severity = Severity::Error;
        }
    }
    Ok(Some(advised(context, deletion, Finding::new(ID, severity, message))))
}

/// Kubernetes deletes the token Secrets of a ServiceAccount that is gone.
fn of_its_tokens(
    context: &GuardContext,
    deletion: Deletion,
    uses: &mut Uses,
) -> Known<Option<Finding>> {
    let account = &deletion.transition.identity;
    let is_its_token = |secret: &&Object| {
        secret.identity.namespace == account.namespace
            && secret.value()["type"] == "kubernetes.io/service-account-token"
            && secret.annotation("kubernetes.io/service-account.name") == Some(&account.name)
    };
    for token in context.rendered_of_kind(Kind::SECRET).filter(is_its_token) {
        let needing = uses.anywhere(&token.identity, is_required)?;
        if !needing.is_empty() {
            let (cause, users) = (deletion.cause, first_few(&needing, MAX_LISTED));
            let message =
                format!("{cause}, and with it {}, which {users} would still need", token.identity);
            return Ok(Some(advised(context, deletion, Finding::error(ID, message))));
        }
    }
    Ok(None)
}

/// Such as the Secret of an ExternalSecret. A new resource of that kind that names the Secret makes it again.
fn of_what_it_owns(
    context: &GuardContext,
    deletion: Deletion,
    uses: &Uses,
) -> Known<Option<Finding>> {
    let identity = &deletion.transition.identity;
    let is_new = |object: &&Object| context.changes.of(object).creates();
    let successors = context.rendered_of_kind(identity.kind()).filter(is_new);
    let names = successors
        .flat_map(|new| new.root().descendants())
        .filter_map(|field| field.str())
        .collect_vec();
    let may_be_owned = |needed: &&Identity| {
        needed.namespace == identity.namespace
            && NEEDED[..3].contains(&needed.kind())
            && context.rendered(needed).is_none()
            && !names.contains(&&*needed.name)
    };
    for needed in uses.rendered.keys().filter(may_be_owned).sorted() {
        if let Some(user) = uses.in_the_render(needed, is_required).first()
            && let Some(live) = context.get(needed)?
            && context.changes.deleted_with(live)? == Some(identity)
        {
            let message =
                format!("{}, and with it {needed}, which {user} would still need", deletion.cause);
            return Ok(Some(advised(context, deletion, Finding::error(ID, message))));
        }
    }
    Ok(None)
}

fn of_dropped_keys(
    context: &GuardContext,
    holder: &Object,
    uses: &mut Uses,
) -> Known<Option<Finding>> {
    let Some(update) = context.update(holder)? else { return Ok(None) };
    let rendered: HashSet<_> = data_keys(holder).collect();
    let mut named_keys = uses
        .rendered
        .get(&holder.identity)
        .into_iter()
        .flatten()
        .flat_map(|one| one.reference.keys());
    let live_keys = match named_keys.all(|key| rendered.contains(key)) {
        true => keys_of(update.live).map_err(Unknown::of_outsiders)?,
        false => keys_of(update.live)?,
    };
    for key in live_keys.into_iter().filter(|key| !rendered.contains(key)) {
        let field = holder.root().get("data").get(key);
        if update.leaves(&field.pointer)? {
            continue;
        }
        let needing = uses.anywhere(&holder.identity, |reference| {
            is_required(reference) && reference.keys().contains(&key)
        })?;
        if !needing.is_empty() {
            let message = format!(
                "its key `{key}` would be removed, while {} would still need it",
                first_few(&needing, MAX_LISTED)
            );
            return Ok(Some(
                Finding::error(ID, message)
                    .at(holder, &field)
                    .advise("render the key again, or change what reads it first"),
            ));
        }
    }
    Ok(None)
}

fn advised(
    context: &GuardContext,
    Deletion { transition, cause }: Deletion,
    finding: Finding,
) -> Finding {
    let identity = &transition.identity;
    let advice = match cause {
        DeletionCause::AfterHook => "remove `hook-succeeded` from its delete policy".into(),
        DeletionCause::Uninstall => leave(identity, cause),
        _ => leave(identity, cause).after("render it as before, or "),
    };
    let mut finding = finding.advise(advice);
    if cause == DeletionCause::Uninstall && identity.is(Kind::SECRET) {
        let text = "or save it, and create it again after the uninstall";
        finding = finding.advise(Advice::to_run(text, [save_command(identity)]));
    }
    context.about(identity, finding)
}
