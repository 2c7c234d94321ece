use crate::catalog::api;
use crate::changeset::{Known, Live};
use crate::findings::{About, Finding, Id};
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Identity, Kind, Object, patch};
use crate::support::wording::way_to_keep_live_values;

const ID: Id = Id::Guard(&About {
    name: "autoscaled-replicas",
    summary: "The replica count that an autoscaler has set would be reset",
    explanation: "The manifest has `replicas`, and a HorizontalPodAutoscaler sets it too. The apply would \
        remove pods until the autoscaler scales up again. unclobber keeps the current count. A \
        snapshot may have an old count, so with a snapshot unclobber removes the field if that \
        is safe, and otherwise refuses. To fix this for good, remove `replicas` from the \
        manifest.",
});
const READS: &[Read] = &[
    Read::Touched(&[Fields::At("spec.replicas")]),
    Read::List(Kind::AUTOSCALER, &[Fields::At(TARGET)], can_scale),
];
pub const GUARD: Guard = Guard::new(ID, Stage::Fix, Judge::EachObject(judge), READS);

const TARGET: &str = "spec.scaleTargetRef";

fn can_scale(context: &GuardContext, object: &Object) -> bool {
    let kind = object.identity.kind();
    api(kind).is_some_and(|api| api.scalable)
        || (kind.is_custom()
            && (object.root().at("spec.replicas").is_set()
                || rendered_autoscaler(context, object).is_some()))
}

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let replicas = object.root().at("spec.replicas");
    let update = if can_scale(context, object) { context.update(object)? } else { None };
    let Some(update) = update else { return Ok(Vec::new()) };
    let live = update.live_at(&replicas.pointer).read()?.value.as_i64();
    let Some(live) = live else { return Ok(Vec::new()) };
    let after = update.after(&replicas.pointer)?.as_i64().unwrap_or(1);
    let is_stale = context.changes.state.is_snapshot;
    if update.leaves(&replicas.pointer)? || (after == live && !is_stale) {
        return Ok(Vec::new());
    }
    // One that is about to take over should start from the present count.
    let next = if replicas.is_set() { None } else { rendered_autoscaler(context, object) };
    let Some(autoscaler) = live_autoscaler(context, object)?.or(next.map(|it| &it.identity)) else {
        return Ok(Vec::new());
    };
    let from = if is_stale { String::new() } else { format!(" from {live}") };
    let message = format!("the replicas that {autoscaler} sets would be reset{from} to {after}");
    let harm = Finding::error(ID, message).at(object, &replicas);
    Ok(vec![if !is_stale {
        Hazard::fixable(harm, "keeps the live count", [patch::set(&replicas, live)])
    } else if update.removes_if_omitted(&replicas.pointer)? {
        (harm.advise("a snapshot's count may be out of date, and without the field the count would fall to 1"))
            .advise(format!("{}, or remove `replicas` from both the manifest and the last-applied annotation (`kubectl apply edit-last-applied`), and take a new snapshot", way_to_keep_live_values()))
            .into()
    } else {
        Hazard::fixable(harm, "leaves the field out", [patch::remove(&replicas)])
    }])
}

/// An upgrade that removes the autoscaler hands the count back to the manifest.
fn live_autoscaler<'a>(context: &GuardContext<'a>, object: &Object) -> Known<Option<&'a Identity>> {
    let name = |hpa: &Live| Ok(Vec::from_iter(hpa.root().at(TARGET).get("name").read()?.text()));
    let Identity { name: own, .. } = &object.identity;
    for hpa in context.list_with((Kind::AUTOSCALER, &object.identity), TARGET, name, own)? {
        if is_target(&hpa.root().at(TARGET).read()?, object)
            && context
                .changes
                .deletion(hpa.identity())
                .is_none_or(|deletion| deletion.cause.creates_again())
        {
            return Ok(Some(hpa.identity()));
        }
    }
    Ok(None)
}

pub fn rendered_autoscaler<'a>(context: &GuardContext<'a>, object: &Object) -> Option<&'a Object> {
    let scales = |hpa: &&Object| {
        hpa.identity.namespace == object.identity.namespace
            && is_target(&hpa.root().at(TARGET), object)
    };
    let (pointer, name) = ("/spec/scaleTargetRef/name", &object.identity.name);
    let named = context.changes.rendered_with(context.objects, Kind::AUTOSCALER, pointer, name);
    named.into_iter().find(scales)
}

fn is_target(Field { value: target, .. }: &Field, object: &Object) -> bool {
    let group = target["apiVersion"].as_str().map(|version| Kind::group_and_version(version).0);
    target["kind"] == *object.identity.kind
        && target["name"] == *object.identity.name
        && group.is_none_or(|group| group == object.identity.group)
}
