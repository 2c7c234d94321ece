//! The lines of one object's diff. The first is its heading.

use itertools::Itertools;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::changeset::{Action, FieldDiff, ObjectDiff};
use crate::report::text::Tone;
use crate::yaml;

const CONTEXT: usize = 2;
/// A new CRD can run to thousands.
const MAX_LINES_OF_NEW: usize = 80;

pub fn of(object: &ObjectDiff) -> Vec<(Tone, String)> {
    let verb = if object.is_certain() { object.action.to_string() } else { "unknown".into() };
    let (tone, effect) = match object.restarts_pods() {
        _ if object.deletes_data => (Tone::Danger, " (deletes data)"),
        Some(true) => (Tone::Heading, " (restarts pods)"),
        Some(false) => (Tone::Heading, ""),
        None => (Tone::Heading, " (may restart pods)"),
    };
    let mut lines = vec![(tone, format!("{verb} {}{effect}", object.identity))];
    lines.extend(object.cause.iter().map(|cause| (Tone::Reason, format!("  # {cause}"))));
    if !object.stale_readers.is_empty() {
        let readers = object.stale_readers.iter().join(", ");
        lines
            .push((Tone::Reason, format!("  # nothing restarts the pods that read it: {readers}")));
    }
    for (index, field) in object.fields.iter().enumerate() {
        let Some(before) = &field.before else { continue };
        if !field.path.is_root() {
            lines.push((
                Tone::Context,
                format!("  {}:{}", field.label, remarks(field, object.rolling.contains(&index))),
            ));
        }
        let mut values = value_lines(before, &field.after);
        if object.action != Action::Update && values.len() > MAX_LINES_OF_NEW {
            let more = values.drain(MAX_LINES_OF_NEW..).count();
            values.push((Tone::Reason, format!("  # and {more} more lines")));
        }
        lines.extend(values);
    }
    let unknown = object.fields.iter().filter(|field| field.before.is_none());
    let unknown =
        unknown.map(|it| if it.path.is_root() { "all of it" } else { &it.label }).join(", ");
    lines.extend(
        (!unknown.is_empty()).then(|| {
            (Tone::Reason, format!("  # unknown, since live state withholds it: {unknown}"))
        }),
    );
    lines
}

fn remarks(field: &FieldDiff, rolls: bool) -> String {
    let editor = field.editor.as_ref().map(|editor| format!("reverts what {editor} has written"));
    let facts =
        [(field.is_reordered, "the items change their order"), (rolls, "restarts the pods")];
    let facts = facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.into());
    let remarks = facts.chain(editor).join("; ");
    if remarks.is_empty() { remarks } else { format!("  # {remarks}") }
}

fn value_lines(before: &Value, after: &Value) -> Vec<(Tone, String)> {
    let [before, after] = [before, after].map(|value| match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_end().contains('\n') => text.clone(),
        Value::Object(_) | Value::Array(_) => yaml::block(value),
        _ => yaml::inline(value),
    });
    let diff = TextDiff::from_lines(&before, &after);
    let line = |change: similar::Change<&str>| {
        let (tone, sign) = match change.tag() {
            ChangeTag::Equal => (Tone::Context, ' '),
            ChangeTag::Insert => (Tone::Added, '+'),
            ChangeTag::Delete => (Tone::Removed, '-'),
        };
        (tone, format!("{sign}   {}", change.value().trim_end_matches('\n')))
    };
    let hunks = diff.grouped_ops(CONTEXT).into_iter();
    let hunks =
        hunks.map(|hunk| hunk.iter().flat_map(|it| diff.iter_changes(it)).map(line).collect_vec());
    let lines = Itertools::intersperse(hunks, vec![(Tone::Reason, "    …".into())]).concat();
    if lines.is_empty() { vec![(Tone::Reason, "  # only in masked values".into())] } else { lines }
}
