use itertools::Itertools;

use crate::catalog::{Claim, Class, lasting_claims};
use crate::changeset::{DoWithout, Known, LiveClaim, Update};
use crate::findings::Finding;
use crate::guards::shared::claim_fixes::{
    CLAIMS, CLASSES, PVCS, Resize, keep_live, name_the_class, obstacle_to_growth,
};
use crate::guards::shared::claim_ids::CLAIM_TEMPLATE as ID;
use crate::guards::shared::migration;
use crate::guards::shared::volumes::{VOLUMES, Volume, capacity};
use crate::guards::{Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Kind, Object, Quantity, keys};

const READS: &[Read] = &[Read::Touched(&[CLAIMS]), PVCS, CLASSES, VOLUMES];
pub const GUARD: Guard = Guard::new(ID, Stage::Fix, Judge::EachObject(judge), READS)
    .foretelling_rejections()
    .judging_stand_ins();

const OTHER_SETTINGS: [&str; 8] = [
    "accessModes",
    "volumeMode",
    "selector",
    "volumeName",
    "volumeAttributesClassName",
    "dataSource",
    "dataSourceRef",
    "resources.limits",
];

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let templates = lasting_claims(object, context.catalog);
    let is_stateful_set = object.is(Kind::STATEFUL_SET);
    let update =
        if templates.is_empty() && !is_stateful_set { None } else { context.update(object)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    if is_stateful_set && let Some(refusal) = other_list(&update)? {
        return Ok(vec![refusal.into()]);
    }

    let mut hazards = Vec::new();
    for claim in &templates {
        let Some(live) = &update.live_claim(claim, context.catalog)? else { continue };
        hazards.extend(class(context, &update, claim, live)?);
        hazards.extend(metadata(&update, claim)?);
        hazards.extend(size(context, &update, claim, live)?);
        if is_stateful_set {
            hazards.extend(other_settings(&update, claim));
        }
    }
    Ok(hazards)
}

fn other_list(update: &Update) -> Known<Option<Finding>> {
    let list = update.object.root().at("spec.volumeClaimTemplates");
    let live = update.live_at(&list.pointer).children()?.into_iter();
    let live: Vec<_> = live.map(|item| item.at("metadata.name").read()).try_collect()?;
    let live = live.iter().filter_map(Field::text).join(", ");
    let after = list.items().filter_map(|item| item.at("metadata.name").text()).join(", ");
    let message = format!(
        "the server would reject a change of its claim templates from [{live}] to [{after}]"
    );
    let refusal = Finding::error(ID, message).at(update.object, &list);
    let is_changed = live != after && !update.leaves(&list.pointer)?;
    Ok(is_changed.then(|| migration::to_a_new_template(refusal, update.object)))
}

pub(super) fn class(
    context: &GuardContext,
    update: &Update,
    claim: &Claim,
    live: &LiveClaim,
) -> Known<Option<Hazard>> {
    let new = claim.class();
    let old = live.class()?;
    // An operator may take the class from either of two fields.
    if update.object.identity.kind().is_custom() && new == old {
        return Ok(None);
    }
    let fix = update.restore(&claim.possible_class_fields())?;
    if fix.is_empty() {
        return Ok(None);
    }
    let (object, name) = (update.object, &claim.name);
    let message = format!("the class of claim template {name} cannot change from {old} to {new}");
    let harm = Finding::error(ID, message).at(object, &claim.class_field);
    let volumes = Volume::of_template(context, &object.identity, claim)?;
    let harm = match new {
        Class::Unset => harm.advise(name_the_class(old)),
        _ => migration::template_to_another_class(harm, object, claim, &volumes),
    };
    Ok(Some(keep_live("class", harm, fix)))
}

fn metadata(update: &Update, claim: &Claim) -> Known<Option<Hazard>> {
    let mut changed = Vec::new();
    for map in ["labels", "annotations"].map(|name| claim.metadata.get(name)) {
        let live = update.live_at(&map.pointer).read()?;
        let keys = map.entries().chain(live.entries()).map(|(key, _)| key).unique();
        for field in keys.filter(|key| *key != keys::BETA_STORAGE_CLASS).map(|key| map.get(key)) {
            // What was applied and is not there has been pruned by the CRD's schema.
            let is_pruned = !live.has(&field.key())
                && update.previous_at(&field.pointer).equals(field.value)?;
            if !is_pruned && update.changes(&field.pointer)? {
                changed.push(field);
            }
        }
    }
    if changed.is_empty() {
        return Ok(None);
    }
    let (name, keys) = (&claim.name, changed.iter().map(Field::key).join(", "));
    let message =
        format!("the labels and annotations of claim template {name} cannot change ({keys})");
    let mut harm = Finding::error(ID, message).at(update.object, &claim.metadata);
    if update.object.is(Kind::STATEFUL_SET) {
        harm = migration::to_a_new_template(harm, update.object);
    }
    Ok(Some(keep_live("ones", harm, update.restore(&changed)?)))
}

pub(super) fn size(
    context: &GuardContext,
    update: &Update,
    claim: &Claim,
    live: &LiveClaim,
) -> Known<Option<Hazard>> {
    let (object, name) = (update.object, &claim.name);
    let Some(Resize { old, new, amount, grows }) = Resize::between(live, claim)? else {
        return Ok(None);
    };
    let fix = update.restore(&claim.size_fields)?;
    if grows && claim.resizes && !fix.is_empty() {
        let refusal = |why| {
            let message = format!("its operator cannot grow claim {name} to {new}, since {why}");
            let advice = format!("set the size back to {old}, or let the class expand volumes");
            Finding::error(ID, message).at(object, claim.size_field()).advise(advice).into()
        };
        return Ok(obstacle_for_an_operator(context, object, claim, live)?.map(refusal));
    }
    if fix.is_empty() {
        return Ok(None);
    }
    let message = format!("the size of claim template {name} cannot change from {old} to {new}");
    let harm = Finding::error(ID, message).at(object, claim.size_field());
    if !grows {
        let advice = format!("a volume cannot shrink; set the size back to {old}");
        return Ok(Some(harm.advise(advice).into()));
    }
    let pvcs = context.pvcs_of(&object.identity, claim)?;
    let (mut small, mut obstacle) = (Vec::new(), None);
    for pvc in &pvcs {
        let own = LiveClaim::of_pvc(pvc);
        if own.size()?.and_then(|size| Quantity::parse(&size)).max(capacity(pvc)) < Some(amount) {
            small.push(pvc.identity());
            let found = obstacle_to_growth(context, own.class()?, object);
            obstacle = obstacle.or(found.if_readable("it only changes the advice")?.flatten());
        }
    }
    if small.is_empty() && !pvcs.is_empty() {
        let how =
            format!("keeps {old}, since every PVC has been grown; a new replica will get {old}");
        return Ok(Some(Hazard::fixable(harm, &how, fix)));
    }
    if let Some(why) = obstacle {
        let advice = format!(
            "{} cannot grow, since {why}; set the size back to {old}, or move to a class that can",
            small.iter().map(|pvc| &pvc.name).join(", ")
        );
        return Ok(Some(harm.advise(advice).into()));
    }
    let harm = migration::to_a_larger_size(harm, &small, &new);
    // A new StatefulSet with another class would be refused, after the old one is gone.
    let can_be_made_again = object.is(Kind::STATEFUL_SET) && live.class()? == claim.class();
    Ok(Some(
        if can_be_made_again { migration::to_a_new_template(harm, object) } else { harm }.into(),
    ))
}

/// An operator that fails to grow a PVC may stop, or delete the PVC to make a larger one.
fn obstacle_for_an_operator(
    context: &GuardContext,
    object: &Object,
    claim: &Claim,
    live: &LiveClaim,
) -> Known<Option<String>> {
    let pvcs = context.pvcs_of(&object.identity, claim)?;
    let class = match pvcs.first() {
        Some(pvc) => LiveClaim::of_pvc(pvc).class()?,
        None => live.class()?,
    };
    if class.name().is_none() {
        return Ok(None);
    }
    obstacle_to_growth(context, class, object)
}

fn other_settings(update: &Update, claim: &Claim) -> Vec<Hazard> {
    let hazard = |key: &str| {
        let field = claim.spec.at(key);
        let message =
            format!("the server would reject a change to {key} of claim template {}", claim.name);
        let refusal = Finding::error(ID, message).at(update.object, &field);
        match update.changes(&field.pointer) {
            Ok(changes) => {
                changes.then(|| migration::to_a_new_template(refusal, update.object).into())
            }
            Err(why) => Some(Hazard::Unknown(why, Some(update.object.identity.clone()))),
        }
    };
    OTHER_SETTINGS.into_iter().filter_map(hazard).collect()
}
