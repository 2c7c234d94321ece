//! Findings, plans and errors, for people and for scripts.

mod audit;
mod console;
mod diff;
pub mod explain;
mod github;
mod json;
mod markdown;
mod plan;
mod plan_lines;
pub mod stdout;
mod text;

use clap::ValueEnum;

use crate::manifest::Finding;
pub use audit::audit;
pub use console::Console;
pub use diff::DiffReport;
pub use plan::Plan;
pub use text::{Palette, printable};

#[derive(Debug, Clone, Copy, ValueEnum, serde::Serialize, serde::Deserialize)]
pub enum Format {
    Text,
    Json,
    Markdown,
    /// Annotations, in a GitHub Actions job
    Github,
}

#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct DiffRequest {
    pub format: Format,
    pub palette: Palette,
    pub detailed_exitcode: bool,
}

pub fn check(findings: &[Finding], format: Format) -> String {
    match format {
        Format::Text => text::check(findings, stdout::palette()),
        Format::Json => json::check(findings),
        Format::Markdown => markdown::check(findings),
        Format::Github => format!("{}{}\n", github::findings(findings), text::verdict(findings)),
    }
}

pub fn plan(plan: &Plan, format: Format) -> String {
    match format {
        Format::Text => text::plan(plan, stdout::palette()),
        Format::Json => json::plan(plan),
        Format::Markdown => markdown::plan(plan),
        Format::Github => format!("{}{}\n", github::findings(plan.findings), text::summary(plan)),
    }
}
