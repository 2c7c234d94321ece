//! `kept-value`: the `keep` rule, which pins fields to their live values.

use anyhow::{Result, bail};
use itertools::Itertools;
use json_patch::PatchOperation;

use super::{Allow, Allowed, Hazard, Judgement, Scene};
use crate::config::{Config, KeepRule};
use crate::live::{Halt, Query};
use crate::manifest::{Field, Kind, Object, Objects, PointerPattern, Trace, patch};
use crate::outcome::{Finding, Id, Severity};
use crate::places::SecretValue;
use crate::rules::{Tally, covering};

pub fn judge(scene: &Scene) -> Judgement {
    let selected = selected(scene.config, scene.view.objects)?;
    let is_pinned = |object: &Object| {
        !object.identity.name.is_empty() && !scene.config.allow.on(Id::KeptValue, &object.identity)
    };
    scene.live.require(
        selected
            .iter()
            .filter(|(object, _)| is_pinned(object))
            .map(|(object, _)| Query::of(object)),
    )?;
    let mut hazards = Vec::new();
    let mut tally = Tally::default();
    for (object, rules) in selected {
        let live = if is_pinned(object) { scene.live.get(Query::of(object))? } else { None };
        let mut pins = Vec::new();
        for (rule, pattern) in
            rules.iter().flat_map(|&rule| rule.paths.iter().map(move |pattern| (rule, pattern)))
        {
            let in_cluster = live.map(|live| find(pattern, live)).unwrap_or_default();
            if !in_cluster.is_empty() || !find(pattern, object).is_empty() {
                tally.matched(rule);
            }
            for (live, field) in live.into_iter().cartesian_product(in_cluster) {
                pins.extend(pin(object, live, &Halt::unless_known(live, field)?, pattern));
            }
        }
        for (key, _) in
            ["data", "stringData"].into_iter().flat_map(|map| object.root().get(map).entries())
        {
            tally.saw(format!("/data/{key}"));
        }
        for (wanted, operations) in pins.into_iter().unique_by(|(wanted, _)| wanted.pointer.clone())
        {
            let harm =
                Finding::error(Id::KeptValue, "the render would change a value that `keep` pins")
                    .at(object, &wanted);
            hazards.push(Hazard::mendable(
                harm,
                object,
                operations,
                "keeps the live value",
                Severity::Note,
            ));
        }
    }
    let unmatched =
        |rule: &KeepRule| tally.unmatched(rule, "field", Some(rule.paths.iter().join("` or `")));
    hazards.extend(scene.config.keep.iter().filter_map(unmatched).map(Hazard::from));
    Ok(hazards)
}

/// Without live state each pinned value would be overwritten. A preview is only warned.
pub fn without_live_state(
    config: &Config,
    objects: &Objects,
    is_preview: bool,
) -> Result<Vec<Finding>> {
    let Some(first) = config.keep.first() else { return Ok(Vec::new()) };
    let pinned = selected(config, objects)?
        .into_iter()
        .find(|(object, _)| !config.allow.on(Id::KeptValue, &object.identity));
    let (origin, allow) = match pinned {
        Some((object, rules)) => {
            (rules[0].origin, Allow::value_for(Id::KeptValue, &object.identity))
        }
        None if config.allow.somewhere(Id::KeptValue) => return Ok(Vec::new()),
        None => (first.origin, Id::KeptValue.to_string()),
    };
    if !is_preview {
        bail!(
            "{origin} needs live state; pass --context or --live-file, or take the rendered value with --allow {allow}"
        );
    }
    Ok(vec![Finding::warning(
        Id::KeptValue,
        format!("{origin} is not applied, since there is no live state"),
    )])
}

fn selected<'a>(
    config: &'a Config,
    objects: &'a Objects,
) -> Result<Vec<(&'a Object, Vec<&'a KeepRule>)>> {
    let with_rules = objects.iter().map(|object| Ok((object, covering(&config.keep, object)?)));
    with_rules.filter_ok(|(_, rules)| !rules.is_empty()).collect()
}

fn find<'a>(pattern: &PointerPattern, object: &'a Object) -> Vec<Field<'a>> {
    match pattern.secret_keys().filter(|_| object.is(Kind::SECRET)) {
        Some(patterns) => {
            patterns.iter().flat_map(|pattern| pattern.find(&object.root())).collect()
        }
        None => pattern.find(&object.root()),
    }
}

/// The place in `object` that differs from the live `field`, and how to make it the same.
fn pin<'a>(
    object: &'a Object,
    live: &Object,
    field: &Field,
    pattern: &PointerPattern,
) -> Option<(Field<'a>, Vec<PatchOperation>)> {
    if object.is(Kind::SECRET) && pattern.secret_keys().is_some() {
        let key = field.pointer.last()?.decoded().into_owned();
        let (ours, bytes) =
            (SecretValue::of(&object.root(), &key), SecretValue::of(&live.root(), &key).bytes()?);
        return (ours.bytes().as_ref() != Some(&bytes))
            .then(|| (ours.field().clone(), ours.set_bytes(&object.root(), &key, bytes)));
    }
    let Trace { field: wanted, lacks_item, .. } =
        Trace::new(live.value(), &field.pointer, object.value());
    let operation = if wanted.is_set() {
        patch::replace(&wanted, field.value.clone())
    } else {
        patch::set(&wanted, field.value.clone())
    };
    (!lacks_item && wanted.value != field.value).then(|| (wanted, vec![operation]))
}
