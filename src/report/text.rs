//! Findings and plans as lines of text.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::plan::{ObjectPlan, Plan};
use super::plan_lines;
use crate::manifest::{Finding, Objects, Record, Severity};

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Danger,
    Heading,
    Reason,
    Context,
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
pub fn check(found: &[Finding], palette: Palette) -> String {
    if found.is_empty() {
        String::new()
    } else {
        format!("{}\n{}\n", findings(found, palette), verdict(found))
    }
}

pub fn plan(plan: &Plan, palette: Palette) -> String {
    let found = Some(findings(plan.findings, palette)).filter(|text| !text.is_empty());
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
    let count = |severity| {
        let number = findings.iter().filter(|finding| finding.severity == severity).count();
        format!("{number} {severity}{}", if number == 1 { "" } else { "s" })
    };
    format!("{}, {}.", count(Severity::Error), count(Severity::Warning))
}

pub fn change(Record { id, origin, reason, object, .. }: &Record, objects: &Objects) -> String {
    let line =
        format!("change[{id}]: {}: {reason} ({})", objects[*object].identity, origin.in_full());
    Palette::Plain.line(Style::new(), &line)
}

pub fn findings(findings: &[Finding], palette: Palette) -> String {
    findings.iter().map(|found| finding(found, palette)).collect()
}

fn finding(
    Finding { id, severity, object, path, position, rule, message, advice, .. }: &Finding,
    palette: Palette,
) -> String {
    let colour = match severity {
        Severity::Note => AnsiColor::Blue,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Error => AnsiColor::Red,
    };
    let line = position.line.filter(|_| object.is_some()).map(|line| {
        let file = position.file.as_deref().unwrap_or("the input");
        let template = position.template.as_ref().map(|name| format!(" (from {name})"));
        format!("  in {file}, line {line}{}", template.unwrap_or_default())
    });
    let object = object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
    let details = ((!path.is_root()).then(|| format!("  at {path}")).into_iter().chain(line))
        .chain(rule.place().map(|place| format!("  by {rule} in {place}")))
        .chain(advice.iter().map(|advice| format!("  help: {advice}")))
        .chain([format!("  see: unclobber explain {id}")]);
    let headline =
        palette.line(colour.on_default(), &format!("{severity}[{id}]: {object}{message}"));
    details.fold(headline, |text, detail| text + &palette.line(Style::new(), &detail))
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
