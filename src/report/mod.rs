//! Findings, plans and errors, for people and for scripts.

mod audit;
mod console;
mod diff;
pub mod explain;
mod findings;
mod github;
mod json;
mod markdown;
mod plan;
mod plan_lines;
mod script;
pub mod stdout;
pub mod terminal;
mod text;

use clap::ValueEnum;

use crate::manifest::{Finding, Severity};
use crate::status::Status;
pub use audit::audit;
pub use console::Console;
pub use diff::{Review, Section};
pub use plan::Plan;
pub use text::{Palette, printable};

#[derive(Debug, Clone, Copy, ValueEnum, serde::Serialize, serde::Deserialize)]
pub enum Format {
    Text,
    Json,
    Markdown,
    /// Annotations, in a GitHub Actions job
    Github,
    /// A Bash script with the cures
    Script,
}

/// Fewer objects with the same change or the same finding are shown one by one.
const MIN_GROUP: usize = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Detail {
    #[default]
    Grouped,
    Expanded,
}

impl Detail {
    pub fn expanded_if(expand: bool) -> Self {
        if expand { Self::Expanded } else { Self::Grouped }
    }
}

#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct DiffRequest {
    pub format: Format,
    pub palette: Palette,
    pub detailed_exitcode: bool,
}

impl DiffRequest {
    pub fn new(format: Format, detailed_exitcode: bool) -> Self {
        Self { format, palette: stdout::palette(), detailed_exitcode }
    }
}

pub struct DiffResult {
    pub report: String,
    pub status: Status,
    /// What the filter would print. `None` if it would refuse, or has no objects.
    pub output: Option<String>,
}

/// A finding of at least `threshold` stops the deploy.
pub fn check(findings: &[Finding], threshold: Severity, format: Format, detail: Detail) -> String {
    match format {
        Format::Script => script::of(findings, threshold),
        Format::Text => text::check(findings, stdout::palette(), detail),
        Format::Json => json::check(findings),
        Format::Markdown => markdown::check(findings, detail),
        Format::Github => {
            format!("{}{}\n", github::findings(findings, detail), text::verdict(findings))
        }
    }
}

pub fn plan(plan: &Plan, threshold: Severity, format: Format, detail: Detail) -> String {
    match format {
        Format::Script => script::of(plan.findings, threshold),
        Format::Text => text::plan(plan, stdout::palette(), detail),
        Format::Json => json::plan(plan),
        Format::Markdown => markdown::plan(plan, detail),
        Format::Github => {
            format!("{}{}\n", github::findings(plan.findings, detail), text::summary(plan))
        }
    }
}

fn worst_first(findings: &[Finding]) -> Vec<Finding> {
    let mut findings = findings.to_vec();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}
