//! Reports to post on a pull request. A manifest's text stands only inside code blocks.

use super::text;
use crate::outcome::Finding;

pub fn check(findings: &[Finding]) -> String {
    format!("### unclobber check\n\n{}{}\n", self::findings(findings), text::verdict(findings))
}

fn findings(findings: &[Finding]) -> String {
    if findings.is_empty() {
        String::new()
    } else {
        code_block("text", &findings.iter().map(text::finding).collect::<String>())
    }
}

/// The fence is longer than any run of backticks inside it.
fn code_block(language: &str, text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}{language}\n{text}{fence}\n\n")
}
