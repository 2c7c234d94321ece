//! Reports to post on a pull request. A manifest's text stands only inside code blocks.

use super::detail::{Detail, worst_first};
use super::palette::{Palette, printable};
use super::plan::Plan;
use super::text;
use super::words::count;
use crate::findings::{Finding, Severity};

/// GitHub takes 65,536 characters in a comment. The rest is room for the job's own words.
const MAX_BYTES: usize = 60_000;
const MAX_BYTES_OF_ONE: usize = 15_000;

pub fn check(found: &[Finding], detail: Detail) -> String {
    let head = format!(
        "### unclobber check

{}
",
        text::verdict(found)
    );
    within_limit(head, [("findings", findings(found, detail))])
}

pub fn plan(plan: &Plan, detail: Detail) -> String {
    let block = |object| short_code_block("diff", &text::object_plan(object, Palette::Plain));
    let head = format!(
        "### unclobber plan

{}
",
        text::summary(plan)
    );
    within_limit(
        head,
        [
            ("findings", findings(plan.findings, detail)),
            ("objects", plan.objects.iter().map(block).collect()),
        ],
    )
}

/// The errors come first, so that they are the last to be left out. Notes ask nothing of the
/// reader, so they are collapsed.
pub fn findings(found: &[Finding], detail: Detail) -> Vec<String> {
    let (notes, problems): (Vec<_>, Vec<_>) =
        worst_first(found).into_iter().partition(|found| found.severity == Severity::Note);
    let blocks = |findings| super::findings::blocks(findings, Palette::Plain, detail);
    let notes = (!notes.is_empty())
        .then(|| collapsed(&count(notes.len(), "note"), &blocks(&notes).concat()));
    blocks(&problems).iter().map(|block| short_code_block("text", block)).chain(notes).collect()
}

/// The fence is longer than any run of backticks inside it.
pub fn code_block(language: &str, text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("\n{fence}{language}\n{text}{fence}\n")
}

/// Text within a line, which Markdown and GitHub leave as it is.
pub fn inline_code(text: &str) -> String {
    let entity = |character: char| match character {
        _ if character.is_alphanumeric() || " /.,-()".contains(character) => character.to_string(),
        _ => format!("&#{};", u32::from(character)),
    };
    format!("<code>{}</code>", printable(text).chars().map(entity).collect::<String>())
}

/// `lines` behind a `heading` that opens them.
pub fn collapsed(heading: &str, lines: &str) -> String {
    format!(
        "
<details><summary>{}</summary>
{}
</details>
",
        inline_code(heading),
        short_code_block("diff", lines)
    )
}

/// A code block that leaves room for others in one comment, and says what it has left out.
pub fn short_code_block(language: &str, lines: &str) -> String {
    let start = &lines[..lines.floor_char_boundary(MAX_BYTES_OF_ONE)];
    let (kept, left) = lines.split_at(start.rfind('\n').map_or(0, |at| at + 1));
    let left = Some(left.lines().count()).filter(|count| *count > 0);
    let left = left.map(|count| format!("\nLeft out for length: {count} more lines.\n"));
    code_block(language, kept) + &left.unwrap_or_default()
}

/// `text`, as many of each part's blocks as fit, and a count of the others.
pub fn within_limit<const N: usize>(mut text: String, parts: [(&str, Vec<String>); N]) -> String {
    let mut left_out = Vec::new();
    for (name, blocks) in parts {
        let fits = |block: &&String| {
            (text.len() + block.len() <= MAX_BYTES).then(|| text.push_str(block)).is_some()
        };
        let left = blocks.len() - blocks.iter().take_while(fits).count();
        left_out.extend((left > 0).then(|| format!("{left} of {} {name}", blocks.len())));
    }
    if !left_out.is_empty() {
        text +=
            &format!("\nLeft out for length: {}. `-o text` has them all.\n", left_out.join(", "));
    }
    text
}
