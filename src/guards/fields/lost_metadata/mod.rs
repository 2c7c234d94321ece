//! Only keys at risk are copied. A copy of a safe key would put it into the applier's record,
//! and so at risk.

mod copying;
mod ignore_lists;
mod marker;

use serde_json::json;

use crate::catalog::{KeyKind, Maps, made_services, namespace_maps};
use crate::changeset::{Known, Method, Update};
use crate::config::{is_kept_from_operator, reaching_operator};
use crate::findings::Finding;
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Identity, Kind, Object, keys, patch};
use copying::{CopyRisk, Copying, ID, removed_by_rules, risk_from_operator};
use marker::{Marker, MarkerScope};

const READS: &[Read] = &[
    Read::Touched(&[LABELS, ANNOTATIONS, Fields::Found(operators_maps)]),
    Read::Get(Kind::SERVICE, &[LABELS, ANNOTATIONS]),
    Read::Get(Kind::NAMESPACE, &[LABELS, ANNOTATIONS]),
];
const LABELS: Fields = Fields::At(KeyKind::Label.path());
const ANNOTATIONS: Fields = Fields::At(KeyKind::Annotation.path());
/// Namespaces go first, since what they copy must reach their operators too.
pub const OF_NAMESPACES: Guard = Guard::new(ID, Stage::Fix, Judge::EachObject(of_namespace), READS);
pub const OF_OTHERS: Guard = Guard::new(ID, Stage::Fix, Judge::EachObject(of_others), READS);

fn operators_maps<'a>(context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let services = made_services(object, context.catalog).into_iter();
    let services =
        services.filter(|service| service.missing_from.is_none()).map(|service| service.maps);
    let maps: Vec<_> = services.chain(namespace_maps(object, context.catalog)).collect();
    let row = context.catalog.row(object.identity.kind()).and_then(|row| row.ignore_lists.as_ref());
    let lists = row.into_iter().flat_map(|row| ignore_lists::lists(object, row)).map(|list| list.1);
    maps.iter().flat_map(Maps::iter).map(|(_, map)| map.clone()).chain(lists).collect()
}

fn of_namespace(context: &GuardContext, object: &Object) -> Judgement {
    let mut marker = Marker::default();
    let hazards = object.is(Kind::NAMESPACE).then(|| own_keys(context, object, &mut marker));
    let hazards = hazards.transpose()?.unwrap_or_default();
    Ok(with_marker(hazards, object, &marker, &KeyKind::Annotation.of(&object.root())))
}

fn of_others(context: &GuardContext, object: &Object) -> Judgement {
    let mut marker = Marker::default();
    let mut hazards = operators_services(context, object)?;
    let row = context.catalog.row(object.identity.kind()).and_then(|row| row.ignore_lists.as_ref());
    if let Some(row) = row {
        hazards.extend(ignore_lists::judge(context, object, row)?);
    }
    if !object.is(Kind::NAMESPACE) && context.changes.of(object).method.clone()? == Method::Replace
    {
        hazards.extend(own_keys(context, object, &mut marker)?);
    }
    hazards.extend(operators_namespace(context, object, &mut marker)?);
    Ok(with_marker(hazards, object, &marker, &KeyKind::Annotation.of(&object.root())))
}

fn with_marker(
    mut hazards: Vec<Hazard>,
    object: &Object,
    marker: &Marker,
    home: &Field,
) -> Vec<Hazard> {
    let (object, why) = (object.id, "records which keys are not copied");
    let upkeep = |operation| Hazard::Upkeep { object, operation, why };
    hazards.extend(marker.write_to(home).map(upkeep));
    hazards
}

fn own_keys(context: &GuardContext, object: &Object, marker: &mut Marker) -> Judgement {
    let Some(update) = context.update(object)? else { return Ok(Vec::new()) };
    let copying = Copying {
        object,
        update: Some(&update),
        holder: update.live,
        maps: &Maps::of(object),
        marker_home: &KeyKind::Annotation.of(&object.root()),
        scope: MarkerScope::Own,
        removed: &removed_by_rules(context, &object.identity, object)?,
    };
    let has_own_record = context.changes.of(object).has_own_record();
    let copied = copying.judge(marker, |_, key, field| {
        let is_appliers = has_own_record && key == keys::MANAGED_BY;
        Ok(if is_appliers || !update.removes_if_omitted(&field.pointer)? {
            CopyRisk::None
        } else if has_own_record && update.previous_at(&field.pointer).is_set()? {
            CopyRisk::IfCopiedBefore
        } else {
            CopyRisk::Lost
        })
    })?;
    Ok(dropped_label_map(&update)?.into_iter().chain(copied).collect())
}

/// A patch that drops the whole map takes even the labels that were never applied.
fn dropped_label_map(update: &Update) -> Known<Option<Hazard>> {
    let labels = KeyKind::Label.of(&update.object.root());
    for key in update.live_at(&labels.pointer).keys()? {
        let pointer = labels.get(key).pointer;
        if !labels.is_set()
            && !keys::is_bookkeeping(key)
            && !update.leaves(&pointer)?
            && !update.removes_if_omitted(&pointer)?
        {
            let message = format!("without `labels` it would lose them all, {key} too");
            let harm = Finding::error(ID, message).at(update.object, &labels);
            let fix = [patch::set(&labels, json!({}))];
            return Ok(Some(Hazard::fixable(harm, "keeps an empty map", fix)));
        }
    }
    Ok(None)
}

fn operators_services(context: &GuardContext, resource: &Object) -> Judgement {
    let mut hazards = Vec::new();
    for service in made_services(resource, context.catalog) {
        let (Some(own), Some(name), Some(home), None) = (
            &service.row.wipes_all_but,
            service.names.first(),
            service.maps.get(KeyKind::Annotation),
            &service.missing_from,
        ) else {
            continue;
        };
        let identity = resource.identity.neighbour(Kind::SERVICE, name);
        let holder = if context.allows(&identity) { None } else { context.get(&identity)? };
        let Some(holder) = holder else { continue };
        let (update, mut marker) = (context.update(resource)?, Marker::default());
        let copying = Copying {
            object: resource,
            update: update.as_ref(),
            holder,
            maps: &service.maps,
            // Not on the resource itself, whose annotations may reach pods and restart them.
            marker_home: home,
            scope: MarkerScope::Own,
            removed: &removed_by_rules(context, &identity, resource)?,
        };
        let risk =
            |_, key: &str, field: &Field| risk_from_operator(copying.update, own, key, field);
        let found = copying.judge(&mut marker, risk)?;
        hazards.extend(with_marker(found, resource, &marker, home));
    }
    Ok(hazards)
}

/// The operator applies its Namespace as `kubectl apply` would, so it wipes what last-applied
/// names, or will name once the stream's own document is applied.
fn operators_namespace(
    context: &GuardContext,
    resource: &Object,
    marker: &mut Marker,
) -> Judgement {
    let row = context.catalog.row(resource.identity.kind()).and_then(|row| row.namespace.as_ref());
    let (Some(row), Some(maps)) = (row, namespace_maps(resource, context.catalog)) else {
        return Ok(Vec::new());
    };
    let update = context.update(resource)?;
    let Some(name) = resource.identity.namespace.as_deref() else { return Ok(Vec::new()) };
    let identity = Identity::new(Kind::NAMESPACE, None, name);
    let document = context.rendered(&identity);
    let rules = reaching_operator(&context.config.namespaces, resource, document)?;
    let is_left = context.allows(&identity) || is_kept_from_operator(&rules);
    let holder = if is_left { None } else { context.get(&identity)? };
    let Some(holder) = holder else { return Ok(Vec::new()) };
    let charts = Marker::parse(holder.annotation(keys::RENDERED_KEYS)?);
    let applied = document.filter(|document| !context.changes.of(document).has_own_record());
    let copying = Copying {
        object: resource,
        update: update.as_ref(),
        holder,
        maps: &maps,
        marker_home: &KeyKind::Annotation.of(&resource.root()),
        scope: MarkerScope::Namespace,
        removed: &removed_by_rules(context, &identity, resource)?,
    };
    copying.judge(marker, |kind, key, field| {
        let was_applied = holder.last_applied().at(kind.path()).get(key).exists()?;
        let is_exposed = applied.is_some_and(|document| kind.of(&document.root()).has(key))
            || (was_applied && !charts.names(MarkerScope::Own, kind, key));
        if is_exposed {
            risk_from_operator(copying.update, &row.own, key, field)
        } else {
            Ok(CopyRisk::None)
        }
    })
}
