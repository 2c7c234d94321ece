//! Findings, plans and errors, for people and for scripts.

mod console;
pub mod detail;
mod diff;
pub mod explain;
mod findings;
pub mod github;
pub mod json;
pub mod markdown;
pub mod palette;
mod plan;
mod plan_lines;
pub mod script;
pub mod stdout;
pub mod terminal;
pub mod text;
mod words;

use clap::ValueEnum;

use crate::findings::{Finding, Severity};
use crate::support::status::Status;
pub use console::Console;
pub use detail::Detail;
pub use diff::{Review, Section};
pub use palette::{Palette, printable};
pub use plan::Plan;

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
