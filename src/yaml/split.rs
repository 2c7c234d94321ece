//! Cuts a stream into documents where kubectl cuts it.

use memchr::memmem;

use super::emit::needs_escape;
use super::sniff::without_leading_filler;
use super::{BOM, Error, Problem, Syntax, json};

/// One document's share of the stream.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Piece<'a> {
    /// The `---` line ahead of the document, if there is one, and a byte order mark after it.
    pub separator: &'a str,
    pub body: &'a str,
    /// Where `body` starts in the stream.
    pub offset: usize,
    /// How many lines of the stream come before `body`.
    pub lines_before: usize,
    pub syntax: Syntax,
}

impl<'a> Piece<'a> {
    /// The body from its first line that is neither blank nor a comment.
    pub fn content(&self) -> &'a str {
        without_leading_filler(self.body)
    }

    /// Helm's `# Source:` comment, which names the template that made this document.
    pub fn template(&self) -> Option<&'a str> {
        self.body
            .lines()
            .take_while(|line| line.is_empty() || line.starts_with('#'))
            .find_map(|line| line.strip_prefix("# Source: ")?.split(needs_escape).next())
    }
}

/// Splits at every line that starts with `---`, even inside quotes, and between concatenated
/// JSON objects. A byte order mark at the very start is in no piece.
pub fn split(text: &str) -> Result<Vec<Piece<'_>>, Error> {
    if let Some(offset) = memmem::find(text.as_bytes(), b"\r---") {
        return Err(Problem::LoneCarriageReturn.at(offset));
    }
    let later_cuts = memmem::find_iter(text.as_bytes(), "\n---").map(|newline| newline + 1);
    let mut pieces = Vec::new();
    let mut start = if text.starts_with(BOM) { BOM.len() } else { 0 };
    for end in later_cuts.chain([text.len()]) {
        let chunk = &text[start..end];
        let (separator, body) = chunk.split_at(separator_len(chunk).map_err(|p| p.at(start))?);
        let piece = Piece {
            separator,
            body,
            offset: end - body.len(),
            lines_before: 0,
            syntax: Syntax::Yaml,
        };
        match json::ends_of_objects(body) {
            Some(ends) => pieces.extend(json_pieces(piece, ends)),
            None => pieces.push(piece),
        }
        start = end;
    }
    let (mut counted, mut lines) = (0, 0);
    for piece in &mut pieces {
        lines += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..piece.offset]).count();
        (counted, piece.lines_before) = (piece.offset, lines);
    }
    Ok(pieces)
}

fn separator_len(chunk: &str) -> Result<usize, Problem> {
    let line = match chunk.split_inclusive('\n').next() {
        Some(line) if line.starts_with("---") => line,
        _ => "",
    };
    let rest_of_line = line.get(3..).unwrap_or_default().trim();
    if !rest_of_line.is_empty() && !rest_of_line.starts_with('#') {
        return Err(Problem::TextAfterSeparator);
    }
    let mark = if chunk[line.len()..].starts_with(BOM) { BOM.len() } else { 0 };
    Ok(line.len() + mark)
}

fn json_pieces(whole: Piece<'_>, ends: Vec<usize>) -> impl Iterator<Item = Piece<'_>> {
    ends.into_iter().scan(0, move |next, end| {
        let start = std::mem::replace(next, end);
        Some(Piece {
            separator: if start == 0 { whole.separator } else { "" },
            body: &whole.body[start..end],
            offset: whole.offset + start,
            lines_before: 0,
            syntax: Syntax::Json,
        })
    })
}
