//! `keep` rules: the live value of a field goes out in place of the rendered one.

use std::collections::HashSet;

use anyhow::{Result, bail};
use itertools::Itertools;
use json_patch::PatchOperation;

use crate::catalog::{SecretValue, ca_bundles, decoded_text};
use crate::changeset::{DoWithout, Known, Live};
use crate::config::{Allow, Config, KeepRule, MatchTracker, Rule, covering};
use crate::findings::{About, Finding, Id, Severity};
use crate::generated::Certificate;
use crate::guards::{
    Fields, Guard, GuardContext, Hazard, Judge, Judgement, Offline, Output, Read, Stage,
};
use crate::manifest::{
    Field, FieldPath, Identity, Kind, Object, ObjectId, Objects, PointerBuf, Trace, patch,
};
use crate::support::wording::{Setting, way_to_keep_live_values};

pub const ID: Id = Id::Guard(&About {
    name: "kept-value",
    summary: "A value that a `keep` rule pins would change",
    explanation: "The filter keeps the live value, so it needs live state. To use the rendered value, for \
        example to rotate a password, allow this finding for the object. The filter warns if the \
        rule hides a change of yours, or keeps a certificate while its CA changes.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::Copied(kept_fields)])];
const SECRET_MAPS: [&str; 2] = ["data", "stringData"];
pub const GUARD: Guard = Guard {
    without_live_state: Some(without_live_state),
    when_taking_a_snapshot: Some(beyond_a_snapshot),
    ..Guard::new(ID, Stage::Fix, Judge::Whole(judge), READS)
};

fn kept_fields<'a>(context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let rules =
        context.config.keep.iter().filter(|rule| rule.scope().may_cover(object.identity.kind()));
    let paths = rules.flat_map(|rule| &rule.paths).flat_map(|path| spellings(path, object));
    let data = object.is(Kind::SECRET).then(|| object.root().get("data"));
    paths.flat_map(|path| path.fields(&object.root())).chain(data).collect()
}

/// A field of the render that differs from the live value that a rule keeps.
struct Pin<'a> {
    object: &'a Object,
    field: Field<'a>,
    /// Puts the live value there.
    fix: Vec<PatchOperation>,
    rule: &'a KeepRule,
}

fn judge(context: &GuardContext) -> Judgement {
    let (mut pins, mut matches) = (Vec::new(), MatchTracker::default());
    for (object, rules) in selected(context.config, context.objects)? {
        for rule in rules {
            pins.extend(pins_of(context, object, rule, &mut matches)?);
        }
        for (key, _) in SECRET_MAPS.into_iter().flat_map(|map| object.root().get(map).entries()) {
            matches.saw(format!("/data/{key}"));
        }
    }
    let place = |pin: &Pin| (pin.object.id, pin.field.pointer.clone());
    let places = pins.iter().map(place).collect();
    let kept = pins.into_iter().unique_by(place).map(|pin| keep(context, pin, &places));
    let unmatched =
        |rule: &KeepRule| matches.unmatched(rule, "field", Some(rule.paths.iter().join("` or `")));
    Ok(kept.chain(context.config.keep.iter().filter_map(unmatched).map(Hazard::from)).collect())
}

/// Tells `matches` if the render or the live object has a field of `rule`.
fn pins_of<'a>(
    context: &GuardContext<'a>,
    object: &'a Object,
    rule: &'a KeepRule,
    matches: &mut MatchTracker,
) -> Known<Vec<Pin<'a>>> {
    let paths = rule.paths.iter().flat_map(|path| spellings(path, object)).collect_vec();
    if paths.iter().flat_map(|path| path.fields(&object.root())).any(|field| field.is_set()) {
        matches.matched(rule);
    }
    let mut pins = Vec::new();
    if context.allows(&object.identity) {
        return Ok(pins);
    }
    let Some(live) = context.changes.of(object).live()? else { return Ok(pins) };
    for path in &paths {
        for live_field in live.root().find(path)? {
            if live_field.is_set()? {
                matches.matched(rule);
            }
            if let Some((field, fix)) = difference(object, live, &live_field.read()?)? {
                pins.push(Pin { object, field, fix, rule });
            }
        }
    }
    Ok(pins)
}

/// It is a warning where the user may have wanted the new value.
fn keep(context: &GuardContext, pin: Pin, pinned: &HashSet<(ObjectId, PointerBuf)>) -> Hazard {
    let Pin { object, field, fix, rule } = pin;
    let (severity, doubt) = match new_relative(context, &field, pinned) {
        Some(other) => (
            Severity::Warning,
            format!(", though {other} gets a new certificate that belongs with it"),
        ),
        // What is generated has been kept by now.
        None if context.second_render.is_some() => {
            (Severity::Warning, ", though the chart did not generate the new one".into())
        }
        None => (Severity::Note, String::new()),
    };
    let harm = Finding::error(ID, "the render would change a value that `keep` pins")
        .at(object, &field)
        .by(rule.origin);
    Hazard::Fixable { harm, fix, how: format!("keeps the live value{doubt}"), severity }
}

/// An object with the CA of the certificate in `field`, or one that it issued, that is not pinned.
fn new_relative<'a>(
    context: &GuardContext<'a>,
    field: &Field,
    pinned: &HashSet<(ObjectId, PointerBuf)>,
) -> Option<&'a Identity> {
    let certificate = |field: &Field| {
        let text = field.str()?;
        Certificate::parse(decoded_text(text).as_deref().unwrap_or(text))
    };
    let own = certificate(field)?;
    let has_one = |object: &&Object| {
        let data = SECRET_MAPS.into_iter().flat_map(|map| object.root().get(map).children());
        let is_new = |field: &Field| {
            let is_the_same = context.changes.of(object).live().and_then(|live| {
                let Some(live) = live else { return Ok(false) };
                live.root().trace(object.value(), &field.pointer).equals(field.value)
            });
            is_the_same.if_known("the certificate then counts as new") != Some(true)
        };
        let mut others = data
            .chain(ca_bundles(object))
            .filter(|field| !pinned.contains(&(object.id, field.pointer.clone())));
        others.any(|field| {
            certificate(&field).is_some_and(|other| other.is_related_to(&own)) && is_new(&field)
        })
    };
    context.objects.iter().find(has_one).map(|object| &object.identity)
}

/// A snapshot holds no Secret data, so it cannot serve a rule that pins any.
fn beyond_a_snapshot(Offline { config, objects, .. }: &Offline) -> Result<Vec<Finding>> {
    let is_data = |path: &FieldPath| {
        path.to_string()
            .split('/')
            .nth(1)
            .is_some_and(|key| SECRET_MAPS.contains(&key) || key == "*")
    };
    let warning = |(object, rules): (&Object, Vec<&KeepRule>)| {
        let rule =
            rules.iter().find(|rule| object.is(Kind::SECRET) && rule.paths.iter().any(is_data))?;
        let message =
            format!("this snapshot has no Secret data, so it cannot be used for {}", rule.origin);
        let advice = format!(
            "{}, or {}",
            way_to_keep_live_values(),
            Setting::Allow(&Allow::value_for(ID, &object.identity)).pass()
        );
        (!config.allows(ID, &object.identity))
            .then(|| Finding::warning(ID, message).on(object).by(rule.origin).advise(advice))
    };
    Ok(selected(config, objects)?.into_iter().filter_map(warning).collect())
}

/// Without live state each pinned value would be overwritten. A preview is only warned.
fn without_live_state(Offline { config, objects, output, .. }: &Offline) -> Result<Vec<Finding>> {
    if *output == Output::None {
        return Ok(Vec::new());
    }
    let Some(first) = config.keep.first() else {
        return Ok(Vec::new());
    };
    let pinned = selected(config, objects)?
        .into_iter()
        .find(|(object, _)| !config.allows(ID, &object.identity));
    let (origin, allow) = match pinned {
        Some((object, rules)) => (rules[0].origin, Allow::value_for(ID, &object.identity)),
        None if config.allows_of(ID).next().is_some() => return Ok(Vec::new()),
        None => (first.origin, ID.to_string()),
    };
    if *output == Output::Applied {
        bail!(
            "{} needs live state; {} or {}, or take the rendered value with {}",
            origin.in_full(),
            Setting::Context.pass(),
            Setting::LiveFile,
            Setting::Allow(&allow)
        );
    }
    Ok(vec![
        Finding::warning(ID, format!("{origin} is not applied, since there is no live state"))
            .by(origin),
    ])
}

fn selected<'a>(
    config: &'a Config,
    objects: &'a Objects,
) -> Result<Vec<(&'a Object, Vec<&'a KeepRule>)>> {
    let with_rules = objects.iter().map(|object| Ok((object, covering(&config.keep, object)?)));
    with_rules.filter_ok(|(_, rules)| !rules.is_empty()).collect()
}

/// A Secret's key may stand under `data` or under `stringData`.
pub fn spellings(path: &FieldPath, object: &Object) -> Vec<FieldPath> {
    let text = path.to_string();
    let (map, key) = text[1..].split_once('/').unwrap_or((&text[1..], "*"));
    if !object.is(Kind::SECRET) || !SECRET_MAPS.contains(&map) {
        return vec![path.clone()];
    }
    SECRET_MAPS.iter().flat_map(|map| format!("/{map}/{key}").parse()).collect()
}

/// The place in `object` that differs from the live `field`, and how to make it the same.
fn difference<'a>(
    object: &'a Object,
    live: &Live,
    field: &Field,
) -> Known<Option<(Field<'a>, Vec<PatchOperation>)>> {
    let (root, key) = (object.root(), field.key());
    if object.is(Kind::SECRET)
        && SECRET_MAPS.iter().any(|map| root.get(map).get(&key).pointer == field.pointer)
    {
        let ours = SecretValue::of(&root, &key);
        let bytes = live.secret_value(&key)?.filter(|bytes| ours.bytes().as_ref() != Some(bytes));
        return Ok(bytes.map(|bytes| (ours.field().clone(), ours.set_bytes(&root, &key, bytes))));
    }
    let Trace { field: wanted, lacks_item, .. } = live.place_in(object, &field.pointer);
    let write = if wanted.is_set() { patch::replace } else { patch::set };
    let operation = write(&wanted, field.value.clone());
    Ok((field.is_set() && !lacks_item && wanted.value != field.value)
        .then(|| (wanted, vec![operation])))
}
