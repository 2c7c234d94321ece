//! Findings and plans as lines of text.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::plan::{ObjectPlan, Plan};
use super::{Detail, plan_lines};
use crate::manifest::{Finding, Objects, Record, Severity};

const MAX_NAMES: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Danger,
    Heading,
    Reason,
    Context,
    Changed,
    Added,
    Removed,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Palette {
    Plain,
    Colour,
}

impl Palette {
    pub(super) fn lines(self, lines: Vec<(Tone, String)>) -> String {
        let style = |tone| match tone {
            Tone::Danger => AnsiColor::Red.on_default().bold(),
            Tone::Heading => Style::new().bold(),
            Tone::Reason => AnsiColor::Cyan.on_default(),
            Tone::Context => Style::new(),
            Tone::Changed => AnsiColor::Yellow.on_default(),
            Tone::Added => AnsiColor::Green.on_default(),
            Tone::Removed => AnsiColor::Red.on_default(),
        };
        lines.into_iter().map(|(tone, line)| self.line(style(tone), &line)).collect()
    }

    pub(super) fn line(self, style: Style, text: &str) -> String {
        let style = if self == Self::Colour { style } else { Style::new() };
        format!("{style}{}{style:#}\n", printable(text))
    }
}

/// Nothing at all if there is nothing to say.
pub fn check(found: &[Finding], palette: Palette, detail: Detail) -> String {
    if found.is_empty() {
        String::new()
    } else {
        format!("{}\n{}\n", findings(found, palette, detail), verdict(found))
    }
}

pub fn plan(plan: &Plan, palette: Palette, detail: Detail) -> String {
    let found = Some(findings(plan.findings, palette, detail)).filter(|text| !text.is_empty());
    let objects = plan.objects.iter().map(|object| object_plan(object, palette));
    objects.chain(found).chain([palette.line(Style::new().bold(), &summary(plan))]).join("\n")
}

pub fn object_plan(plan: &ObjectPlan, palette: Palette) -> String {
    palette.lines(plan_lines::lines(plan))
}

pub fn summary(plan: &Plan) -> String {
    let added = plan.objects.iter().filter(|object| object.before.is_null()).count();
    let dropped = plan.objects.iter().filter(|object| object.after.is_null()).count();
    let changed = plan.objects.len() - added - dropped;
    let counts = format!("{added} to add, {changed} to change, {dropped} to drop");
    format!("Plan: {counts}, {} unchanged. {}", plan.unchanged, verdict(plan.findings))
}

pub fn verdict(findings: &[Finding]) -> String {
    let with = |severity: Severity| {
        let number = findings.iter().filter(|finding| finding.severity == severity).count();
        count(number, &severity.to_string())
    };
    format!("{}, {}.", with(Severity::Error), with(Severity::Warning))
}

pub fn change(Record { id, origin, reason, object, .. }: &Record, objects: &Objects) -> String {
    let line =
        format!("change[{id}]: {}: {reason} ({})", objects[*object].identity, origin.in_full());
    Palette::Plain.line(Style::new(), &line)
}

pub fn findings(found: &[Finding], palette: Palette, detail: Detail) -> String {
    super::findings::blocks(found, palette, detail).concat()
}

/// The first few of `names`, and how many more there are.
pub fn some_of(names: impl IntoIterator<Item: ToString>, detail: Detail) -> String {
    let names = names.into_iter().map(|name| name.to_string()).collect_vec();
    match names.split_at_checked(MAX_NAMES) {
        Some((first, more)) if detail == Detail::Grouped && more.len() > 1 => {
            format!("{} and {} more", first.join(", "), more.len())
        }
        _ => names.join(", "),
    }
}

/// Such as "1 line" or "3 lines".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// One line, with escapes for the characters that would steer a terminal.
pub fn printable(line: &str) -> Cow<'_, str> {
    if !line.contains(steers_terminal) {
        return line.into();
    }
    line.chars()
        .map(|c| if steers_terminal(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

pub fn steers_terminal(character: char) -> bool {
    (character.is_control() && character != '\t')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
