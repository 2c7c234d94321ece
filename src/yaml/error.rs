//! What can be wrong with a text. No message quotes the text, which may hold secrets.

use super::MAX_DEPTH;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{problem}")]
pub struct Error {
    /// Bytes from the start of the text that was given.
    pub offset: usize,
    pub problem: Problem,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("not valid YAML: {0}; check the indentation and quoting at this place")]
    Syntax(String),
    #[error("this line is indented with a tab, which YAML does not allow; use spaces")]
    Tab,
    #[error(
        "this line has a no-break space (U+00A0), as text from a web page often does; replace it with a normal space"
    )]
    NoBreakSpace,
    #[error(
        "this line is a Markdown code fence, and not YAML; remove the opening and closing fences"
    )]
    MarkdownFence,
    #[error("not UTF-8 or UTF-16 text; save it as UTF-8")]
    Encoding,
    #[error("a control character is not allowed in YAML; write it as an escape in double quotes")]
    ControlCharacter,
    #[error("only a comment may follow `---`; move the rest to the next line")]
    TextAfterSeparator,
    #[error("kubectl would silently drop everything from here on; put a `---` line before it")]
    TextAfterEnd,
    #[error(
        "lines end in a lone CR, so kubectl would silently drop the documents from here on; save the file with LF or CRLF"
    )]
    LoneCarriageReturn,
    #[error("an alias names no anchor above it; quote a value that starts with `*`")]
    UnknownAlias,
    #[error("a key must be text, a number or a boolean; quote it")]
    UnusableKey,
    #[error("`<<` takes a map or a list of maps; quote it to use it as a key")]
    UnusableMerge,
    #[error("infinity and NaN have no JSON form; quote the value")]
    NotFinite,
    #[error("the value does not fit its tag; remove the tag or correct the value")]
    WrongTag,
    #[error("nesting goes past the limit of {MAX_DEPTH} levels; flatten the document")]
    TooDeep,
    #[error("aliases expand past the limit of {0} MiB; write the values out, or use fewer")]
    AliasBudget(usize),
    #[error("the edited document did not read back as intended; please report this bug")]
    Unverified,
}

impl Problem {
    pub fn at(self, offset: usize) -> Error {
        Error { offset, problem: self }
    }
}

/// A place in a text, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TextPosition {
    pub line: usize,
    pub column: usize,
}

impl TextPosition {
    pub fn of(offset: usize, text: &str) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            line: memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1,
            column: before[line_start..].chars().count() + 1,
        }
    }
}
