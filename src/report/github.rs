//! Workflow commands, which GitHub shows as annotations at a file.

use itertools::Itertools;

use super::detail::Detail;
use super::findings;
use super::palette::printable;
use crate::findings::{Finding, Position, Severity};

/// GitHub shows this many errors, warnings and notices for one step, and drops the rest in silence.
const MAX_OF_A_LEVEL: usize = 10;
const MAX_BYTES_OF_A_MESSAGE: usize = 4000;

pub struct Annotation<'a> {
    pub level: Severity,
    pub position: &'a Position,
    pub title: String,
    pub message: String,
}

pub fn findings(found: &[Finding], detail: Detail) -> String {
    commands(annotations(found, detail))
}

pub fn annotations(found: &[Finding], detail: Detail) -> Vec<Annotation<'_>> {
    let groups = findings::grouped(found, detail).into_iter();
    let annotations = groups.map(|group| {
        let lines = [findings::headline(&group)].into_iter().chain(findings::details(&group));
        let message = lines.map(|line| printable(&line).into_owned()).join(
            "
",
        );
        Annotation {
            level: group[0].severity,
            position: &group[0].position,
            title: group[0].id.name().into(),
            message,
        }
    });
    annotations.collect()
}

/// As many as GitHub shows, and a count of the others.
pub fn commands(annotations: Vec<Annotation>) -> String {
    let mut text = String::new();
    for (severity, level) in
        [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Note, "notice")]
    {
        let of_this_level =
            annotations.iter().filter(|annotation| annotation.level == severity).collect_vec();
        for Annotation { position, title, message, .. } in of_this_level.iter().take(MAX_OF_A_LEVEL)
        {
            let (kept, cut) = message.split_at(message.floor_char_boundary(MAX_BYTES_OF_A_MESSAGE));
            let note = if cut.is_empty() {
                ""
            } else {
                "
The rest is left out for length."
            };
            text += &command(level, position, title, &format!("{kept}{note}"));
        }
        if let left @ 1.. = of_this_level.len().saturating_sub(MAX_OF_A_LEVEL) {
            text += &format!("Left out, since GitHub shows only {MAX_OF_A_LEVEL}: {left} of {} {level}s. `-o text` has them all.
", of_this_level.len());
        }
    }
    text
}

/// A line of the render is no line of its template, so a template gets none.
fn command(level: &str, position: &Position, title: &str, message: &str) -> String {
    let escaped = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |(key, text): (&str, &str)| {
        format!("{key}={}", escaped(&printable(text)).replace(':', "%3A").replace(',', "%2C"))
    };
    let file = position.template.as_deref().or(position.file.as_deref());
    let line = position
        .line
        .filter(|_| position.template.is_none() && file.is_some())
        .map(|it| it.to_string());
    let properties = [("file", file), ("line", line.as_deref()), ("title", Some(title))];
    let properties = properties.into_iter().filter_map(|(key, text)| Some((key, text?)));
    format!("::{level} {}::{}\n", properties.map(property).join(","), escaped(message))
}
