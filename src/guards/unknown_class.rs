//! `unknown-class`: a claim for a class that does not exist stays Pending, and cannot be edited.

use itertools::Itertools;

use super::live_claim::live_version;
use super::{Judgement, Scene};
use crate::live::Query;
use crate::manifest::{Kind, Object};
use crate::outcome::{Finding, Id};
use crate::places::{Claim, claims};
use crate::suggest;

const VOLUME: Kind = Kind::new("", "PersistentVolume");

pub fn judge(scene: &Scene, object: &Object) -> Judgement {
    // A volume made by hand needs only a name in common with its claim.
    let classes =
        scene.all_in_stream(Kind::STORAGE_CLASS).iter().map(|class| class.identity.name.as_str());
    let volumes = scene
        .all_in_stream(VOLUME)
        .iter()
        .filter_map(|volume| volume.value()["spec"]["storageClassName"].as_str());
    let in_stream = classes.chain(volumes);
    let is_in_doubt = |claim: &Claim| {
        claim.static_binding().is_none()
            && claim.class().name().is_some_and(|name| in_stream.clone().all(|known| known != name))
    };
    let mut doubtful = claims(object, scene.view.operators);
    doubtful.retain(is_in_doubt);
    if doubtful.is_empty() {
        return Ok(Vec::new());
    }
    let update = scene.update(object)?;

    let mut hazards = Vec::new();
    for claim in &doubtful {
        if let Some(update) = &update
            && live_version(scene, update, claim)?.is_some_and(|live| live.class() == claim.class())
        {
            continue;
        }
        let Some(name) = claim.class().name() else { continue };
        let known: Vec<_> = scene
            .live
            .list(Query::storage_classes())?
            .map(|class| class.identity.name.as_str())
            .collect();
        if !known.contains(&name) {
            let message = format!(
                "claim {} would stay Pending: class {name} is in neither the cluster nor the input",
                claim.name
            );
            let nearest = suggest::nearest(name, known).into_iter().take(8).join(", ");
            let advice = if nearest.is_empty() {
                "the cluster has no classes; create it first".into()
            } else {
                format!("create it first, or use one of: {nearest}")
            };
            hazards.push(
                Finding::error(Id::UnknownClass, message)
                    .at(object, &claim.class_field)
                    .advise(advice)
                    .into(),
            );
        }
    }
    Ok(hazards)
}
