//! Findings, plans and errors, for people and for scripts.

mod console;
mod diff;
pub mod explain;
mod json;
mod markdown;
mod plan;
pub mod stdout;
mod text;

use clap::ValueEnum;

use crate::manifest::Finding;
pub use console::Console;
pub use plan::Plan;
pub use text::printable;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

pub fn check(findings: &[Finding], format: Format) -> String {
    match format {
        Format::Text => text::check(findings, stdout::palette()),
        Format::Json => json::check(findings),
        Format::Markdown => markdown::check(findings),
    }
}

pub fn plan(plan: &Plan, format: Format) -> String {
    match format {
        Format::Text => text::plan(plan, stdout::palette()),
        Format::Json => json::plan(plan),
        Format::Markdown => markdown::plan(plan),
    }
}
