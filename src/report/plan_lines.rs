//! The lines of one object's plan: its changed lines, under the keys that lead to them.

use serde_json::Value;
use similar::{Algorithm, ChangeTag, TextDiff};

use super::palette::Tone;
use super::plan::ObjectPlan;
use crate::yaml;

pub fn lines(plan: &ObjectPlan) -> Vec<(Tone, String)> {
    let verb = match (&plan.before, &plan.after) {
        (Value::Null, _) => "add",
        (_, Value::Null) => "drop",
        _ => "change",
    };
    let mut lines = vec![(Tone::Heading, format!("{verb} {}", plan.identity))];
    let reasons = plan.changes.iter().map(|(record, _)| format!("# {}", record.explanation()));
    lines.extend(reasons.map(|reason| (Tone::Reason, reason)));

    let [before, after] = [&plan.before, &plan.after]
        .map(|value| if value.is_null() { String::new() } else { yaml::block(value) });
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).diff_lines(&before, &after);
    // The unchanged lines that the current one is nested in, and that are not shown yet.
    let mut parents: Vec<&str> = Vec::new();
    for change in diff.iter_all_changes() {
        let line = change.value().trim_end_matches('\n');
        parents.retain(|parent| is_parent(parent, line));
        let (tone, sign) = match change.tag() {
            ChangeTag::Equal => {
                parents.extend(Some(line).filter(|line| !line.is_empty()));
                continue;
            }
            ChangeTag::Insert => (Tone::Added, '+'),
            ChangeTag::Delete => (Tone::Removed, '-'),
        };
        lines.extend(parents.drain(..).map(|parent| (Tone::Context, format!("  {parent}"))));
        lines.push((tone, format!("{sign} {line}")));
    }
    lines
}

/// A list item's first line and its `name` count too, since they tell which item this is.
fn is_parent(earlier: &str, line: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    line.is_empty()
        || indent(earlier) < indent(line)
        || (indent(earlier) == indent(line)
            && earlier.trim_start().starts_with("name: ")
            && indent(line) > 2)
}
