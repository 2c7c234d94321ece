//! Strict JSON, which kubectl reads with a JSON parser: it allows escapes that YAML does not.

use std::cell::RefCell;
use std::fmt;

use regex_lite::{Captures, Regex};
use serde::Serialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Deserializer, Map, Value};

use super::{Dropped, Error, MAX_DEPTH, Problem, Reading, scalar};

/// Where each object ends, with the blanks after it, if `text` is nothing but JSON objects.
pub fn ends_of_objects(text: &str) -> Option<Vec<usize>> {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut ends = Vec::new();
    loop {
        let rest = text[values.byte_offset()..].trim_start_matches([' ', '\t', '\r', '\n']);
        if values.byte_offset() > 0 {
            ends.push(text.len() - rest.len());
        }
        if rest.is_empty() && !ends.is_empty() {
            return Some(ends);
        }
        if !rest.starts_with('{') {
            return None;
        }
        values.next()?.ok()?;
    }
}

pub fn read(text: &str) -> Result<Reading, Error> {
    let dropped = RefCell::default();
    let mut deserializer = Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    match (JsonNode { depth: 0, dropped: &dropped }).deserialize(&mut deserializer) {
        Ok(value) => Ok(Reading { value, dropped: dropped.into_inner(), ..Reading::default() }),
        Err(error) => {
            let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let offset = lines_before.map(str::len).sum::<usize>() + error.column();
            let problem = if error.is_data() {
                Problem::TooDeep
            } else {
                Problem::Syntax("a number or an escape is out of range".into())
            };
            Err(problem.at(offset))
        }
    }
}

/// Valid JSON, with its numbers, booleans and nulls as strings.
pub fn with_scalars_quoted(text: &str) -> String {
    let scalar = Regex::new(r#""(?:[^"\\]|\\.)*"|([\w.+-]+)"#).expect("it is valid");
    let quote = |found: &Captures| match found.get(1) {
        Some(bare) => format!("\"{}\"", bare.as_str()),
        None => found[0].into(),
    };
    scalar.replace_all(text, quote).into()
}

/// `value` laid out as `model` is: with its indentation, or on one line.
pub fn format_like(model: &str, value: &Value) -> String {
    let trimmed = model.trim();
    let mut text = match trimmed.lines().nth(1) {
        None => value.to_string(),
        Some(line) => {
            let indent = &line[..line.len() - line.trim_start().len()];
            let formatter = PrettyFormatter::with_indent(indent.as_bytes());
            let mut serializer = Serializer::with_formatter(Vec::new(), formatter);
            value.serialize(&mut serializer).expect("a value serializes into memory");
            String::from_utf8_lossy(&serializer.into_inner())
                .replace('\n', super::newline_of(model))
        }
    };
    text.push_str(&model[model.trim_end().len()..]);
    text
}

/// Builds a value as `serde_json` would, but bounds the depth and notices duplicate keys.
#[derive(Clone, Copy)]
struct JsonNode<'a> {
    pub(super) depth: usize,
    dropped: &'a RefCell<Vec<Dropped>>,
}

impl JsonNode<'_> {
    fn child<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(Problem::TooDeep));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for JsonNode<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for JsonNode<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(i64::try_from(value).map_or_else(|_| scalar::number(value as f64), Value::from))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(scalar::number(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let child = self.child()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(child)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let child = self.child()?;
        let mut map = Map::new();
        while let Some(key) = access.next_key::<String>()? {
            if map.contains_key(&key) {
                let duplicate = Dropped::DuplicateKey { key: key.clone(), offset: 0 };
                self.dropped.borrow_mut().push(duplicate);
            }
            map.insert(key, access.next_value_seed(child)?);
        }
        Ok(map.into())
    }
}
