//! One document's text to the value that kubectl would send.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use libyaml_safer::{Event, EventData, ScalarStyle};
use serde_json::Value;

use super::compose::{Composer, Node};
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

#[derive(Debug, Default)]
pub struct Reading {
    pub value: Value,
    pub dropped: Vec<Dropped>,
    pub anchors: Anchors,
    /// Where each item of a top-level block list `items` starts, and where the list ends.
    pub item_offsets: Vec<usize>,
}

/// Text that kubectl ignores without a word.
#[derive(Debug, PartialEq)]
pub enum Dropped {
    DuplicateKey {
        key: String,
        offset: usize,
    },
    /// Lines indented less than the document's first.
    Tail {
        offset: usize,
    },
}

#[derive(Debug, Default)]
pub struct Anchors(pub(super) HashMap<String, Node>);

impl Anchors {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, later: Self) {
        self.0.extend(later.0);
    }
}

/// How much memory anchors and aliases have taken, over all documents of a run.
#[derive(Default)]
pub struct AliasBudget(AtomicUsize);

impl AliasBudget {
    const MIB: usize = 128;

    pub(super) fn spend(&self, bytes: usize) -> Result<(), Problem> {
        let spent = self.0.fetch_add(bytes, Ordering::Relaxed) + bytes;
        if spent > Self::MIB << 20 { Err(Problem::AliasBudget(Self::MIB)) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub budget: &'a AliasBudget,
    /// Anchors of earlier documents, which Helm 4 leaves aliases to when it unwraps a List.
    pub earlier: &'a Anchors,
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
