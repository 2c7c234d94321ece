//! Where each value of a YAML or JSON text is written.

use std::ops::Range;

use libyaml_safer::{EventData, Parser};
use serde_json::{Map, Value};

use super::contain;

/// Text that nests deeper is no configuration file.
const MAX_DEPTH: usize = 64;

/// A document in which every scalar is a string.
pub struct Spanned {
    pub root: Value,
    /// One for each scalar of `root`, in the order of the text. Each includes the scalar's quotes.
    pub spans: Vec<Range<usize>>,
}

enum OpenSpan {
    List(Vec<Value>),
    Map { entries: Map<String, Value>, key: Option<String> },
}

/// `None` unless `text` is one map or list, with plain keys that it does not repeat.
pub fn spanned(text: &str) -> Option<Spanned> {
    contain::panics(|| read(text)).flatten()
}

fn read(text: &str) -> Option<Spanned> {
    let mut input = text.as_bytes();
    let mut parser = Parser::new();
    parser.set_input_string(&mut input);
    let mut open = Vec::new();
    let mut spans = Vec::new();
    let mut root = None;
    for event in parser {
        let event = event.ok()?;
        let value = match event.data {
            EventData::SequenceStart { .. } | EventData::MappingStart { .. }
                if open.len() == MAX_DEPTH =>
            {
                return None;
            }
            EventData::SequenceStart { .. } => {
                open.push(OpenSpan::List(Vec::new()));
                continue;
            }
            EventData::MappingStart { .. } => {
                open.push(OpenSpan::Map { entries: Map::new(), key: None });
                continue;
            }
            EventData::SequenceEnd | EventData::MappingEnd => match open.pop()? {
                OpenSpan::List(items) => Value::Array(items),
                OpenSpan::Map { entries, .. } => Value::Object(entries),
            },
            EventData::Scalar { value, .. } | EventData::Alias { anchor: value } => {
                if let OpenSpan::Map { key: key @ None, .. } = open.last_mut()? {
                    *key = Some(value);
                    continue;
                }
                let span = event.start_mark.index as usize..event.end_mark.index as usize;
                text.get(span.clone())?;
                spans.push(span);
                Value::String(value)
            }
            _ => continue,
        };
        let replaced = match open.last_mut() {
            Some(OpenSpan::List(items)) => {
                items.push(value);
                None
            }
            Some(OpenSpan::Map { entries, key }) => entries.insert(key.take()?, value),
            None => root.replace(value),
        };
        if replaced.is_some() {
            return None;
        }
    }
    Some(Spanned { root: root?, spans })
}
