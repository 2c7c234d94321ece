//! `foreign-secret` and `foreign-namespace`: an object that we add would take over someone else's.

use super::{Judgement, Scene};
use crate::apply::Tool;
use crate::live::Query;
use crate::manifest::{Kind, Object, keys};
use crate::outcome::{Finding, Id};

pub fn secret(scene: &Scene, object: &Object) -> Judgement {
    let Some(mark) = object.annotation(keys::ENV_OF).filter(|_| object.is(Kind::SECRET)) else {
        return Ok(Vec::new());
    };
    let foreign = scene
        .live
        .get(Query::of(object))?
        .filter(|live| live.annotation(keys::ENV_OF) != Some(mark));
    let refusal = Finding::error(
        Id::ForeignSecret,
        "lifted values would overwrite a Secret of this name that unclobber did not make",
    )
    .on(object)
    .advise("rename or delete that Secret, or `exclude` the workload from the env rule");
    Ok(foreign.map(|_| refusal.into()).into_iter().collect())
}

pub fn namespace(scene: &Scene, object: &Object) -> Judgement {
    let Tool::Helm { release, takes_ownership: false } = &scene.applier.tool else {
        return Ok(Vec::new());
    };
    if !scene.created.contains(&object.id) {
        return Ok(Vec::new());
    }
    let is_in_release =
        |live: &&Object| {
            live.annotation("meta.helm.sh/release-name") == Some(release)
                && scene.config.namespace.as_deref().is_none_or(|ours| {
                    live.annotation("meta.helm.sh/release-namespace") == Some(ours)
                })
        };
    let foreign = scene.live.get(Query::of(object))?.filter(|live| !is_in_release(live));
    let refusal = Finding::error(Id::ForeignNamespace, format!("it exists outside release {release}, so Helm would not create it"))
        .on(object)
        .advise("remove `create` and set its keys with `kubectl label`, or adopt it with Helm's --take-ownership");
    Ok(foreign.map(|_| refusal.into()).into_iter().collect())
}
