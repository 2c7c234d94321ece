//! `claim-template`: a StatefulSet rejects any change to its claim templates, and an operator
//! then fails or ignores it.

use itertools::Itertools;
use serde_json::Value;

use super::live_claim::{Resize, keep_live, live_version, restore, restore_class};
use super::{Hazard, Judgement, Scene, migration};
use crate::apply::{Fate, Update};
use crate::live::{Halt, Query};
use crate::manifest::{Field, Kind, Object, Quantity, keys, patch};
use crate::outcome::{Finding, Id, Severity};
use crate::places::{Claim, Lifetime, claims};

pub fn judge(scene: &Scene, object: &Object) -> Judgement {
    let mut templates = claims(object, scene.view.operators);
    templates.retain(|claim| claim.lifetime == Lifetime::Template);
    let is_stateful_set = object.is(Kind::STATEFUL_SET);
    if templates.is_empty() && !is_stateful_set {
        return Ok(Vec::new());
    }
    let Some(update) = scene.update(object)? else { return Ok(Vec::new()) };
    if is_stateful_set && let Some(refusal) = other_list(&update) {
        return Ok(vec![refusal.into()]);
    }

    let mut hazards = Vec::new();
    for claim in &templates {
        let Some(live) = &live_version(scene, &update, claim)? else { continue };
        hazards.extend(class(&update, claim, live));
        hazards.extend(metadata(&update, claim, live)?);
        hazards.extend(size(scene, &update, claim, live)?);
        if is_stateful_set {
            hazards.extend(other_settings(object, claim, live));
        }
    }
    Ok(hazards)
}

fn other_list(update: &Update) -> Option<Finding> {
    let list = update.object.root().at("spec.volumeClaimTemplates");
    let names = |list: &Value| {
        Field::root(list).items().filter_map(|item| item.at("metadata.name").text()).join(", ")
    };
    let (live, after) =
        (names(update.live_at(&list.pointer).field.value), names(update.after(&list.pointer)));
    (live != after).then(|| {
        let message = format!(
            "the server would reject a change of its claim templates from [{live}] to [{after}]"
        );
        migration::to_a_new_template(
            Finding::error(Id::ClaimTemplate, message).at(update.object, &list),
            update.object,
        )
    })
}

fn class(update: &Update, claim: &Claim, live: &Claim) -> Option<Hazard> {
    let operations =
        Some(restore_class(update, claim)).filter(|operations| !operations.is_empty())?;
    // An operator may take the class from either of two fields.
    if update.object.identity.kind().is_custom() && claim.class() == live.class() {
        return None;
    }
    let message = format!(
        "the class of claim template {} cannot change from {} to {}",
        claim.name,
        live.class(),
        claim.class()
    );
    let harm = Finding::error(Id::ClaimTemplate, message).at(update.object, &claim.class_field);
    let harm = migration::to_another_class(harm, update.object);
    Some(keep_live("class", harm, update, operations))
}

fn metadata(update: &Update, claim: &Claim, live: &Claim) -> Result<Option<Hazard>, Halt> {
    let (mut changed, mut operations) = (Vec::new(), Vec::new());
    for name in ["labels", "annotations"] {
        let (map, live_map) =
            (claim.metadata.get(name), Halt::unless_known(update.live, live.metadata.get(name))?);
        let keys = map.entries().chain(live_map.entries()).map(|(key, _)| key).unique();
        for key in keys.filter(|key| *key != keys::BETA_STORAGE_CLASS) {
            let field = map.get(key);
            // What was applied and is not there has been pruned by the CRD's schema.
            let is_pruned = !live_map.has(key) && update.previous_at(&field.pointer) == field.value;
            if let Some(operation) = restore(update, &field).filter(|_| !is_pruned) {
                changed.push(key);
                operations.push(operation);
            }
        }
    }
    if changed.is_empty() {
        return Ok(None);
    }
    let message = format!(
        "the labels and annotations of claim template {} cannot change ({})",
        claim.name,
        changed.join(", ")
    );
    let mut harm = Finding::error(Id::ClaimTemplate, message).at(update.object, &claim.metadata);
    if update.object.is(Kind::STATEFUL_SET) {
        harm = migration::to_a_new_template(harm, update.object);
    }
    Ok(Some(keep_live("ones", harm, update, operations)))
}

fn size(
    scene: &Scene,
    update: &Update,
    claim: &Claim,
    live: &Claim,
) -> Result<Option<Hazard>, Halt> {
    let object = update.object;
    let Some(Resize { old, new, amount, grows }) = Resize::between(live, claim) else {
        return Ok(None);
    };
    let is_resized =
        scene.view.operators.row(object.identity.kind()).is_some_and(|row| row.resizes(object));
    if (grows && is_resized) || update.fate(&claim.size.pointer) == Fate::Stays {
        return Ok(None);
    }
    let message =
        format!("the size of claim template {} cannot change from {old} to {new}", claim.name);
    let harm = Finding::error(Id::ClaimTemplate, message).at(object, &claim.size);
    if !grows {
        return Ok(Some(
            harm.advise(format!("a volume cannot shrink; set the size back to {old}")).into(),
        ));
    }
    let mut pvcs = Vec::new();
    if !claim.pvcs.is_empty() {
        pvcs.extend(
            scene
                .live
                .list(Query::claims_beside(object))?
                .filter(|pvc| live.fit(pvc).or(claim.fit(pvc)).is_some()),
        );
    }
    let is_small = |pvc: &&&Object| {
        Quantity::of(&pvc.root().at("spec.resources.requests.storage")) < Some(amount)
    };
    let small = pvcs.iter().filter(is_small).map(|pvc| &pvc.identity.name).join(", ");
    Ok(Some(if pvcs.is_empty() || !small.is_empty() {
        let harm = if small.is_empty() {
            harm
        } else {
            harm.advise(format!("these PVCs are still smaller: {small}"))
        };
        migration::to_a_larger_size(harm, object, &new).into()
    } else {
        let keep = [patch::set(&claim.size, live.size.value.clone())];
        let how =
            format!("keeps {old}, since every PVC has been grown; a new replica will get {old}");
        Hazard::mendable(harm, object, keep, how, Severity::Note)
    }))
}

fn other_settings(object: &Object, claim: &Claim, live: &Claim) -> Option<Hazard> {
    let setting = |claim: &Claim, key| {
        let field = claim.spec.get(key);
        (field.has_content() && *field.value != "Filesystem").then(|| field.value.clone())
    };
    let settings =
        ["accessModes", "volumeMode", "selector", "volumeName", "volumeAttributesClassName"];
    let key = settings.into_iter().find(|key| setting(claim, key) != setting(live, key))?;
    let message =
        format!("the server would reject a change to {key} of claim template {}", claim.name);
    let refusal = Finding::error(Id::ClaimTemplate, message).at(object, &claim.spec.get(key));
    Some(migration::to_a_new_template(refusal, object).into())
}
