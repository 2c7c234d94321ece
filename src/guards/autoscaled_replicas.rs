//! `autoscaled-replicas`: an apply resets the count that an HPA chose.

use super::{Hazard, Judgement, Scene};
use crate::apply::{Fate, Update};
use crate::live::{Halt, Query};
use crate::manifest::{Field, Kind, Object, patch};
use crate::outcome::{Finding, Id, Severity};

pub fn judge(scene: &Scene, object: &Object) -> Judgement {
    let kind = object.identity.kind();
    let replicas = object.root().at("spec.replicas");
    let can_scale = matches!(
        (kind.group, kind.name),
        ("apps", "Deployment" | "StatefulSet" | "ReplicaSet") | ("", "ReplicationController")
    ) || (kind.is_custom()
        && (replicas.is_set()
            || scene.all_in_stream(Kind::AUTOSCALER).iter().any(|hpa| scales(hpa, object))));
    let update = if can_scale { scene.update(object)? } else { None };
    let Some(update) = update else { return Ok(Vec::new()) };
    let Some(live) = update.live_at(&replicas.pointer).field.value.as_i64() else {
        return Ok(Vec::new());
    };
    let after = update.after(&replicas.pointer).as_i64().unwrap_or(1);
    let is_stale = scene.live.is_stale();
    if update.fate(&replicas.pointer) == Fate::Stays || (after == live && !is_stale) {
        return Ok(Vec::new());
    }
    let Some(autoscaler) = autoscaler(scene, &update, &replicas)? else { return Ok(Vec::new()) };
    let from = if is_stale { String::new() } else { format!(" from {live}") };
    let message =
        format!("the replicas that {} sets would be reset{from} to {after}", autoscaler.identity);
    let harm = Finding::error(Id::AutoscaledReplicas, message).at(object, &replicas);
    Ok(vec![if !is_stale {
        Hazard::mendable(
            harm,
            object,
            [patch::set(&replicas, live)],
            "keeps the live count",
            Severity::Note,
        )
    } else if update.removes_if_omitted(&replicas.pointer) {
        (harm.advise("a snapshot's count may be out of date, and without the field the count would fall to 1"))
            .advise("read from the cluster with --context, or take `replicas` out of both the manifest and the applier's record (`kubectl apply edit-last-applied`), and take a new snapshot")
            .into()
    } else {
        Hazard::mendable(
            harm,
            object,
            [patch::remove(&replicas)],
            "leaves the field out",
            Severity::Note,
        )
    }])
}

fn autoscaler<'a>(
    scene: &Scene<'a>,
    update: &Update,
    replicas: &Field,
) -> Result<Option<&'a Object>, Halt> {
    let object = update.object;
    // An upgrade that removes the autoscaler hands the count back to the manifest.
    let release = scene.release()?;
    let stays = |hpa: &Object| {
        scene.in_stream(&hpa.identity).is_some()
            || release.is_none_or(|release| release.object(&hpa.identity).is_none())
    };
    let live = scene
        .live
        .list(Query::autoscalers_beside(object))?
        .find(|hpa| scales(hpa, object) && stays(hpa));
    // One that is about to take over should start from the present count.
    let is_handover = !replicas.is_set();
    Ok(live.or(scene
        .all_in_stream(Kind::AUTOSCALER)
        .iter()
        .copied()
        .find(|hpa| is_handover && scales(hpa, object))))
}

fn scales(autoscaler: &Object, object: &Object) -> bool {
    let target = &autoscaler.value()["spec"]["scaleTargetRef"];
    let group = target["apiVersion"].as_str().map(|version| Kind::group_and_version(version).0);
    autoscaler.identity.namespace == object.identity.namespace
        && target["kind"] == *object.identity.kind
        && target["name"] == *object.identity.name
        && group.is_none_or(|group| group == object.identity.group)
}
