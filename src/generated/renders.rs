//! Compares two renders of one chart, and gives a template for each field in which they differ.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use serde_json::Value;

use super::copies::Dictionary;
use super::document::{self, Paired, TreeKind};
use super::hole::Counterpart;
use super::template::Template;
use super::tokens::{Vocabulary, tokens};
use super::usage::Usage;
use crate::catalog::Catalog;
use crate::manifest::{Field, Identity, Kind, Object, Pointer, PointerBuf};

const SAME_INPUT: &str = "render the same chart with the same values both times";

/// The second render is not of the same chart and values.
#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("the second render does not match the first: only one of them has {0}; {SAME_INPUT}")]
    Object(Identity),
    #[error(
        "the second render does not match the first: {0} differs at {1} in more than a generated value; {SAME_INPUT}"
    )]
    Field(Identity, PointerBuf),
}

/// One object, as each render has it.
#[derive(Clone, Copy)]
pub struct Twins<'a> {
    pub object: &'a Object,
    pub first: &'a Value,
    pub second: &'a Value,
}

pub struct Generated<'a> {
    pub object: &'a Object,
    pub field: Field<'a>,
    /// Its key, or the name of its variable.
    pub label: String,
    pub usage: Usage,
    pub(super) template: Template,
    encoding: Encoding,
    twins: Twins<'a>,
}

/// How a field holds the text of its template.
#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Plain,
    Base64,
    /// It is base64, and what it holds is no text. The template has it as it is written.
    Binary,
}

/// The fields that differ, in the order of their objects.
pub struct Renders<'a> {
    pub fields: Vec<Generated<'a>>,
    pub(super) known: Dictionary,
}

/// Pairs each object with its twin. A generated name differs only in words of the same length.
pub fn twins<'a>(first: &[&'a Object], second: &[&'a Object]) -> Result<Vec<Twins<'a>>, Mismatch> {
    let mut others = second.iter().rev().into_group_map_by(|object| &object.identity);
    let by_name = first.iter().map(|object| others.get_mut(&object.identity).and_then(Vec::pop));
    let by_name = by_name.collect_vec();
    let outline = |object: &Object| {
        let lengths =
            tokens(&object.identity.name).iter().map(|token| token.text.len()).collect_vec();
        (object.identity.neighbour(object.identity.kind(), ""), lengths)
    };
    let left = others.into_values().flatten().sorted_by_key(|object| object.id).rev();
    let mut left = left.into_group_map_by(|object| outline(object));
    let mut found = Vec::new();
    for (&object, twin) in first.iter().zip(by_name) {
        let twin = twin.or_else(|| left.get_mut(&outline(object))?.pop());
        let twin = twin.ok_or_else(|| Mismatch::Object(object.identity.clone()))?;
        found.push(Twins { object, first: object.value(), second: twin.value() });
    }
    // Helm gives a post-renderer fewer objects than `helm template` prints.
    let is_optional = |object: &Object| object.is_hook() || object.is(Kind::CRD);
    match left
        .into_values()
        .flatten()
        .filter(|object| !is_optional(object))
        .min_by_key(|object| object.id)
    {
        Some(alone) => Err(Mismatch::Object(alone.identity.clone())),
        None => Ok(found),
    }
}

impl<'a> Renders<'a> {
    pub fn compare(all: &[Twins<'a>], catalog: &Catalog) -> Result<Self, Mismatch> {
        let mut fields = Vec::new();
        for twins in all.iter().filter(|twins| twins.first != twins.second) {
            let mut differing = Vec::new();
            differing_texts(Field::root(twins.first), twins.second, &mut differing)
                .map_err(|pointer| Mismatch::Field(twins.object.identity.clone(), pointer))?;
            for (field, second) in differing {
                fields.push(Generated::new(*twins, field, second)?);
            }
        }
        // A value that fills one field shows where its copies in longer texts start and end.
        let known = Dictionary::of(fields.iter().flat_map(|field| field.template.holes()));
        for generated in &mut fields {
            let template = &generated.template;
            if generated.encoding != Encoding::Binary
                && let Some(finer) = Template::new(template.first(), template.second(), &known)
            {
                generated.template = finer;
            }
            let Generated { object, field, label, template, .. } = generated;
            generated.usage = Usage::of(object, field, label, &template.holes(), catalog);
        }
        Ok(Self { fields, known })
    }
}

/// Collects the strings that differ. A number can be random too, but it is no secret.
fn differing_texts<'a>(
    first: Field<'a>,
    second: &'a Value,
    found: &mut Vec<(Field<'a>, &'a str)>,
) -> Result<(), PointerBuf> {
    match (first.value, second) {
        (ours, theirs) if ours == theirs => {}
        // Hosts and guards add keys of their own here.
        (Value::Null, _) | (_, Value::Null) if is_in_metadata_map(&first.pointer) => {}
        (Value::String(_), Value::String(text)) => found.push((first, text)),
        // Without quotes, a short random word can read as a number.
        (Value::Number(_), Value::Number(_) | Value::String(_))
        | (Value::String(_), Value::Number(_)) => {}
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            for (item, other) in first.items().zip(theirs) {
                differing_texts(item, other, found)?;
            }
        }
        (Value::Object(ours), Value::Object(theirs)) => {
            let only_theirs = theirs.keys().filter(|key| !ours.contains_key(*key));
            for key in ours.keys().chain(only_theirs) {
                differing_texts(first.get(key), &second[key], found)?;
            }
        }
        _ => return Err(first.pointer),
    }
    Ok(())
}

fn is_in_metadata_map(pointer: &Pointer) -> bool {
    pointer.tokens().any(|key| matches!(key.encoded(), "labels" | "annotations"))
}

impl<'a> Generated<'a> {
    fn new(twins: Twins<'a>, field: Field<'a>, second: &str) -> Result<Self, Mismatch> {
        let Twins { object, .. } = twins;
        let first = field.str().unwrap_or_default();
        let is_encoded = is_base64(object.identity.kind(), &field.pointer);
        let (encoding, template) = match decoded(first).zip(decoded(second)).filter(|_| is_encoded)
        {
            Some((first, second)) => {
                (Encoding::Base64, Template::new(&first, &second, &Dictionary::default()))
            }
            None if is_encoded => (Encoding::Binary, Some(Template::opaque(first, second))),
            None => (Encoding::Plain, Template::new(first, second, &Dictionary::default())),
        };
        let mismatch = || Mismatch::Field(object.identity.clone(), field.pointer.clone());
        let template = template.ok_or_else(mismatch)?;
        let holder =
            Field::root(twins.first).follow(field.pointer.parent().unwrap_or(&field.pointer));
        let variable = if field.key() == "value" { holder.get("name").str() } else { None };
        let label = match variable {
            Some(name) => name.into(),
            None if holder.value.is_array() => holder.key(),
            None => field.key(),
        };
        Ok(Self { object, field, label, usage: Usage::Other, template, encoding, twins })
    }

    pub fn text(&self) -> &str {
        self.template.first()
    }

    /// The value of the field for `text`.
    pub fn written(&self, text: &str) -> String {
        match self.encoding {
            Encoding::Plain | Encoding::Binary => text.into(),
            Encoding::Base64 => BASE64_STANDARD.encode(text),
        }
    }

    /// The text of the template for the bytes of a live value.
    pub fn read(&self, live: &[u8]) -> Option<String> {
        match self.encoding {
            Encoding::Binary => Some(BASE64_STANDARD.encode(live)),
            Encoding::Plain | Encoding::Base64 => String::from_utf8(live.into()).ok(),
        }
    }
}

fn is_base64(kind: Kind, pointer: &Pointer) -> bool {
    let map = if kind == Kind::SECRET { "/data/" } else { "/binaryData/" };
    pointer.as_str().starts_with(map) || pointer.as_str().ends_with("/caBundle")
}

fn decoded_bytes(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()
}

fn decoded(text: &str) -> Option<String> {
    String::from_utf8(decoded_bytes(text)?).ok()
}

/// The live text of each of `fields`, which are all of one object. `has_moved` tells the live values
/// that are known to go to another place.
pub fn live_texts(
    fields: &[Generated],
    live: &Value,
    has_moved: impl Fn(&[u8]) -> bool,
) -> Vec<Counterpart> {
    let Some(Twins { object, first, second }) = fields.first().map(|field| field.twins) else {
        return Vec::new();
    };
    let kind = object.identity.kind();
    let [first, second, live] = [first, second, live].map(|value| as_stored(kind, value));
    let vocabulary = Vocabulary::shared_by(document::strings(&first), document::strings(&second));
    let [ours, theirs] =
        [&first, &live].map(|value| document::leaves(value, TreeKind::Object, &vocabulary));
    let bytes_of = |pointer: &Pointer, text: &str| match is_base64(kind, pointer) {
        true => decoded_bytes(text),
        false => Some(text.as_bytes().to_vec()),
    };
    let paired = Paired::new(&ours, &theirs, |leaf| {
        bytes_of(&leaf.pointer, leaf.text).is_some_and(|bytes| has_moved(&bytes))
    });
    let indices: HashMap<_, _> =
        ours.iter().enumerate().map(|(index, leaf)| (&leaf.pointer, index)).collect();
    let live_text = |generated: &Generated| {
        let stored = stored_pointer(kind, &generated.field.pointer);
        match indices.get(&stored).map_or(Ok(None), |index| paired.partner(*index)) {
            Ok(Some((_, leaf))) if !leaf.text.is_empty() => Counterpart::Found(leaf.text.into())
                .decoded_by(|text| generated.read(&bytes_of(&leaf.pointer, text)?)),
            Ok(_) => Counterpart::New,
            Err(doubt) => Counterpart::Unsure(doubt),
        }
    };
    fields.iter().map(live_text).collect()
}

/// The object without what the API server adds, and with `stringData` moved into `data`.
fn as_stored(kind: Kind, value: &Value) -> Value {
    let mut stored = value.clone();
    let Some(map) = stored.as_object_mut() else { return stored };
    map.shift_remove("status");
    if let Some(Value::Object(metadata)) = map.get_mut("metadata") {
        metadata.shift_remove("managedFields");
    }
    if kind == Kind::SECRET {
        map.shift_remove("stringData");
        for (key, text) in Field::root(value).get("stringData").entries() {
            if !stored["data"].is_object() {
                stored["data"] = Value::Object(Default::default());
            }
            stored["data"][key] = BASE64_STANDARD.encode(text.str().unwrap_or_default()).into();
        }
    }
    stored
}

fn stored_pointer(kind: Kind, pointer: &Pointer) -> PointerBuf {
    match pointer.strip_prefix(Pointer::from_static("/stringData")) {
        Some(key) if kind == Kind::SECRET => Pointer::from_static("/data").concat(key),
        _ => pointer.to_buf(),
    }
}
