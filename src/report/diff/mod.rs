//! `diff`: what an upgrade will do to the cluster, the most dangerous first.

mod lines;

use std::collections::HashSet;

use anstyle::Style;
use itertools::Itertools;
use serde_json::{Value, json};

use super::text::{self, Palette};
use super::{Format, github, json, markdown};
use crate::changeset::{Action, Diff, FieldDiff, ObjectDiff};
use crate::manifest::{Finding, Position, Severity};

const UNKNOWN: &str = "<unknown>";

pub struct DiffReport<'a> {
    diff: &'a Diff,
    /// In the order in which they are shown, each with its place in the input.
    objects: Vec<(&'a ObjectDiff, Position)>,
    findings: Vec<Finding>,
}

impl<'a> DiffReport<'a> {
    pub fn new(diff: &'a Diff, positions: Vec<Position>, mut findings: Vec<Finding>) -> Self {
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let errors = findings.iter().filter(|it| it.severity == Severity::Error);
        let refused: HashSet<_> = errors.flat_map(|it| &it.object).collect();
        let calm = |it: &ObjectDiff| {
            let dangers = [
                it.deletes_data,
                refused.contains(&it.identity),
                it.restarts_pods() == Some(true),
                it.cause.is_some(),
                it.action == Action::Update && it.is_certain(),
                it.is_certain(),
            ];
            dangers.iter().position(|holds| *holds).unwrap_or(dangers.len())
        };
        let objects =
            diff.objects.iter().zip(positions).sorted_by_cached_key(|(it, _)| calm(it)).collect();
        Self { diff, objects, findings }
    }

    pub fn to(&self, format: Format, palette: Palette) -> String {
        match format {
            Format::Text => self.text(palette),
            Format::Json => self.json(),
            Format::Markdown => self.markdown(),
            Format::Github => self.github(),
        }
    }

    fn text(&self, palette: Palette) -> String {
        let (losses, others) =
            self.objects.split_at(self.objects.partition_point(|it| it.0.deletes_data));
        let (refusals, remarks) = self
            .findings
            .split_at(self.findings.partition_point(|it| it.severity == Severity::Error));
        let blocks = |objects: &[(&ObjectDiff, _)]| {
            objects.iter().map(|(it, _)| palette.lines(lines::of(it))).collect_vec()
        };
        let parts = [
            blocks(losses),
            vec![text::findings(refusals, palette)],
            blocks(others),
            Vec::from_iter(self.hooks().map(|line| palette.line(Style::new(), &line))),
            vec![
                text::findings(remarks, palette),
                palette.line(Style::new().bold(), &self.summary()),
            ],
        ];
        parts.concat().iter().filter(|part| !part.is_empty()).join("\n")
    }

    fn markdown(&self) -> String {
        let findings = self
            .findings
            .chunks(1)
            .map(|it| markdown::code_block("text", &text::findings(it, Palette::Plain)));
        let hooks = self
            .hooks()
            .map(|line| markdown::code_block("text", &Palette::Plain.line(Style::new(), &line)));
        let objects = self.objects.iter().map(|(object, _)| {
            let mut lines = lines::of(object);
            markdown::collapsed(&lines.remove(0).1, &Palette::Plain.lines(lines))
        });
        let head = format!("### unclobber diff\n\n{}\n", self.summary());
        markdown::within_limit(
            head,
            [
                ("findings", findings.collect()),
                ("objects", objects.collect()),
                ("lists of hooks", Vec::from_iter(hooks)),
            ],
        )
    }

    fn github(&self) -> String {
        let notice = |(object, position): &(&ObjectDiff, Position)| {
            let mut lines = lines::of(object);
            github::command(
                "notice",
                position,
                &lines.remove(0).1,
                Palette::Plain.lines(lines).trim_end(),
            )
        };
        let notices: String = self.objects.iter().map(notice).collect();
        format!("{}{notices}{}\n", github::findings(&self.findings), self.summary())
    }

    fn json(&self) -> String {
        let field = |it: &FieldDiff| {
            let before = it.before.clone().unwrap_or(UNKNOWN.into());
            json!({"path": it.path.as_str(), "before": before, "after": it.after, "unknown": it.before.is_none(), "manager": it.editor})
        };
        let object = |(it, _): &(&ObjectDiff, _)| {
            let mut object = json::identity(&it.identity);
            object["action"] = it.action.to_string().into();
            object["restartsPods"] = json!(it.restarts_pods());
            object["restartedBy"] =
                it.rolling.iter().map(|&at| it.fields[at].path.as_str()).collect();
            object["deletesData"] = it.deletes_data.into();
            object["staleReaders"] = it.stale_readers.iter().map(json::identity).collect();
            object["fields"] = it.fields.iter().map(field).collect();
            object
        };
        json::text(&json!({
            "findings": json::findings(&self.findings),
            "objects": Value::from_iter(self.objects.iter().map(object)),
            "hooks": Value::from_iter(self.diff.hooks.iter().map(json::identity)),
        }))
    }

    fn hooks(&self) -> Option<String> {
        (!self.diff.hooks.is_empty())
            .then(|| format!("Hooks that will run: {}", self.diff.hooks.iter().join(", ")))
    }

    fn summary(&self) -> String {
        let all = || self.diff.objects.iter();
        let count = |action| {
            format!(
                "{} to {action}",
                all().filter(|it| it.action == action && it.is_certain()).count()
            )
        };
        let counts = [Action::Create, Action::Update, Action::Recreate, Action::Delete]
            .map(count)
            .join(", ");
        let unknown = Some(all().filter(|it| !it.is_certain()).count()).filter(|count| *count > 0);
        let unknown = unknown.map(|count| format!(", {count} unknown")).unwrap_or_default();
        let restarts = all().filter(|it| it.restarts_pods() == Some(true)).count();
        format!(
            "Diff: {counts}, {} unchanged{unknown}; {restarts} to restart. {}",
            self.diff.unchanged,
            text::verdict(&self.findings)
        )
    }
}
