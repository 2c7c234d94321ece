//! Findings and errors, for people and for scripts.

mod console;
mod json;
mod markdown;
mod text;

pub use console::Console;

use crate::cli::Format;
use crate::outcome::Finding;

pub fn check(findings: &[Finding], format: Format) -> String {
    match format {
        Format::Text => text::check(findings),
        Format::Json => json::check(findings),
        Format::Markdown => markdown::check(findings),
    }
}
