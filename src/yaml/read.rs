//! One document's text to the value that kubectl would send.

use libyaml_safer::{Event, EventData, ScalarStyle};
use serde_json::Value;

use super::compose::Composer;
use super::reading::{AliasBudget, Anchors, Reader, Reading};
use super::repair::{Repaired, Stop};
use super::{Error, Problem, Syntax, contain, json, paste};

/// Reads a document that stands alone.
pub fn read(text: &str, syntax: Syntax) -> Result<Reading, Error> {
    Reader { budget: &AliasBudget::default(), earlier: &Anchors::default() }.read(text, syntax)
}

/// The same document with each scalar, keys too, as the text that was typed.
pub fn read_as_typed(text: &str, syntax: Syntax) -> Result<Value, Error> {
    if syntax == Syntax::Json {
        return json::read(&json::with_scalars_quoted(text)).map(|reading| reading.value);
    }
    let reader = Reader { budget: &AliasBudget::default(), earlier: &Anchors::default() };
    let quote = |mut event: Event| {
        if let EventData::Scalar { value, tag, style, .. } = &mut event.data
            && value != "<<"
        {
            (*tag, *style) = (None, ScalarStyle::SingleQuoted);
        }
        event
    };
    reader.compose(text, quote).map(|reading| reading.value)
}

impl Reader<'_> {
    pub fn read(self, text: &str, syntax: Syntax) -> Result<Reading, Error> {
        if syntax == Syntax::Json { json::read(text) } else { self.compose(text, |event| event) }
    }

    fn compose(self, text: &str, adjust: impl Fn(Event) -> Event) -> Result<Reading, Error> {
        let mut source = Repaired::new(text);
        loop {
            let mut composer = Composer::new(self);
            let pass = contain::panics(|| source.each_event(|event| composer.take(adjust(event))));
            let error = match pass {
                Some(Ok(())) => return Ok(composer.finish(source.is_unchanged())),
                Some(Err(Stop::Refused(error))) => error,
                Some(Err(Stop::Parser(error))) => match source.fix(&error) {
                    Ok(()) => continue,
                    Err(error) => error,
                },
                None if source.fix_panic().is_some() => continue,
                None => {
                    Problem::Syntax("a tag or scalar is malformed".into()).at(composer.offset())
                }
            };
            let reading = composer.finish_despite(error, source.text());
            return reading.map_err(|error| paste::explained(error, text));
        }
    }
}
