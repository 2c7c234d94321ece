//! Findings as lines of text.

use std::borrow::Cow;

use crate::manifest::Objects;
use crate::outcome::{Finding, Record, Severity};

/// Nothing at all if there is nothing to say.
pub fn check(findings: &[Finding]) -> String {
    let lines: String = findings.iter().map(finding).collect();
    if lines.is_empty() { lines } else { format!("{lines}\n{}\n", verdict(findings)) }
}

pub fn verdict(findings: &[Finding]) -> String {
    let with = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    format!(
        "{}, {}.",
        count(with(Severity::Error), "error"),
        count(with(Severity::Warning), "warning")
    )
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn change(Record { id, origin, reason, object, .. }: &Record, objects: &Objects) -> String {
    format!(
        "{}\n",
        printable(&format!("change[{id}]: {}: {reason} ({origin})", objects[*object].identity))
    )
}

pub fn finding(finding: &Finding) -> String {
    let Finding { id, severity, object, path, message, advice } = finding;
    let object = object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
    let mut lines = vec![format!("{severity}[{id}]: {object}{message}")];
    lines.extend((!path.is_root()).then(|| format!("  at {path}")));
    lines.extend(advice.iter().map(|advice| format!("  help: {advice}")));
    lines.iter().flat_map(|line| [printable(line), "\n".into()]).collect()
}

/// One line, with escapes for the characters that would steer a terminal.
pub fn printable(line: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !line.contains(steers) {
        return line.into();
    }
    line.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
