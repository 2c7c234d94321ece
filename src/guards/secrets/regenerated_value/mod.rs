pub mod blind;
mod checksums;
mod moves;
pub mod old_data;
mod trigger;
pub mod unused_setting;

use std::collections::HashSet;
use std::time::SystemTime;

use itertools::Itertools;

use super::kept_value;
use crate::catalog::{Slot, ValueSource, bindings, data_keys, data_text, runs_once};
use crate::changeset::{DoWithout, Known, Role};
use crate::config::covering;
use crate::findings::{About, Advice, Command, Finding, Id, Severity};
use crate::generated::{
    self, Access, Counterpart, Doubt, Generated, Keeping, Mismatch, Password, Renders, Standing,
    Twins, Usage,
};
use crate::guards::{Guard, GuardContext, Hazard, Judge, Judgement, Offline, Read, Stage};
use crate::manifest::{Kind, Object, patch};
use crate::masking::mask::looks_secret;
use crate::support::suggest::first_few;
use crate::support::wording::way_to_keep_live_values;
use checksums::by_object;
use moves::Moves;

pub const ID: Id = Id::Guard(&About {
    name: "regenerated-value",
    summary: "A generated password, key or certificate would replace the current one",
    explanation: "A new password locks an application out of its own database. The filter \
        compares two renders of the chart, and keeps the current value in every field that holds \
        it or a hash of it. If the filter cannot tell which current value to keep, it refuses: set \
        that value in the chart's values. It also refuses a new password over old data, in a \
        reinstall or after the Secret was deleted. A snapshot has no Secret data, so this needs a \
        cluster or a live file. To rotate a value, allow this finding for its Secret.",
});
const READS: &[Read] = &[
    Read::Touched(&[]),
    Read::Get(Kind::SECRET, &[]),
    Read::Get(Kind::CONFIG_MAP, &[]),
    Read::SecondRender(trigger::objects_that_may_change),
];
pub const GUARD: Guard = Guard {
    without_live_state: Some(without_live_state),
    ..Guard::new(ID, Stage::Fix, Judge::Whole(judge), READS)
};

const MAX_LISTED: usize = 8;

fn judge(context: &GuardContext) -> Judgement {
    let Some(twins) = twins(context).map_err(anyhow::Error::from)? else { return Ok(Vec::new()) };
    let renders = Renders::compare(&twins, context.catalog).map_err(anyhow::Error::from)?;
    let credentials = renders.with_credentials();
    if credentials.is_empty() {
        return Ok(Vec::new());
    }
    let mut standings = Vec::new();
    let mut unreadable = Vec::new();
    let live_texts = live_texts(context, &renders.fields)?;
    for (fields, live_texts) in by_object(&renders.fields).zip(live_texts) {
        let object = fields[0].object;
        let (access, is_rotated) = (access(context, object), is_rotated(context, object)?);
        let is_object_unchanged = checksums::has_same_fixed_data(context, fields);
        for (generated, live) in fields.iter().zip(live_texts) {
            let is_needed =
                credentials.contains(&standings.len()) && !is_rotated && access != Access::IdleHook;
            let live = live.if_known("a value that is needed is refused here");
            if live.is_none() && is_needed {
                unreadable.push(unkept(generated, Severity::Error).into());
            }
            let live = live.unwrap_or(Counterpart::New);
            standings.push(Standing { live, access, is_rotated, is_object_unchanged });
        }
    }
    // Keeping only the other values would mix old and new ones.
    if !unreadable.is_empty() {
        return Ok(unreadable);
    }
    let passwords = fixed_passwords(context, &renders.fields);
    let mut keeping = Keeping::new(&renders, &standings, passwords, SystemTime::now());
    checksums::keep(context, &renders.fields, &standings, &mut keeping.texts);
    Ok(hazards(&renders.fields, &standings, keeping))
}

/// `None` if there is no second render.
fn twins<'a>(context: &GuardContext<'a>) -> Result<Option<Vec<Twins<'a>>>, Mismatch> {
    let Some(second) = context.second_render else { return Ok(None) };
    let (hidden, shown): (Vec<_>, Vec<_>) =
        context.objects.iter().partition(|object| context.hidden_hooks.contains(&object.id));
    let mut twins = generated::twins(&shown, &second.iter().collect_vec())?;
    if let Some(third) = context.third_render {
        // These hooks come from the second render, so the third takes the place of the first.
        let hooks = generated::twins(&hidden, &third.iter().collect_vec())?.into_iter();
        twins.extend(hooks.map(|hook| Twins { first: hook.second, second: hook.first, ..hook }));
    }
    Ok(Some(twins))
}

fn access(context: &GuardContext, object: &Object) -> Access {
    if context.changes.of(object).role == Role::Idle {
        Access::IdleHook
    } else if context.hidden_hooks.contains(&object.id) {
        Access::HiddenHook
    } else {
        Access::Writable
    }
}

fn is_rotated(context: &GuardContext, object: &Object) -> anyhow::Result<bool> {
    // `--allow kept-value` rotates what a `keep` rule pins, so it must rotate it here too.
    let is_unpinned = context.config.allows(kept_value::ID, &object.identity)
        && !covering(&context.config.keep, object)?.is_empty();
    Ok(is_unpinned || context.allows(&object.identity))
}

/// For each object, the live text of each of its fields: at the same place, or where it was before.
fn live_texts(context: &GuardContext, fields: &[Generated]) -> Known<Vec<Vec<Known<Counterpart>>>> {
    let moves = Moves::new(context);
    let earlier = fields.iter().map(|generated| moves.earlier_values(generated)).collect_vec();
    let moved: HashSet<_> = earlier.iter().flatten().flatten().collect();
    let mut earlier = earlier.iter();
    let mut all = Vec::new();
    for fields in by_object(fields) {
        let mut texts = in_place(context, fields, |bytes| moved.contains(&bytes.to_vec()));
        for ((generated, text), earlier) in fields.iter().zip(&mut texts).zip(earlier.by_ref()) {
            let in_place = text.clone().if_known("it stays unknown in the result");
            if !matches!(in_place, Some(Counterpart::New | Counterpart::Unsure(Doubt::Renamed))) {
                if let Some(Counterpart::Found(mut found)) = in_place {
                    let added = moves.add_variables_of_an_env_file(generated, &mut found);
                    *text = added.map(|()| Counterpart::Found(found));
                }
                continue;
            }
            match earlier.as_deref() {
                Err(unknown) if unknown.is_pending() => return Err(unknown.clone()),
                Err(unknown) => *text = Err(unknown.clone()),
                Ok([]) => {}
                Ok([only]) => {
                    *text = Ok(generated
                        .read(only)
                        .map_or(Counterpart::Unsure(Doubt::Format), Counterpart::Found))
                }
                Ok(_) => *text = Ok(Counterpart::Unsure(Doubt::CopiesDiffer)),
            }
        }
        all.push(texts);
    }
    Ok(all)
}

fn in_place(
    context: &GuardContext,
    fields: &[Generated],
    has_moved: impl Fn(&[u8]) -> bool,
) -> Vec<Known<Counterpart>> {
    let object = fields[0].object;
    // What the last run of a hook Job was given is no state.
    let is_one_run = object.is_hook() && runs_once(object.identity.kind());
    let live = if is_one_run { Ok(None) } else { context.changes.of(object).live() };
    match live.and_then(|live| live.map(|live| live.whole()).transpose()) {
        Ok(Some(live)) => {
            generated::live_texts(fields, live.value(), has_moved).into_iter().map(Ok).collect()
        }
        Ok(None) => vec![Ok(Counterpart::New); fields.len()],
        Err(unknown) => vec![Err(unknown); fields.len()],
    }
}

/// The values that are not generated, and that the chart may have hashed.
fn fixed_passwords(context: &GuardContext, fields: &[Generated]) -> Vec<Password> {
    let mut named = Vec::new();
    for object in context.objects.iter() {
        let keys = data_keys(object).filter(|key| object.is(Kind::SECRET) || looks_secret(key));
        named.extend(keys.filter_map(|key| Some((object.id, key.into(), data_text(object, key)?))));
        for binding in bindings(object, context.catalog) {
            if let (Slot::Variable(name), ValueSource::Literal(value)) =
                (binding.place, binding.source)
                && looks_secret(&name)
            {
                named.extend(value.text().map(|value| (object.id, name, value)));
            }
        }
    }
    let generated: HashSet<_> = fields.iter().map(Generated::text).collect();
    named.retain(|(.., value)| !generated.contains(value.as_str()));
    named
        .into_iter()
        .map(|(holder, label, rendered)| Password { holder, label, rendered, kept: None })
        .collect()
}

fn hazards(fields: &[Generated], standings: &[Standing], keeping: Keeping) -> Vec<Hazard> {
    let Keeping { texts, renewals, refusals, sources, secrets } = keeping;
    let mut hazards = vec![Hazard::Secrets(secrets)];
    let refusals = refusals.into_iter().map(|(index, doubt)| (&fields[index], doubt)).collect_vec();
    let by_object = refusals.iter().sorted_by_key(|(generated, _)| generated.object.id);
    for (_, group) in &by_object.chunk_by(|(generated, doubt)| (generated.object.id, *doubt)) {
        let group = group.collect_vec();
        hazards.push(
            refusal(&group.iter().map(|(generated, _)| *generated).collect_vec(), group[0].1)
                .into(),
        );
    }
    for (index, renewal) in renewals {
        let message = format!(
            "its certificates are replaced, together with their CA and keys, because {renewal}"
        );
        hazards
            .push(Finding::note(ID, message).at(fields[index].object, &fields[index].field).into());
    }
    let holds_a_source: HashSet<_> = sources.iter().map(|index| fields[*index].object.id).collect();
    let changed =
        fields.iter().zip(standings).zip(&texts).filter(|((generated, standing), text)| {
            standing.access == Access::Writable && generated.text() != *text
        });
    let changed = changed.map(|((generated, _), text)| (generated, text)).collect_vec();
    for changed in changed.chunk_by(|one, other| one.0.object.id == other.0.object.id) {
        let Generated { object, field, .. } = changed[0].0;
        let fix = changed
            .iter()
            .map(|(generated, text)| patch::replace(&generated.field, generated.written(text)));
        if object.is(Kind::SECRET) || holds_a_source.contains(&object.id) {
            let credentials = changed
                .iter()
                .map(|(generated, _)| *generated)
                .filter(|generated| generated.usage != Usage::Checksum);
            let message =
                format!("the chart generates a new {} on every render", labels(credentials));
            hazards.push(Hazard::fixable(
                Finding::error(ID, message).at(object, field),
                "keeps the current value",
                fix,
            ));
        } else {
            let why = "matches a generated value that unclobber has kept";
            hazards.extend(fix.map(|operation| Hazard::Upkeep {
                object: object.id,
                operation,
                why,
            }));
        }
    }
    hazards
}

fn labels<'f, 'a: 'f>(fields: impl Iterator<Item = &'f Generated<'a>>) -> String {
    first_few(
        &fields.map(|generated| format!("`{}`", generated.label)).unique().collect_vec(),
        MAX_LISTED,
    )
}

fn refusal(fields: &[&Generated], doubt: Doubt) -> Finding {
    let Generated { object, field, .. } = fields[0];
    let (identity, labels) = (&object.identity, labels(fields.iter().copied()));
    let message = format!(
        "the chart generates a new {labels} on every render, and the current value cannot be kept: {doubt}"
    );

    Finding::error(ID, message)
        .at(object, field)
        .advise(Advice::to_run("read the current value", [Command::on(identity, "get", ["--output=yaml"])]))
        .advise(format!("then set it in the chart value that fills {labels}, so that the chart no longer generates it"))
}

/// With no live state it is unknown whether there is anything to replace.
fn without_live_state(offline: &Offline) -> anyhow::Result<Vec<Finding>> {
    let Some(second) = offline.second_render else { return Ok(Vec::new()) };
    let mut fields = generated::fields(offline.objects, second, offline.catalog)?;
    fields.retain(|generated| !offline.config.allows(ID, &generated.object.identity));
    Ok(fields.iter().map(|generated| unkept(generated, Severity::Warning)).collect())
}

fn unkept(generated: &Generated, severity: Severity) -> Finding {
    let message = format!(
        "the chart generates a new `{}` on every render, and the current value cannot be read",
        generated.label
    );
    Finding::new(ID, severity, message)
        .at(generated.object, &generated.field)
        .advise(format!("{}, so that the current value is kept", way_to_keep_live_values()))
        .advise("or set it in the chart's values, or name an existing Secret there")
}
