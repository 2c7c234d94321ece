//! A chart that looks up its password ignores a new one in the values, and says nothing.

use super::ID;
use crate::catalog::{data_keys, data_text};
use crate::findings::Finding;
use crate::guards::{Guard, GuardContext, Judge, Judgement, Stage};
use crate::manifest::Object;

pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), &[]);

fn judge(context: &GuardContext) -> Judgement {
    let state = &context.changes.state;
    if !state.has_release() {
        return Ok(Vec::new());
    }
    let Some(chart) = context.chart else { return Ok(Vec::new()) };
    let is_unused = |value: &str| {
        !state.is_among_the_values(value.as_bytes())
            && !context.objects.iter().any(|it| holds(it, value))
    };
    let note = |name: String| {
        let message = format!(
            "you have set a new `{name}`, but no object gets that value; the chart may keep the current one with `lookup`"
        );
        Finding::note(ID, message).advise("to change such a password, edit its Secret first; see the guide \"Rotate a password\"").into()
    };
    Ok(chart
        .passwords()
        .into_iter()
        .filter(|(_, value)| is_unused(value))
        .map(|(name, _)| note(name))
        .collect())
}

fn holds(object: &Object, value: &str) -> bool {
    data_keys(object).any(|key| data_text(object, key).is_some_and(|text| text.contains(value)))
        || object
            .root()
            .descendants()
            .any(|field| field.str().is_some_and(|text| text.contains(value)))
}
