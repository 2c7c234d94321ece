//! `pruned-state`: Helm deletes what has left the render, with all that it holds.

use super::migration::{kubectl, quoted};
use super::{Allowed, Judgement, Scene};
use crate::live::Query;
use crate::manifest::{Kind, Object, keys};
use crate::outcome::{Finding, Id};

pub fn judge(scene: &Scene) -> Judgement {
    let Some(release) = scene.release()? else { return Ok(Vec::new()) };
    let is_rendered = |object: &Object| {
        scene
            .in_stream(&object.identity)
            .is_some_and(|new| new.annotation(keys::HELM_HOOK).is_none())
    };
    let stateful =
        release.objects.iter().filter_map(|object| Some((object, what_goes_with(object)?)));
    let gone: Vec<_> = stateful
        .filter(|(object, _)| {
            !is_rendered(object) && !scene.config.allow.on(Id::PrunedState, &object.identity)
        })
        .collect();
    scene.live.require(gone.iter().map(|(object, _)| Query::of(object)))?;
    let mut hazards = Vec::new();
    for (object, loss) in gone {
        if scene
            .live
            .get(Query::of(object))?
            .is_some_and(|live| live.annotation(keys::HELM_RESOURCE_POLICY) != Some("keep"))
        {
            let identity = &object.identity;
            let keep = format!(
                "{} annotate {} {} {}=keep",
                kubectl(identity),
                identity.kind.to_lowercase(),
                quoted(&identity.name),
                keys::HELM_RESOURCE_POLICY
            );
            let refusal = Finding::error(
                Id::PrunedState,
                format!("it has left the render, so Helm would delete it, and {loss}"),
            );
            hazards.push(
                refusal
                    .on(object)
                    .advise(format!("render it again, or have Helm leave it: {keep}"))
                    .into(),
            );
        }
    }
    Ok(hazards)
}

fn what_goes_with(object: &Object) -> Option<&'static str> {
    match object.identity.kind() {
        Kind::NAMESPACE => Some("everything in it"),
        Kind::PVC => Some("perhaps its data"),
        Kind::CRD => Some("every resource of its kind"),
        _ => None,
    }
}
