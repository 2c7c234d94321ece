//! `audit`: a table for each namespace, the worst first, with the cures below it.

use std::cmp::Reverse;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::{Audit, Risk};
use crate::commands::audit;
use crate::findings::{Finding, Severity};
use crate::manifest::{Kind, Quantity};
use crate::report::detail::Detail;
use crate::report::palette::Palette;
use crate::report::{Format, github, json, markdown, script, text};

pub fn audit(audit: &Audit, format: Format, palette: Palette) -> String {
    let findings =
        audit.risks.iter().map(|risk| risk.finding.clone()).chain(audit.gaps.clone()).collect_vec();
    let sections =
        |palette| namespaces(audit).into_iter().map(move |risks| section(audit, &risks, palette));
    let summary = summary(audit, &findings);
    match format {
        Format::Json => json::check(&findings),
        Format::Script => script::of(&findings, Severity::Error),
        Format::Github => format!("{}{summary}\n", github::findings(&findings, Detail::Grouped)),
        Format::Text => {
            let end = [
                text::findings(&audit.gaps, palette, Detail::Grouped),
                palette.line(Style::new().bold(), &summary),
            ];
            sections(palette).chain(end).filter(|part| !part.is_empty()).join("\n")
        }
        Format::Markdown => {
            let head = format!(
                "### unclobber audit\n{}",
                markdown::code_block("text", &Palette::Plain.line(Style::new(), &summary))
            );
            let block = |text: String| markdown::short_code_block("text", &text);
            let gaps = audit
                .gaps
                .chunks(1)
                .map(|gap| block(text::findings(gap, Palette::Plain, Detail::Grouped)));
            markdown::within_limit(
                head,
                [
                    ("notes", gaps.collect()),
                    ("namespaces", sections(Palette::Plain).map(block).collect()),
                ],
            )
        }
    }
}

fn namespaces(audit: &Audit) -> Vec<Vec<&Risk>> {
    let groups = audit.risks.iter().into_group_map_by(|risk| &risk.namespace).into_values();
    let badness = |risks: &Vec<&Risk>| {
        let warnings = risks.iter().filter(|risk| risk.finding.severity == Severity::Warning);
        (Reverse((warnings.count(), total_size(risks.iter().copied()))), risks[0].namespace.clone())
    };
    groups.sorted_by_cached_key(badness).collect()
}

fn section(audit: &Audit, risks: &[&Risk], palette: Palette) -> String {
    let cells = |Risk { finding, size, .. }: &&Risk| {
        let object = finding.object.as_ref().map(|object| {
            format!("{} {}", if object.is(Kind::PVC) { "PVC" } else { &object.kind }, object.name)
        });
        [
            finding.severity.to_string(),
            finding.id.to_string(),
            object.unwrap_or_default(),
            size.iter().join(""),
        ]
    };
    let rows = risks.iter().map(cells).collect_vec();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = [0, 1, 2, 3].map(width);
    let mut text = palette.line(Style::new().bold(), &format!("Namespace {}", risks[0].namespace));
    for (risk, row) in risks.iter().zip(&rows) {
        let padded = row
            .iter()
            .zip(widths)
            .filter(|(_, width)| *width > 0)
            .map(|(cell, width)| format!("{cell:width$}"))
            .join("  ");
        let style = if risk.finding.severity == Severity::Warning {
            AnsiColor::Yellow.on_default()
        } else {
            Style::new()
        };
        text += &palette.line(style, &format!("  {padded}  {}", risk.finding.message));
    }
    // One command sets the policy of all volumes, in place of the first advice of each.
    let volumes = risks.iter().filter_map(|risk| risk.volume_to_retain.as_deref()).collect_vec();
    let mut retain = (!volumes.is_empty()).then(|| audit::retain(&volumes));
    retain.iter_mut().for_each(|advice| advice.send_to(&audit.cluster));
    let others = risks
        .iter()
        .flat_map(|risk| risk.finding.advice.iter().skip(risk.volume_to_retain.iter().count()));
    for advice in retain.iter().chain(others).unique() {
        text += &palette.line(Style::new(), &format!("  help: {advice}"));
    }
    text
}

fn summary(audit: &Audit, findings: &[Finding]) -> String {
    let count = |number: usize, noun: &str| {
        format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
    };
    let of_severity = |severity| {
        count(
            findings.iter().filter(|finding| finding.severity == severity).count(),
            &severity.to_string(),
        )
    };
    let read = format!(
        "Audit of context {}: {} and {}.",
        audit.cluster.context.as_deref().unwrap_or_default(),
        count(audit.releases, "release"),
        count(audit.claims, "PVC")
    );
    if findings.is_empty() {
        return format!("{read} Nothing is at risk.");
    }
    let is_sized = audit.risks.iter().any(|risk| risk.size.is_some());
    let size = if is_sized {
        format!(", concerning {} of volumes", total_size(&audit.risks))
    } else {
        String::new()
    };
    format!("{read} {} and {}{size}.", of_severity(Severity::Warning), of_severity(Severity::Note))
}

/// An object with two findings counts once.
fn total_size<'a>(risks: impl IntoIterator<Item = &'a Risk>) -> Quantity {
    risks.into_iter().unique_by(|risk| &risk.finding.object).filter_map(|risk| risk.size).sum()
}
