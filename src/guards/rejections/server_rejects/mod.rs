mod reason;

use serde_json::Value;

use crate::catalog::schema::{self, SchemaProblem};
use crate::catalog::{NameTemplate, api};
use crate::changeset::{
    Action, Cause, Deletion, DeletionCause, DoWithout, Known, Live, Rejection, Reply, Role,
    Unknown, Update,
};
use crate::findings::{About, Finding, Id};
use crate::guards::shared::migration::{Pods, leave, to_recreate};
use crate::guards::{Blocked, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Found, Identity, Kind, Object, Pointer, PointerBuf, Tracer};
use crate::masking::{Masker, mask};

pub const ID: Id = Id::Guard(&About {
    name: "server-rejects",
    summary: "The API server would reject an object",
    explanation: "The apply would fail half-way, so unclobber refuses first. It has sent the object to the \
        API server as a dry run. The message has the server's reason, without any values that \
        the server has quoted.",
});
const FAILS_ELSEWHERE: &str = "the other guards fail on an object that cannot be read";
const READS: &[Read] = &[Read::DryRun];
pub const OF_CHANGES: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS).foretelling_a_failure();
pub const OF_DELETIONS: Guard =
    Guard::new(ID, Stage::Output, Judge::Whole(judge_deletions), READS).foretelling_a_failure();

fn judge_deletions(context: &GuardContext) -> Judgement {
    let mut hazards = Vec::new();
    let deletions = context.changes.deletions().if_known("`pruned-state` fails on that");
    for Deletion { transition, cause } in deletions.unwrap_or_default() {
        let identity = &transition.identity;
        match &transition.reply {
            _ if transition.role != Role::Ordinary || cause == DeletionCause::Force => {}
            Some(Err(why)) => hazards.push(Hazard::Unknown(why.clone(), Some(identity.clone()))),
            Some(Ok(Reply::Rejected(rejection))) => {
                let masker = masker_for(None, transition.live()?);
                let reason = reason::shown(&rejection.message, &masker);
                let finding = Finding::error(
                    ID,
                    format!("{cause}, and the server would reject that: {reason}"),
                )
                .advise(match cause {
                    DeletionCause::Uninstall => leave(identity, cause),
                    _ => leave(identity, cause).after("render it again, or "),
                })
                .advise("or ask the owner of that policy to allow the deletion");
                hazards.push(context.about(identity, finding).into());
            }
            _ => {}
        }
    }
    Ok(hazards)
}

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let Some(reply) = &context.changes.of(object).reply else { return Ok(Vec::new()) };
    let reply = reply.as_ref().map_err(Unknown::clone)?;
    if let Some(crd) = new_crd(context, object, reply) {
        return against_crd(context, crd, object, reply);
    }
    match reply {
        Reply::Accepted(stored) if !context.changes.of(object).is_strict() => {
            dropped_fields(context, object, stored)
        }
        Reply::Unchanged | Reply::Accepted(_) => Ok(Vec::new()),
        Reply::NotServed => not_served(context, object),
        Reply::Rejected(rejection) => rejected(context, object, rejection),
    }
}

/// The new fields that the server does not know. Helm 3 and Argo CD let it drop them in silence.
fn dropped_fields(context: &GuardContext, object: &Object, stored: &Live) -> Judgement {
    let (stored, previous) = (
        stored.whole()?.value(),
        context.changes.of(object).released()?.map(Live::whole).transpose()?,
    );
    let tracer = Tracer::default();
    let is_in = |other: &Value, pointer: &Pointer| {
        tracer.trace(object.value(), pointer, other).field.is_set()
    };
    let is_dropped = |field: &Field| {
        // The server leaves out a zero value, though it knows the field.
        let has_a_value = field.descendants().any(|part| {
            part.children().next().is_none()
                && part.has_content()
                && *part.value != false
                && *part.value != 0
        });
        let parent =
            field.pointer.parent().filter(|parent| object.root().follow(parent).value.is_object());
        !is_in(stored, &field.pointer)
            && has_a_value
            && parent.is_some_and(|parent| is_in(stored, parent))
            && !previous.is_some_and(|previous| is_in(previous.value(), &field.pointer))
    };
    let warning = |field: Field| {
        let finding =
            Finding::warning(ID, "the server does not know this field, and would drop it");
        finding.at(object, &field).advise("check its spelling and its indentation").into()
    };
    let spec = object.root().get("spec");
    Ok(spec
        .descendants()
        .filter(|_| !object.is(Kind::CRD))
        .filter(is_dropped)
        .map(warning)
        .collect())
}

fn rejected(context: &GuardContext, object: &Object, rejection: &Rejection) -> Judgement {
    let is_its_own =
        |namespace: &Identity| context.config.namespace.as_deref() == Some(&namespace.name);
    let unseen = rejection.missing_namespace().filter(is_its_own);
    if let Some(namespace) = unseen
        && context.changes.may_create_namespace()
    {
        return Err(comes_first(&namespace).into());
    }
    let (foretold, mut hazards) = (foretold(context, object)?, Vec::new());
    let masker = masker_for(Some(object), context.changes.of(object).live()?);
    let is_created_again = context.changes.of(object).action.clone()? == Action::Recreate;
    for (field, message) in reason::causes(rejection) {
        let path = reason::pointer(field, object);
        if let Some(earlier) = settled_by(context, object, message) {
            hazards.push(Hazard::Unknown(comes_first(earlier), Some(object.identity.clone())));
        } else if is_created_again && message.contains("exceeded quota") {
            let text =
                "its quota is full now; it fits only if deleting its old version frees enough";
            let finding = Finding::warning(ID, text).advise("check with `kubectl describe quota`");
            hazards.push(finding.on(object).into());
        } else if !foretold.iter().any(|other| is_one_fault(&path, other, message)) {
            let place = if field.is_empty() || field == "patch" { "it" } else { field };
            let text =
                format!("the server would reject {place}: {}", reason::shown(message, &masker));
            let finding = Finding::error(ID, text).on(object);
            hazards.push(advised(Finding { path, ..finding }, object, message).into());
        }
    }
    Ok(hazards)
}

/// A webhook or a policy can word its reason in any way, so each withheld value is sought in it.
fn masker_for(object: Option<&Object>, live: Option<&Live>) -> Masker<'static> {
    let rendered = object.into_iter().flat_map(|object| mask::secrets(object.value()));
    Masker::for_quotes_of(rendered.chain(live.into_iter().flat_map(Live::secrets)))
}

/// Where other guards find a fault, with better advice. That counts even if the fault is allowed.
fn foretold(context: &GuardContext, object: &Object) -> Known<Vec<PointerBuf>> {
    let mut paths = Vec::new();
    for guard in context.all_guards.iter().filter(|guard| guard.foretells_rejections) {
        let Judge::EachObject(judge) = guard.judge else { continue };
        match judge(&GuardContext { guard, ..*context }, object) {
            Err(Blocked::Unknown(why)) if why.is_pending() => return Err(why),
            // The server's own words then stand.
            Err(Blocked::Unknown(_) | Blocked::Failed(_)) => {}
            Ok(found) => {
                paths.extend(found.iter().filter_map(Hazard::harm).map(|harm| harm.path.clone()))
            }
        }
    }
    Ok(paths)
}

fn is_one_fault(servers: &Pointer, models: &Pointer, message: &str) -> bool {
    // The server names an immutable cluster IP by its other field.
    let servers = if servers == "/spec/clusterIPs/0" && models == "/spec/clusterIP" {
        models
    } else {
        servers
    };
    match servers.is_root() {
        true => ["resize", "duplicate entries", "expected string", "cannot unmarshal"]
            .iter()
            .any(|sign| message.contains(sign)),
        false => servers.starts_with(models) || models.starts_with(servers),
    }
}

/// The object that the apply makes or changes first, and that `message` is about.
fn settled_by<'a>(
    context: &GuardContext<'a>,
    object: &Object,
    message: &str,
) -> Option<&'a Identity> {
    let own = context.changes.of(object);
    let settles = |earlier: &&Object| {
        let (transition, identity) = (context.changes.of(earlier), &earlier.identity);
        if transition.turn >= own.turn {
            return false;
        }
        let Some(api) = api(identity.kind()) else {
            return false;
        };
        let is_in = |signs: Vec<String>| signs.iter().any(|sign| message.contains(sign));
        let is_near = match &identity.namespace {
            None if identity.is(Kind::NAMESPACE) => {
                object.identity.namespace.as_ref() == Some(&identity.name)
            }
            namespace => namespace.is_none() || *namespace == object.identity.namespace,
        };
        let provides =
            |sign: &NameTemplate| is_near && is_in(sign.names(&Found::whole(earlier.root())));
        let live = transition.live().if_known("the rejection then stands").flatten();
        let frees = |sign: &NameTemplate| match (live, transition.accepted()) {
            (Some(live), Some(after)) => is_in(live.fill(sign)) && !is_in(after.fill(sign)),
            _ => false,
        };
        changes(context, earlier)
            && (api.settles.iter().any(provides) || api.frees.iter().any(frees))
    };
    context.objects.iter().find(settles).map(|earlier| &earlier.identity)
}

fn changes(context: &GuardContext, object: &Object) -> bool {
    let transition = context.changes.of(object);
    match transition.action.clone().if_known(FAILS_ELSEWHERE) {
        Some(Action::Skip) => false,
        Some(Action::Update) => {
            let update = context.update(object).if_known(FAILS_ELSEWHERE).flatten();
            update.is_none_or(|update| !update.field_changes(Pointer::root()).is_empty())
        }
        _ => true,
    }
}

/// The CRD that will judge `object`, if the server does not have it yet.
fn new_crd<'a>(context: &GuardContext<'a>, object: &Object, reply: &Reply) -> Option<&'a Object> {
    let kind = object.identity.kind();
    let crd = context.rendered_of_kind(Kind::CRD).find(|crd| schema::defines(crd, kind))?;
    let spec = Pointer::from_static("/spec");
    let update = context.update(crd).if_known(FAILS_ELSEWHERE).flatten();
    let is_changed = update.is_none_or(|update| !update.field_changes(spec).is_empty());
    let is_first = context.changes.of(crd).turn < context.changes.of(object).turn;
    let counts = match reply {
        Reply::Unchanged => false,
        Reply::NotServed => true,
        _ => is_first,
    };
    (counts && is_changed && changes(context, crd)).then_some(crd)
}

fn against_crd(context: &GuardContext, crd: &Object, object: &Object, reply: &Reply) -> Judgement {
    let Some(violations) = schema::violations(crd, object) else {
        return Ok(vec![unserved(object)]);
    };
    let (update, mut hazards) = (context.update(object)?, Vec::new());
    for violation in violations {
        // The server lets an invalid value stay as it is.
        let stays = |update: &Update| {
            update.live_at(&violation.field.pointer).equals(violation.field.value)
        };
        let is_excused = match violation.problem {
            SchemaProblem::Unknown => !context.changes.of(object).is_strict(),
            _ => update.as_ref().map_or(Ok(false), stays)?,
        };
        let message = format!("the CRD in the input would reject it: {}", violation.problem);
        let finding = Finding::error(ID, message).at(object, &violation.field);
        hazards.extend((!is_excused).then(|| finding.advise("correct the manifest").into()));
    }
    // A policy, a quota or a webhook gives the same answer under any schema.
    if let Reply::Rejected(rejection) = reply
        && (rejection.reason == "Forbidden" || rejection.message.contains("denied"))
    {
        hazards.extend(rejected(context, object, rejection)?);
    }
    hazards.push(Hazard::Unknown(comes_first(&crd.identity), Some(object.identity.clone())));
    Ok(hazards)
}

fn not_served(context: &GuardContext, object: &Object) -> Judgement {
    let name = format!("{}.{}", object.version(), object.identity.group);
    let service = Identity::new(Kind::API_SERVICE, None, &name);
    if context.rendered(&service).is_some() {
        return Err(comes_first(&service).into());
    }
    Ok(vec![unserved(object)])
}

fn unserved(object: &Object) -> Hazard {
    let version = object.root().get("apiVersion");
    let message =
        format!("the server does not serve this kind under {}", version.text().unwrap_or_default());
    let advice =
        "`kubectl api-resources` lists the versions; for a custom kind, install its CRD first";
    Finding::error(ID, message).at(object, &version).advise(advice).into()
}

fn comes_first(other: &Identity) -> Unknown {
    Cause::ComesFirst(other.clone()).into()
}

fn advised(finding: Finding, object: &Object, message: &str) -> Finding {
    let advice_list = [
        (
            "already allocated",
            "choose another value, or leave the field out; if this release frees the value, do that in an earlier upgrade",
        ),
        ("exceeded quota", "raise the quota, or ask for less"),
        (
            "strategy `type` is 'Recreate'",
            "first set `spec.strategy` to the type Recreate with `rollingUpdate: null`, by a patch",
        ),
        ("denied", "meet the policy, or ask whoever owns it"),
        ("failed calling webhook", "repair the webhook first"),
        ("not found", "create that first, or put it ahead of this object"),
        ("conflict", "to use your value, pass --force-conflicts here and to the apply"),
        ("Too long", "apply it server-side, which keeps no copy in an annotation, or shorten it"),
    ];
    let is_immutable =
        ["mmutable", "may not change", "may not be changed", "are forbidden", "'None'"];
    match advice_list.iter().find(|(sign, _)| message.contains(sign)) {
        Some((_, advice)) => finding.advise(*advice),
        None if is_immutable.iter().any(|sign| message.contains(sign)) => {
            to_recreate(finding, object, Pods::Stay)
        }
        None => finding.advise("correct the manifest"),
    }
}
