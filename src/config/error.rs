//! Config errors that show their line.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::anyhow;

use crate::yaml::{self, TextPosition};

/// The sections that hold nothing secret. A patch can, and so can a file that is no config at all.
const QUOTABLE: &str = "apiVersion kind extends drop namespaces services storage env restart protect keep \
    operators namespace live allow";

/// A mistake at a byte of the config's text.
pub struct Mistake {
    pub offset: usize,
    pub message: String,
}

impl Mistake {
    pub fn new(offset: usize, message: impl ToString) -> Self {
        Self { offset, message: message.to_string() }
    }

    pub fn shifted(self, by: usize) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    pub fn explain(self, name: &str, text: &str) -> anyhow::Error {
        let offset = text.floor_char_boundary(self.offset);
        let TextPosition { line, column } = TextPosition::of(offset, text);
        let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let whole_line = text[start..].lines().next().unwrap_or_default();
        let is_quotable = is_quotable(&text[..start + whole_line.len()]);
        let excerpt = if is_quotable { Some(whole_line.to_owned()) } else { key_only(whole_line) };
        let message = self.message;
        let excerpt =
            excerpt.map(|excerpt| format!("\n{}", underlined(&excerpt, line, offset - start)));
        anyhow!("{name}, line {line}, column {column}: {message}{}", excerpt.unwrap_or_default())
    }
}

/// Whether the last line of `text` is in a section that holds nothing secret.
fn is_quotable(text: &str) -> bool {
    let section =
        text.lines().rfind(|line| !line.is_empty() && !line.starts_with([' ', '\t', '-', '#']));
    let key = section.and_then(|line| Some(line.split_once(':')?.0));
    QUOTABLE.split(' ').any(|quotable| Some(quotable) == key)
}

fn key_only(line: &str) -> Option<String> {
    let (key, value) = line.split_once(':')?;
    let is_key =
        key.trim_start_matches([' ', '-']).chars().all(|character| character.is_ascii_alphabetic());
    is_key.then(|| format!("{key}:{}", if value.trim().is_empty() { "" } else { " …" }))
}

fn underlined(excerpt: &str, line: usize, at: usize) -> String {
    let start = excerpt.floor_char_boundary(at);
    let length = excerpt[start..].find([' ', ':', ',', ']', '}']).unwrap_or(excerpt.len() - start);
    let snippet = Snippet::source(excerpt)
        .line_start(line)
        .annotation(AnnotationKind::Primary.span(start..start + length));
    Renderer::plain().render(&[annotate_snippets::Group::with_level(Level::ERROR).element(snippet)])
}

impl From<yaml::Error> for Mistake {
    fn from(error: yaml::Error) -> Self {
        Self::new(error.offset, error.problem)
    }
}
