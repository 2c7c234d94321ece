//! Findings and plans as lines of text.

use anstyle::Style;
use itertools::Itertools;

use super::detail::Detail;
use super::palette::Palette;
use super::plan::{ObjectPlan, Plan};
use super::plan_lines;
use super::words::count;
use crate::findings::{Finding, Record, Severity};
use crate::manifest::Objects;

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
