//! The lines of one object's diff. The first is its heading.

use itertools::Itertools;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::crd;
use crate::changeset::{FieldDiff, ObjectDiff};
use crate::report::detail::Detail;
use crate::report::palette::{Line, Tone};
use crate::report::words::{count, some_of};
use crate::yaml;

const CONTEXT: usize = 2;
/// A value with more lines is counted, and not shown.
const MAX_LINES_OF_A_VALUE: usize = 24;
/// The old and the new value stand on one line, if together they are no longer.
const MAX_WIDTH_OF_VALUES: usize = 120;
/// A longer line is a whole dashboard, or a script.
const MAX_WIDTH: usize = 400;

/// What is counted in place of being shown.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Fold {
    Nothing,
    LongValues,
    /// Each value that does not fit on its field's line.
    AllValues,
    Fields,
}

/// With those of its fields that are at the positions `shown`.
pub fn of_object(object: &ObjectDiff, shown: &[usize], fold: Fold) -> Vec<Line> {
    let verb = if object.is_certain() { object.action.to_string() } else { "unknown".into() };
    let (tone, effect) = match object.restarts_pods() {
        _ if object.deletes_data => (Tone::Danger, " (deletes data)"),
        Some(true) => (Tone::Heading, " (restarts pods)"),
        Some(false) => (Tone::Heading, ""),
        None => (Tone::Heading, " (may restart pods)"),
    };
    let remark = |text: String| (Tone::Reason, format!("  # {text}"));
    let detail = Detail::expanded_if(fold == Fold::Nothing);
    let mut lines = vec![(tone, format!("{verb} {}{effect}", object.identity))];
    lines.extend(object.cause.clone().map(remark));
    if !object.stale_readers.is_empty() {
        lines.push(remark(format!(
            "nothing restarts the pods that read it: {}",
            some_of(&object.stale_readers, detail)
        )));
    }
    let (mut schemas, mut unknown, mut fields) = (Vec::new(), Vec::new(), Vec::new());
    for &index in shown {
        let field = &object.fields[index];
        match field.before {
            None => unknown.push(if field.path.is_root() { "all of it" } else { &field.label }),
            Some(_) if fold > Fold::Nothing && crd::is_schema(object, field) => schemas.push(field),
            Some(_) => fields.push((field, object.rolling.binary_search(&index).is_ok())),
        }
    }
    match fields[..] {
        [(whole, _)] if whole.path.is_root() => {
            let values = value_lines(whole);
            if is_folded(&values, fold) {
                lines[0].1 += &format!(" ({})", count(values.len(), "line"));
            } else {
                lines.extend(values);
            }
        }
        _ => lines.extend(of_fields(fields, fold)),
    }
    lines.extend(crd::summary(&schemas));
    if !unknown.is_empty() {
        lines.push(remark(format!(
            "unknown, because live state does not show it: {}",
            some_of(unknown, detail)
        )));
    }
    lines
}

/// Each field comes with whether it restarts pods.
pub fn of_fields(fields: Vec<(&FieldDiff, bool)>, fold: Fold) -> Vec<Line> {
    if fold == Fold::Fields && fields.len() > 1 {
        return vec![(
            Tone::Reason,
            format!("  # {} fields change; --expand shows them", fields.len()),
        )];
    }
    // The heading says that pods restart, and one field is enough to show why.
    let first = fields.iter().position(|(_, rolls)| *rolls);
    let lines = |(index, (field, _))| of_field(field, Some(index) == first, fold);
    fields.into_iter().enumerate().flat_map(lines).collect()
}

fn of_field(field: &FieldDiff, rolls: bool, fold: Fold) -> Vec<Line> {
    let (label, mut remarks) = (&field.label, Vec::new());
    remarks.extend(field.is_reordered.then(|| "the items change their order".to_owned()));
    remarks.extend(rolls.then(|| "restarts the pods".to_owned()));
    remarks.extend(field.editor.iter().map(|editor| format!("reverts what {editor} has written")));
    let with_remarks = |line: String, remarks: &[String]| {
        if remarks.is_empty() { line } else { format!("{line}  # {}", remarks.join("; ")) }
    };
    if let Some((tone, line)) = on_one_line(field) {
        return vec![(tone, with_remarks(line, &remarks))];
    }
    let mut values = value_lines(field);
    if is_folded(&values, fold) {
        let with_tone = |wanted| values.iter().filter(|(tone, _)| *tone == wanted).count();
        remarks.push(format!(
            "{} added, {} removed",
            count(with_tone(Tone::Added), "line"),
            with_tone(Tone::Removed)
        ));
        values.clear();
    }
    values.insert(0, (Tone::Changed, with_remarks(format!("~ {label}:"), &remarks)));
    values
}

fn is_folded(values: &[Line], fold: Fold) -> bool {
    let is_long = values.len() > MAX_LINES_OF_A_VALUE
        || values.iter().any(|(_, line)| line.len() > MAX_WIDTH);
    fold >= Fold::AllValues || (fold == Fold::LongValues && is_long)
}

fn on_one_line(field: &FieldDiff) -> Option<Line> {
    let short = |value: &Value| match value {
        Value::Null => Some(String::new()),
        Value::String(text) if text.trim_end().contains('\n') => None,
        _ => Some(yaml::inline(value).trim_end().to_owned()),
    };
    let (label, before, after) =
        (&field.label, short(field.before.as_ref()?)?, short(&field.after)?);
    match (&*before, &*after) {
        _ if before.len() + after.len() > MAX_WIDTH_OF_VALUES => None,
        ("", _) => Some((Tone::Added, format!("+ {label}: {after}"))),
        (_, "") => Some((Tone::Removed, format!("- {label}: {before}"))),
        _ => Some((Tone::Changed, format!("~ {label}: {before} → {after}"))),
    }
}

fn value_lines(field: &FieldDiff) -> Vec<Line> {
    let [before, after] =
        [field.before.as_ref().unwrap_or(&Value::Null), &field.after].map(|value| match value {
            Value::Null => String::new(),
            Value::String(text) if text.trim_end().contains('\n') => text.clone(),
            Value::Object(_) | Value::Array(_) => yaml::block(value),
            _ => yaml::inline(value),
        });
    // Otherwise the same line would seem to be removed and added.
    let ends_differ = before.ends_with('\n') != after.ends_with('\n')
        && before.lines().last() == after.lines().last();
    let diff = TextDiff::from_lines(&before, &after);
    let line = |change: similar::Change<&str>| {
        let (tone, sign) = match change.tag() {
            ChangeTag::Equal => (Tone::Context, ' '),
            ChangeTag::Insert => (Tone::Added, '+'),
            ChangeTag::Delete => (Tone::Removed, '-'),
        };
        let remark =
            if ends_differ && change.missing_newline() { "  # no newline at the end" } else { "" };
        (tone, format!("{sign}   {}{remark}", change.value().trim_end_matches('\n')))
    };
    let hunks = diff.grouped_ops(CONTEXT).into_iter();
    let hunks = hunks.map(|hunk| {
        hunk.iter().flat_map(|operation| diff.iter_changes(operation)).map(line).collect_vec()
    });
    let lines = Itertools::intersperse(hunks, vec![(Tone::Reason, "    …".into())]).concat();
    if lines.is_empty() { vec![(Tone::Reason, "  # only in masked values".into())] } else { lines }
}
