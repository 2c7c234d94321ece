//! Reports to post on a pull request. A manifest's text stands only inside code blocks.

use super::plan::Plan;
use super::text::{self, Palette};
use crate::manifest::Finding;

pub fn check(found: &[Finding]) -> String {
    format!("### unclobber check\n\n{}\n{}", text::verdict(found), findings(found))
}

pub fn plan(plan: &Plan) -> String {
    let block = |object| code_block("diff", &text::object_plan(object, Palette::Plain));
    let objects: String = plan.objects.iter().map(block).collect();
    format!("### unclobber plan\n\n{}\n{}{objects}", text::summary(plan), findings(plan.findings))
}

fn findings(findings: &[Finding]) -> String {
    if findings.is_empty() {
        String::new()
    } else {
        code_block("text", &text::findings(findings, Palette::Plain))
    }
}

/// The fence is longer than any run of backticks inside it.
fn code_block(language: &str, text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("\n{fence}{language}\n{text}{fence}\n")
}
