//! Characters that get into YAML when people copy it from a web page, or type it in the wrong
//! editor. They are hard to see, so an error names them.

use super::{Error, Problem};

pub const NO_BREAK_SPACE: char = '\u{a0}';

/// The first Markdown fence, or no-break space in the place of a space, in a text that has failed.
pub fn stray_characters(text: &str) -> Option<Error> {
    let fault_in = |line: &str| {
        let content = line.trim_start_matches([' ', '-']);
        let after_key = line.split_once(':').map_or("", |(_, rest)| rest);
        if line.starts_with("```") || line.starts_with("~~~") {
            Some(Problem::MarkdownFence)
        } else if content.starts_with(NO_BREAK_SPACE) || after_key.starts_with(NO_BREAK_SPACE) {
            Some(Problem::NoBreakSpace)
        } else {
            None
        }
    };
    lines_with_offsets(text).find_map(|(offset, line)| Some(fault_in(line)?.at(offset)))
}

/// Replaces the parser's own message if the real cause can be seen.
pub(super) fn explained(error: Error, text: &str) -> Error {
    if !matches!(error.problem, Problem::Syntax(_)) {
        return error;
    }
    // A tab is fine inside a block of text, so only the line of the error counts.
    let line = lines_with_offsets(text).take_while(|(start, _)| *start <= error.offset).last();
    let tab = line.filter(|(_, line)| line.trim_start_matches([' ', '-']).starts_with('\t'));
    tab.map(|(start, _)| Problem::Tab.at(start)).or_else(|| stray_characters(text)).unwrap_or(error)
}

fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line))
    })
}
