//! `lost-metadata`: labels and annotations that an apply, or an operator after it, would wipe.
//!
//! Only keys at risk are carried. A copy of a safe key would put it into the applier's record,
//! and so at risk.

mod carry;
mod marker;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Allowed, Hazard, Judgement, Scene};
use crate::apply::{Fate, Method, Update};
use crate::config::{Keys, Rule};
use crate::live::Query;
use crate::manifest::{Field, Glob, Identity, Kind, Object, keys, patch};
use crate::outcome::{Action, Finding, Id, Severity};
use crate::places::{KeyKind, Maps, made_services, namespace_maps};
use crate::rules::namespaces::is_kept_from_operator;
use carry::{Carry, Risk};
use marker::{Marker, Section};

/// Namespaces go first, since what they carry must reach their operators too.
pub fn of_namespace(scene: &Scene, object: &Object) -> Judgement {
    let mut marker = Marker::default();
    let hazards =
        if object.is(Kind::NAMESPACE) { own_keys(scene, object, &mut marker)? } else { Vec::new() };
    Ok(with_marker(hazards, object, &marker, &KeyKind::Annotation.of(&object.root())))
}

pub fn of_others(scene: &Scene, object: &Object) -> Judgement {
    let mut marker = Marker::default();
    let mut hazards = operators_services(scene, object)?;
    if !object.is(Kind::NAMESPACE) && scene.applier.method == Some(Method::Replace) {
        hazards.extend(own_keys(scene, object, &mut marker)?);
    }
    hazards.extend(operators_namespace(scene, object, &mut marker)?);
    Ok(with_marker(hazards, object, &marker, &KeyKind::Annotation.of(&object.root())))
}

fn with_marker(
    mut hazards: Vec<Hazard>,
    object: &Object,
    marker: &Marker,
    home: &Field,
) -> Vec<Hazard> {
    let upkeep = |operation| Hazard::Upkeep {
        action: Action::patch(object, [operation]),
        why: "records which keys are not carried over",
    };
    hazards.extend(marker.write_to(home).map(upkeep));
    hazards
}

fn own_keys(scene: &Scene, object: &Object, marker: &mut Marker) -> Judgement {
    let Some(update) = scene.update(object)? else { return Ok(Vec::new()) };
    let carry = Carry {
        object,
        update: Some(&update),
        holder: update.live,
        maps: &Maps::of(object),
        marker_home: &KeyKind::Annotation.of(&object.root()),
        section: Section::Own,
        removed: &removed_by_rules(scene, &object.identity, object)?,
    };
    let mut hazards = carry.judge(marker, |_, key, field| {
        let is_helms = scene.applier.is_helm();
        if !update.removes_if_omitted(&field.pointer)
            || (is_helms && key == "app.kubernetes.io/managed-by")
        {
            Risk::None
        } else if is_helms && !update.previous_at(&field.pointer).is_null() {
            Risk::IfCarriedBefore
        } else {
            Risk::Lost
        }
    })?;
    if let Some(hazard) = dropped_label_map(&update) {
        hazards.insert(0, hazard);
    }
    Ok(hazards)
}

/// A patch that drops the whole map takes even the labels that were never applied.
fn dropped_label_map(update: &Update) -> Option<Hazard> {
    let labels = KeyKind::Label.of(&update.object.root());
    let is_collateral = |key: &&str| {
        let pointer = labels.get(key).pointer;
        !keys::is_bookkeeping(key)
            && update.fate(&pointer) == Fate::Removed
            && !update.removes_if_omitted(&pointer)
    };
    let key = KeyKind::Label
        .of(&update.live.root())
        .entries()
        .map(|(key, _)| key)
        .find(is_collateral)
        .filter(|_| !labels.is_set())?;
    let harm = Finding::error(
        Id::LostMetadata,
        format!("without `labels` it would lose them all, {key} too"),
    )
    .at(update.object, &labels);
    Some(Hazard::mendable(
        harm,
        update.object,
        [patch::set(&labels, json!({}))],
        "keeps an empty map",
        Severity::Note,
    ))
}

fn operators_services(scene: &Scene, resource: &Object) -> Judgement {
    let mut wiped = Vec::new();
    for service in made_services(resource, scene.view.operators) {
        let (Some(own), Some(name)) = (&service.row.wipes_all_but, service.names.first()) else {
            continue;
        };
        let identity = resource.identity.neighbour(Kind::SERVICE, name);
        if service.missing_from.is_none() && !scene.config.allow.on(Id::LostMetadata, &identity) {
            wiped.push((identity, service.maps, own));
        }
    }
    scene.live.require(wiped.iter().map(|(identity, ..)| Query::core(identity.clone())))?;
    let update = if wiped.is_empty() { None } else { scene.update(resource)? };
    let mut hazards = Vec::new();
    for (identity, maps, own) in &wiped {
        let (Some(holder), Some(home)) =
            (scene.live.get(Query::core(identity.clone()))?, maps.get(KeyKind::Annotation))
        else {
            continue;
        };
        let removed = &removed_by_rules(scene, identity, resource)?;
        // Not on the resource itself, whose annotations may reach pods and restart them.
        let carry = Carry {
            object: resource,
            update: update.as_ref(),
            holder,
            maps,
            marker_home: home,
            section: Section::Own,
            removed,
        };
        let mut marker = Marker::default();
        let found = carry.judge(&mut marker, |_, key, field| {
            risk_from_operator(update.as_ref(), own, key, field)
        })?;
        hazards.extend(with_marker(found, resource, &marker, home));
    }
    Ok(hazards)
}

/// The operator applies its Namespace as `kubectl apply` would, so it wipes what last-applied
/// names, or will name once the stream's own document is applied.
fn operators_namespace(scene: &Scene, resource: &Object, marker: &mut Marker) -> Judgement {
    let row =
        scene.view.operators.row(resource.identity.kind()).and_then(|row| row.namespace.as_ref());
    let (Some(row), Some(maps)) = (row, namespace_maps(resource, scene.view.operators)) else {
        return Ok(Vec::new());
    };
    let update = scene.update(resource)?;
    let Some(name) = resource.identity.namespace.as_deref() else { return Ok(Vec::new()) };
    let identity = Identity::new(Kind::NAMESPACE, None, name);
    let document = scene.in_stream(&identity);
    if scene.config.allow.on(Id::LostMetadata, &identity)
        || is_kept_from_operator(&scene.config.namespaces, resource, document)?
    {
        return Ok(Vec::new());
    }
    let Some(holder) = scene.live.get(Query::core(identity.clone()))? else {
        return Ok(Vec::new());
    };
    let last_applied = holder.last_applied();
    let charts =
        Marker::in_annotations(&KeyKind::Annotation.of(&holder.root())).unwrap_or_default();
    let carry = Carry {
        object: resource,
        update: update.as_ref(),
        holder,
        maps: &maps,
        marker_home: &KeyKind::Annotation.of(&resource.root()),
        section: Section::Namespace,
        removed: &removed_by_rules(scene, &identity, resource)?,
    };
    carry.judge(marker, |kind, key, field| {
        let has_it = |object: &Value| kind.of(&Field::root(object)).has(key);
        let is_exposed = document
            .is_some_and(|document| has_it(document.value()) && !scene.applier.is_helm())
            || (has_it(&last_applied) && !charts.names(Section::Own, kind, key));
        if is_exposed {
            risk_from_operator(update.as_ref(), &row.own, key, field)
        } else {
            Risk::None
        }
    })
}

fn risk_from_operator(update: Option<&Update>, own: &[Glob], key: &str, field: &Field) -> Risk {
    if own.iter().any(|glob| glob.matches(key)) {
        Risk::None
    } else if update.is_some_and(|update| update.live_at(&field.pointer).field.is_set()) {
        Risk::IfCarriedBefore
    } else {
        Risk::Lost
    }
}

/// The keys that rules remove from `target`, which is `object` or something its operator makes.
fn removed_by_rules<'a>(
    scene: &Scene<'a>,
    target: &Identity,
    object: &Object,
) -> Result<Vec<&'a str>> {
    let config = scene.config;
    let namespaces = config
        .namespaces
        .iter()
        .filter(|rule| target.is(Kind::NAMESPACE) && rule.is_for(&target.name));
    let services =
        config.services.iter().filter(|rule| target.is(Kind::SERVICE) && rule.is_for(&target.name));
    let rules = namespaces
        .map(|rule| (rule.scope(), rule.keys()))
        .chain(services.map(|rule| (rule.scope(), rule.keys())));
    let faces = [(target, &Value::Null), (&object.identity, &object.value()["metadata"]["labels"])];
    let mut removed = Vec::new();
    for (scope, Keys { remove, .. }) in rules {
        if !remove.is_empty() && scope.covers_any(&faces)? {
            removed.extend(remove.iter().map(|key| &**key));
        }
    }
    Ok(removed)
}
