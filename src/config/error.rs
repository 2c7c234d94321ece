//! Config errors that point at their line.

use anyhow::anyhow;

use crate::suggest;
use crate::yaml::Position;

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
        let Position { line, column } = Position::of(self.offset, text);
        anyhow!("{name}, line {line}, column {column}: {}", self.message)
    }
}

impl From<crate::yaml::Error> for Mistake {
    fn from(error: crate::yaml::Error) -> Self {
        Self::new(error.offset, error.problem)
    }
}

impl From<serde_yaml::Error> for Mistake {
    fn from(error: serde_yaml::Error) -> Self {
        let text = error.to_string();
        let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
        let offset = error.location().map_or(0, |location| location.index());
        Self::new(offset, with_suggestion(message).unwrap_or_else(|| message.into()))
    }
}

/// serde tells an unknown key only in prose: "unknown field `a`, expected `b` or `c`".
fn with_suggestion(message: &str) -> Option<String> {
    let (path, rest) = message
        .split_once("unknown field `")
        .or_else(|| message.split_once("unknown variant `"))?;
    let noun = if message.contains("unknown field `") { "key" } else { "value" };
    let (unknown, known) = rest.split_once("`, expected ")?;
    let advice = match suggest::likely_meant(unknown, known.split('`').skip(1).step_by(2)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("expected {known}"),
    };
    Some(format!("{path}unknown {noun} `{unknown}`; {advice}"))
}
