//! `diff`: what an upgrade will do to the cluster, the most dangerous first.

mod blocks;
mod crd;
mod json;
mod lines;
mod section;
mod summary;

use anstyle::Style;
use itertools::Itertools;

use super::detail::{Detail, MIN_GROUP, worst_first};
use super::github::{self, Annotation};
use super::palette::Palette;
use super::{Format, markdown, script, text};
use crate::changeset::Diff;
use crate::findings::{Finding, Severity};
use blocks::Block;
pub use section::Section;

pub struct Review {
    /// The command and its subject, such as the release, the namespace and the cluster.
    pub command: &'static str,
    pub subject: String,
    /// Lines that follow the totals.
    pub remarks: Vec<String>,
    /// With `--app` there is one for each app, and otherwise there is one with no title.
    pub sections: Vec<Section>,
    pub detail: Detail,
    /// A finding of at least this severity stops the deploy.
    pub threshold: Severity,
}

impl Review {
    pub fn to(&self, format: Format, palette: Palette) -> String {
        match format {
            Format::Text => self.text(palette),
            Format::Json => json::of(&self.sections, &self.remarks),
            Format::Markdown => self.markdown(),
            Format::Github => self.github(),
            Format::Script => {
                let findings =
                    self.sections.iter().flat_map(|it| it.findings.clone()).collect_vec();
                script::of(&findings, self.threshold)
            }
        }
    }

    /// Moves the findings that have one cause in several apps into one section.
    pub fn gather_common_findings(&mut self) {
        let cause = |finding: &Finding| (finding.id.name(), finding.message.clone());
        let of_each_app =
            self.sections.iter().flat_map(|section| section.findings.iter().map(cause).unique());
        let apps_with = of_each_app.counts();
        let mut findings = Vec::new();
        for section in &mut self.sections {
            findings
                .extend(section.findings.extract_if(.., |it| apps_with[&cause(it)] >= MIN_GROUP));
        }
        if !findings.is_empty() {
            let title = "In several apps".into();
            self.sections.push(Section {
                title,
                diff: Diff::default(),
                positions: Vec::new(),
                findings,
            });
        }
    }

    fn sections_with_news(&self) -> Vec<&Section> {
        let worst = |section: &&Section| {
            std::cmp::Reverse(section.findings.iter().map(|finding| finding.severity).max())
        };
        self.sections.iter().filter(|section| section.has_news()).sorted_by_key(worst).collect()
    }

    fn text(&self, palette: Palette) -> String {
        let (bold, plain) = (Style::new().bold(), Style::new());
        let mut parts = vec![
            palette.line(bold, &format!("unclobber {}: {}", self.command, self.subject))
                + &palette.line(bold, &self.totals())
                + &self.remarks(),
        ];
        for section in self.sections_with_news() {
            if !section.title.is_empty() {
                parts.push(palette.line(bold, &format!("=== {}", section.title)));
            }
            let highlights = summary::highlights(section, self.detail);
            parts.last_mut().into_iter().for_each(|head| {
                head.extend(highlights.iter().map(|line| palette.line(plain, line)))
            });
            let (findings, blocks) =
                (worst_first(&section.findings), blocks::of(section, self.detail));
            let (refusals, remarks) = findings
                .split_at(findings.partition_point(|finding| finding.severity == Severity::Error));
            let (losses, others) =
                blocks.split_at(blocks.partition_point(|block| block.deletes_data));
            let shown = |blocks: &[Block]| {
                blocks.iter().map(|block| palette.lines(block.lines.clone())).collect()
            };
            parts.extend([
                shown(losses),
                text::findings(refusals, palette, self.detail),
                shown(others),
                text::findings(remarks, palette, self.detail),
            ]);
        }
        parts.iter().filter(|part| !part.is_empty()).join("\n")
    }

    /// Each app's findings come before any app's objects, so that they are the last to be left out.
    fn markdown(&self) -> String {
        let head = format!(
            "### unclobber {}: {}\n\n{}\n",
            self.command,
            markdown::inline_code(&self.subject),
            self.totals()
        );
        let head = head
            + &if self.remarks.is_empty() {
                String::new()
            } else {
                markdown::short_code_block("text", &self.remarks())
            };
        let (mut findings, mut objects) = (Vec::new(), Vec::new());
        for section in self.sections_with_news() {
            let under_title = |title: &str, mut blocks: Vec<String>| {
                if let (Some(first), false) = (blocks.first_mut(), section.title.is_empty()) {
                    first.insert_str(
                        0,
                        &format!("\n#### {title}{}\n", markdown::inline_code(&section.title)),
                    );
                }
                blocks
            };
            let highlights: String = summary::highlights(section, self.detail)
                .iter()
                .map(|line| Palette::Plain.line(Style::new(), line))
                .collect();
            let highlights =
                (!highlights.is_empty()).then(|| markdown::short_code_block("text", &highlights));
            findings.extend(under_title(
                "",
                highlights
                    .into_iter()
                    .chain(markdown::findings(&section.findings, self.detail))
                    .collect(),
            ));
            let shown = |block: &Block| match block.body() {
                body if body.is_empty() => {
                    format!("\n{}\n", markdown::inline_code(block.heading()))
                }
                body => markdown::collapsed(block.heading(), &body),
            };
            objects.extend(under_title(
                "Changes in ",
                blocks::of(section, self.detail).iter().map(shown).collect(),
            ));
        }
        markdown::within_limit(head, [("findings", findings), ("objects", objects)])
    }

    fn github(&self) -> String {
        let sections = self.sections_with_news();
        let mut annotations = sections
            .iter()
            .flat_map(|section| github::annotations(&section.findings, self.detail))
            .collect_vec();
        for block in sections.iter().flat_map(|section| blocks::of(section, self.detail)) {
            let (title, body) = (block.heading().to_owned(), block.body());
            let message = if body.is_empty() { title.clone() } else { body.trim_end().into() };
            annotations.push(Annotation {
                level: Severity::Note,
                position: block.position,
                title,
                message,
            });
        }
        format!("{}{}\n{}", github::commands(annotations), self.totals(), self.remarks())
    }

    fn remarks(&self) -> String {
        self.remarks.iter().map(|line| Palette::Plain.line(Style::new(), line)).collect()
    }

    fn totals(&self) -> String {
        summary::totals(&self.sections)
    }
}
