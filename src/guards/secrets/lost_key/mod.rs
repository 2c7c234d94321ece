mod reading;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;

use super::env_source::env_lists;
use super::{kept_value, regenerated_value};
use crate::catalog::{DataKey, ValueSource, bindings, references};
use crate::changeset::{DoWithout, HelmVerb, Known};
use crate::findings::{About, Finding, Id, Severity};
use crate::guards::shared::data_map::values::{Side, VALUES, is_touched};
use crate::guards::shared::data_map::{
    DATA_MAP, Succession, Workload, rendered_workloads, successions,
};
use crate::guards::shared::volumes::is_unbound;
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::Identity;
use crate::masking::could_be_secret;
use reading::{KeyContent, KeyReading, readings};

const ID: Id = Id::Guard(&About {
    name: "lost-key",
    summary: "A workload would lose a key that opens its data",
    explanation: "Such a key is a database's password or an encryption key, which unclobber knows by its \
        name. Without the old value, the data on the workload's PVCs cannot be read. unclobber refuses \
        an apply that empties the key, deletes it, or no longer gives it to the workload. It also \
        refuses a new value that you have not set, as when a chart encodes the old one again. If you \
        set a new value, you get a note: the data still needs the old one, until you change it there too.",
});
const READS: &[Read] = &[DATA_MAP, Read::All(&VALUES), Read::Touched(&[Fields::Found(env_lists)])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), READS);

fn judge(context: &GuardContext) -> Judgement {
    let mut seen = Vec::new();
    let mut hazards = successions(context, |Succession { old, new }| {
        let Some(new) = new else { return Ok(Vec::new()) };
        seen.push(new.identity());
        compare(context, old, new)
    })?;
    // After an uninstall, a Secret that was kept still shows what the data on a kept claim needs.
    for new in rendered_workloads(context).iter().filter(|new| new.has_claims()) {
        if !seen.contains(&new.identity()) && !context.allows(new.identity()) {
            let unknown = |why| vec![Hazard::Unknown(why, Some(new.identity().clone()))];
            hazards.extend(compare(context, new, new).unwrap_or_else(unknown));
        }
    }
    Ok(hazards)
}

fn compare<'a>(
    context: &GuardContext<'a>,
    old: &Workload<'a>,
    new: &Workload<'a>,
) -> Known<Vec<Hazard>> {
    let still_read = bindings(new.object, context.catalog);
    let may_differ = |holder: &Identity, key: Option<&str>| {
        let reads_it = |source: &ValueSource| match source {
            ValueSource::Key(other, own) => other == holder && Some(*own) == key,
            ValueSource::AllKeys(other) => other == holder,
            ValueSource::Literal(_) => false,
        };
        is_touched(context, holder) || !still_read.iter().any(|binding| reads_it(&binding.source))
    };
    let before = readings(context, old, Side::Before, may_differ)?;
    let keys = before.iter().filter_map(|it| Some((it, it.role(context, old)?)));
    let keys = keys.unique_by(|(key, _)| key.name()).collect_vec();
    let fates_among = |is_wanted: &dyn Fn(&Identity) -> bool| {
        let after = readings(context, new, Side::After, |holder, _| is_wanted(holder))?;
        let mut fates = Vec::new();
        for &(key, role) in &keys {
            let fate = fate(context, key, (&after, new))?;
            fates.extend(
                fate.filter(|it| !is_spoken_for(context, key, it, new)).map(|it| (key, role, it)),
            );
        }
        Known::Ok(fates)
    };
    // Most keys stay where they are, and then no Secret outside the apply has to be read.
    let in_the_apply = || fates_among(&|holder| is_touched(context, holder));
    if keys.is_empty()
        || in_the_apply().if_readable("all is read below")?.is_some_and(|it| it.is_empty())
    {
        return Ok(Vec::new());
    }
    let mut fates = fates_among(&|_| true)?;
    let claims = if fates.is_empty() { Vec::new() } else { old.claims(context)? };
    let bound = claims.iter().filter(|pvc| !is_unbound(pvc) && new.uses(pvc.identity()));
    let pvcs = bound.map(|pvc| &pvc.identity().name).join(", ");
    fates.retain(|_| !pvcs.is_empty());
    Ok(fates
        .into_iter()
        .map(|(key, role, fate)| fate.finding(key, role, &pvcs).on(new.object).into())
        .collect())
}

/// Whether the user has allowed the same change under another name, or another guard refuses it.
fn is_spoken_for(context: &GuardContext, key: &KeyReading, fate: &Fate, new: &Workload) -> bool {
    let holder = key.source.as_ref().map_or(new.identity(), |(holder, _)| holder);
    let allows = |id| context.config.allows(id, holder);
    let is_deleted = context.changes.deletion(holder).is_some_and(|it| !it.cause.creates_again());
    let is_still_named =
        references(new.object, context.catalog).iter().any(|it| it.target == *holder);
    allows(ID)
        || (is_deleted && is_still_named)
        || (matches!(fate, Fate::Changed | Fate::SetAnew)
            && (allows(regenerated_value::ID) || allows(kept_value::ID)))
}

enum Fate {
    Emptied,
    NotRead,
    /// The user has not set the new value.
    Changed,
    SetAnew,
    /// It will come from a Secret that does not exist yet.
    Unseen,
}

/// `None` if the workload still gets the value.
fn fate(
    context: &GuardContext,
    key: &KeyReading,
    (after, new): (&[KeyReading], &Workload),
) -> Known<Option<Fate>> {
    let KeyContent::Value(old) = &key.content else { return Ok(None) };
    let readable = |value: &Known<Vec<u8>>| {
        let bytes =
            value.clone().if_known("a snapshot has no secret, so only the places are compared")?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let text_of = |it: &KeyReading| {
        if let KeyContent::Value(value) = &it.content { readable(value) } else { None }
    };
    let old_text = readable(old);
    // A file with several settings may take the place of a variable.
    let has_it = |old: &String| {
        after.iter().filter_map(text_of).any(|new| new == *old || is_a_part(old, &new))
    };
    if old_text.as_ref().is_some_and(|old| !could_be_secret(key.name(), old) || has_it(old)) {
        return Ok(None);
    }
    let same_source = after.iter().find(|it| it.source.is_some() && it.source == key.source);
    let same_place = after.iter().find(|it| it.place == key.place);
    let Some(successor) = same_place.or(same_source) else {
        if after.iter().any(|it| matches!(it.content, KeyContent::ToCome)) {
            return Ok(Some(Fate::Unseen));
        }
        // With no value to compare, it may only have got another name.
        if after.iter().any(|it| it.role(context, new).is_some()) {
            old.clone()?;
        }
        return Ok(Some(Fate::NotRead));
    };
    Ok(match (&successor.content, old_text, text_of(successor)) {
        (KeyContent::ToCome, ..) => Some(Fate::Unseen),
        (KeyContent::Missing, ..) => {
            (!is_required(context, successor, new)).then_some(Fate::NotRead)
        }
        (_, _, Some(new)) if new.is_empty() => Some(Fate::Emptied),
        (_, Some(old), Some(new)) => of_a_new_value(context, &old, &new),
        _ => None,
    })
}

/// Not as the start of a longer word, which would be another value.
fn is_a_part(value: &str, text: &str) -> bool {
    let is_apart =
        |next: Option<char>| next.is_none_or(|it| it.is_whitespace() || "\"'=:@;,".contains(it));
    let mut places =
        text.match_indices(value).map(|(start, _)| (&text[..start], &text[start + value.len()..]));
    places.any(|(before, after)| {
        !before.is_empty() && is_apart(before.chars().last()) && is_apart(after.chars().next())
    })
}

/// `still-in-use` refuses such a reference if it points to nothing.
fn is_required(context: &GuardContext, reading: &KeyReading, workload: &Workload) -> bool {
    references(workload.object, context.catalog).iter().any(|it| {
        let is_it = |(holder, key): &(Identity, String)| {
            it.target == *holder && it.keys().contains(&&**key)
        };
        reading.source.as_ref().is_some_and(is_it) && !it.is_optional()
    })
}

fn of_a_new_value(context: &GuardContext, old: &str, new: &str) -> Option<Fate> {
    if BASE64_STANDARD.encode(old) == new || BASE64_STANDARD.encode(new) == old {
        return Some(Fate::Changed);
    }
    // `regenerated-value` judges these runs, since it cannot keep a value there.
    if context.is_rendered_once || context.changes.verb() == Some(HelmVerb::Rollback) {
        return None;
    }
    let was_a_setting = context.changes.state.is_among_the_values(old.as_bytes());
    let is_unasked = was_a_setting && context.chart.and_then(|chart| chart.has(new)) == Some(false);
    Some(if is_unasked { Fate::Changed } else { Fate::SetAnew })
}

impl Fate {
    fn finding(self, key: &KeyReading, role: DataKey, pvcs: &str) -> Finding {
        let keep = "give the chart the current value, in the value that fills this key";
        let (severity, change, advice) = match self {
            Self::Emptied => (Severity::Error, "would become empty", keep),
            Self::NotRead => (
                Severity::Error,
                "would no longer reach it",
                "give the key to the workload again; the chart may have renamed the value that fills it",
            ),
            Self::Changed => {
                (Severity::Error, "would change, although you have set no new value", keep)
            }
            Self::SetAnew => (
                Severity::Note,
                "gets a new value",
                "change it in the application too, and keep the old value until you have",
            ),
            Self::Unseen => (
                Severity::Note,
                "will come from a Secret that does not exist yet",
                "make sure that it gets the current value",
            ),
        };
        let message = format!(
            "`{}` {change}; it is {role}, and the data in {pvcs} needs the current one",
            key.name()
        );
        Finding::new(ID, severity, message).advise(advice)
    }
}
