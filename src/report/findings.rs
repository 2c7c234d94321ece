//! Findings as text. Those with one cause are shown once, with a list of their objects.

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use itertools::Itertools;

use super::detail::{Detail, MIN_GROUP};
use super::palette::Palette;
use super::words::some_of;
use crate::findings::{Finding, Severity};

/// One text for each finding, or for each group of findings.
pub fn blocks(findings: &[Finding], palette: Palette, detail: Detail) -> Vec<String> {
    grouped(findings, detail).iter().map(|group| block(group, palette)).collect()
}

/// The last line of advice may differ within a group, since it is the `--allow` for one object.
pub fn grouped(findings: &[Finding], detail: Detail) -> Vec<Vec<&Finding>> {
    let mut by_cause: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for (position, finding) in findings.iter().enumerate() {
        let stands_alone =
            (detail == Detail::Expanded || finding.object.is_none()).then_some(position);
        let shared_advice = finding.advice.split_last().map(|(_, others)| others);
        let cause = (
            finding.id.name(),
            finding.severity as u8,
            &finding.message,
            shared_advice,
            finding.rule.to_string(),
            stands_alone,
        );
        by_cause.entry(cause).or_default().push(finding);
    }
    let split_if_small = |group: Vec<_>| {
        if group.len() >= MIN_GROUP {
            vec![group]
        } else {
            group.into_iter().map(|finding| vec![finding]).collect()
        }
    };
    by_cause.into_values().flat_map(split_if_small).collect()
}

/// The object, or how many there are, and the message.
pub fn headline(group: &[&Finding]) -> String {
    let objects = group.iter().flat_map(|finding| &finding.object).unique().collect_vec();
    let subject = match objects[..] {
        [] => String::new(),
        [only] => format!("{only}: "),
        _ => format!("{} objects: ", objects.len()),
    };
    subject + &group[0].message
}

/// The places, the rule and the advice.
pub fn details(group: &[&Finding]) -> Vec<String> {
    let first = group[0];
    let place = |finding: &&Finding| {
        let path = (!finding.path.is_root()).then(|| format!(" at {}", finding.path));
        format!("{}{}", finding.object.iter().join(""), path.unwrap_or_default())
    };
    let places = match group {
        [_] => (!first.path.is_root()).then(|| format!("at {}", first.path)),
        _ => Some(format!("for {}", some_of(group.iter().map(place), Detail::Grouped))),
    };
    let rule = first.rule.place().map(|place| format!("by {} in {place}", first.rule));
    let advice = first.advice.iter().map(|advice| format!("help: {advice}"));
    let differs = group.iter().any(|other| other.advice != first.advice);
    let rest = differs.then(|| {
        "help: the line above is for the first object; --expand has it for each one".into()
    });
    places.into_iter().chain(rule).chain(advice).chain(rest).collect()
}

fn block(group: &[&Finding], palette: Palette) -> String {
    let Finding { id, severity, object, path, position, .. } = group[0];
    let colour = match severity {
        Severity::Note => AnsiColor::Blue,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Error => AnsiColor::Red,
    };
    let mut details = details(group);
    if let (Some(line), Some(_), [_]) = (position.line, object, group) {
        let file = position.file.as_deref().unwrap_or("the input");
        let template = position.template.as_ref().map(|name| format!(" (from {name})"));
        details.insert(
            usize::from(!path.is_root()),
            format!("in {file}, line {line}{}", template.unwrap_or_default()),
        );
    }
    details.push(format!("see: unclobber explain {id}"));
    let headline =
        palette.line(colour.on_default(), &format!("{severity}[{id}]: {}", headline(group)));
    details
        .iter()
        .fold(headline, |text, detail| text + &palette.line(Style::new(), &format!("  {detail}")))
}
