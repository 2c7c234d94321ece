//! Config errors that show their line.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::anyhow;

use crate::suggest;
use crate::yaml::{self, Position};

/// The sections that hold nothing secret. A patch can, and so can a file that is no config at all.
const QUOTABLE: &str =
    "apiVersion kind namespaces services storage env protect keep operators namespace live allow";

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
        let Position { line, column } = Position::of(offset, text);
        let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let whole_line = text[start..].lines().next().unwrap_or_default();
        let (excerpt, message) = if is_quotable(&text[..start + whole_line.len()]) {
            (Some(whole_line.to_owned()), self.message)
        } else {
            (key_only(whole_line), without_values(&self.message))
        };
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

/// serde quotes what it found: `invalid type: string "...", expected a map`.
fn without_values(message: &str) -> String {
    match (message.split_once("invalid type: "), message.rsplit_once(", expected ")) {
        (Some((path, _)), Some((_, expected))) => format!("{path}expected {expected}"),
        _ => message.into(),
    }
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

impl From<serde_yaml::Error> for Mistake {
    fn from(error: serde_yaml::Error) -> Self {
        let text = error.to_string();
        let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
        let offset = error.location().map_or(0, |location| location.index());
        let plain = message.replace("expected struct ", "expected a map for ");
        Self::new(offset, with_suggestion(message).unwrap_or(plain.replace("a sequence", "a list")))
    }
}

/// serde tells an unknown key only in prose: "unknown field `a`, expected `b` or `c`".
fn with_suggestion(message: &str) -> Option<String> {
    let (path, rest) = message
        .split_once("unknown field `")
        .or_else(|| message.split_once("unknown variant `"))?;
    let noun = if message.contains("unknown field `") { "key" } else { "value" };
    let (unknown, known) = rest.split_once("`, expected ")?;
    let advice = suggest::did_you_mean(unknown, known.split('`').skip(1).step_by(2));
    let advice = advice.unwrap_or(format!("expected {known}"));
    Some(format!("{path}unknown {noun} `{unknown}`; {advice}"))
}
