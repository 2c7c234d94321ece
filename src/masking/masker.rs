//! The one place that every report and snapshot passes through. It masks a secret by where it
//! stands, by its name, by its shape and by its value.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;
use serde_json::Value;

use super::SecretValues;
use super::finder::Finder;
use super::mask::{self, CHANGED, WITHHELD, looks_secret};
use super::secret_shapes::{credentials, is_harmless, names_a_secret, secret_settings};
use crate::findings::Finding;
use crate::manifest::{Field, Glob, Kind, PointerBuf};

/// A shorter value is masked only where it is a whole word.
const MIN_BYTES_INSIDE_A_WORD: usize = 8;
/// The same in a text that is likely to quote a value.
const MIN_BYTES_INSIDE_A_QUOTED_WORD: usize = 5;

pub struct Masker<'a> {
    known: SecretValues,
    spellings: Finder,
    min_bytes_inside_a_word: usize,
    /// The env variables whose values the user wants to see.
    revealed: &'a [Glob],
}

/// How much of a text must stay out of a snapshot.
#[derive(Clone, Copy)]
pub enum Secrecy {
    None,
    /// The parts whose shape gives them away. Those can be found again in another text.
    ByShape,
    Whole,
}

/// It knows no value, and masks by name and shape alone.
impl Default for Masker<'_> {
    fn default() -> Self {
        Self::new(SecretValues::default(), &[])
    }
}

impl<'a> Masker<'a> {
    pub fn new(known: SecretValues, revealed: &'a [Glob]) -> Self {
        let spellings = Finder::new(known.spellings());
        Self { known, spellings, min_bytes_inside_a_word: MIN_BYTES_INSIDE_A_WORD, revealed }
    }

    /// For a text that may quote any of `values`, however short or common that is.
    pub fn for_quotes_of(values: impl Iterator<Item = String>) -> Self {
        let mut known = SecretValues::default();
        values.for_each(|value| known.add_always(&value));
        Self { min_bytes_inside_a_word: MIN_BYTES_INSIDE_A_QUOTED_WORD, ..Self::new(known, &[]) }
    }

    /// An object as it may be shown.
    pub fn object(&self, object: &Value) -> Value {
        let mut masked = self.fields(object);
        self.change(&mut Value::Null, &mut masked);
        masked
    }

    /// An object without the fields that are secret as a whole. `change` masks inside the others.
    pub fn fields(&self, object: &Value) -> Value {
        let mut masked = mask::masked(object);
        if !self.revealed.is_empty() && object["kind"] != Kind::SECRET.name {
            self.reveal(&mut masked, object);
        }
        self.by_name(&masked)
    }

    /// An object without the values whose names say that they are secret.
    pub fn by_name(&self, object: &Value) -> Value {
        let mut masked = object.clone();
        if object["kind"] != Kind::CRD.name {
            self.mask_by_name(&mut masked);
        }
        masked
    }

    /// Masks inside the texts of a field's two versions, and marks each secret that is new.
    pub fn change(&self, before: &mut Value, after: &mut Value) {
        let (was_there, mut old) = (!before.is_null(), HashSet::new());
        self.mask_numbers(before);
        self.mask_numbers(after);
        for_each_text(before, &mut |text| {
            *text = replaced(text, self.spans(text), |secret| {
                old.insert(secret.to_owned());
                WITHHELD
            });
        });
        let marker =
            |secret: &str| if was_there && !old.contains(secret) { CHANGED } else { WITHHELD };
        for_each_text(after, &mut |text| *text = replaced(text, self.spans(text), marker));
    }

    /// A sentence of ours. `name=value` in there is a flag of ours, so it is left alone.
    pub fn sentence(&self, text: &str) -> String {
        replaced(text, [self.known_spans(text), credentials(text)].concat(), |_| WITHHELD)
    }

    /// What another program has said. It may quote any setting.
    pub fn quotation(&self, text: &str) -> String {
        replaced(text, self.spans(text), |_| WITHHELD)
    }

    pub fn pointer(&self, pointer: &PointerBuf) -> PointerBuf {
        PointerBuf::from_tokens(pointer.tokens().map(|token| self.sentence(&token.decoded())))
    }

    pub fn finding(&self, finding: &mut Finding) {
        finding.path = self.pointer(&finding.path);
        for text in
            finding.advice.iter_mut().map(|advice| &mut advice.text).chain([&mut finding.message])
        {
            *text = self.sentence(text);
        }
    }

    pub fn secrecy(&self, text: &str) -> Secrecy {
        if self.spans(text).is_empty() {
            Secrecy::None
        } else if self.known_spans(&without_shapes(text)).is_empty() {
            Secrecy::ByShape
        } else {
            Secrecy::Whole
        }
    }

    /// A secret of digits alone is a number in YAML, unless it has quotes.
    fn mask_numbers(&self, value: &mut Value) {
        match value {
            Value::Number(number) if !self.known_spans(&number.to_string()).is_empty() => {
                *value = number.to_string().into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_numbers(item)),
            Value::Object(map) => map.values_mut().for_each(|child| self.mask_numbers(child)),
            _ => {}
        }
    }

    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        // A secret can be a word of our own markers, such as `changed`.
        if text == WITHHELD || text == CHANGED {
            return Vec::new();
        }
        let settings = secret_settings(text)
            .into_iter()
            .filter(|span| !self.known.is_public(&text[span.clone()]));
        settings.chain(self.known_spans(text)).chain(credentials(text)).collect()
    }

    fn known_spans(&self, text: &str) -> Vec<Range<usize>> {
        let counts = |span: &Range<usize>| {
            let is_inside_a_word = text[..span.start].ends_with(char::is_alphanumeric)
                || text[span.end..].starts_with(char::is_alphanumeric);
            span.len() >= self.min_bytes_inside_a_word || !is_inside_a_word
        };
        self.spellings.spans_in(text).filter(counts).collect()
    }

    fn reveal(&self, masked: &mut Value, object: &Value) {
        let is_revealed = |pointer: &PointerBuf| {
            let Some((holder, key)) = pointer.split_back() else { return false };
            let (key, holder) = (key.decoded(), Field::root(object).follow(holder));
            let name = holder.value["name"].as_str().filter(|_| key == "value").unwrap_or(&key);
            let is_env =
                holder.pointer.tokens().any(|step| mask::is_env(&step.decoded().to_lowercase()));
            is_env
                && !holder.value.is_array()
                && !looks_secret(name)
                && self.revealed.iter().any(|glob| glob.matches(name))
        };
        let withheld = Field::root(masked).descendants().filter(|field| *field.value == WITHHELD);
        for pointer in withheld.map(|field| field.pointer).filter(is_revealed).collect_vec() {
            _ = pointer.assign(masked, Field::root(object).follow(&pointer).value.clone());
        }
    }

    fn is_secret_under(&self, name: &str, value: &Value) -> bool {
        match value {
            Value::String(text) => {
                names_a_secret(name) && !is_harmless(text) && !self.known.is_public(text)
            }
            // `tokenLifetime: 3600` is no token.
            Value::Number(_) => {
                names_a_secret(name)
                    && mask::words_of(name).last().is_some_and(|last| looks_secret(last))
            }
            _ => false,
        }
    }

    /// Masks `password: …` in a map, and `["--password", "…"]` in a list.
    fn mask_by_name(&self, value: &mut Value) {
        let mask_under = |name: Option<&str>, child: &mut Value| match name {
            Some(name) if self.is_secret_under(name, child) => *child = WITHHELD.into(),
            _ => self.mask_by_name(child),
        };
        match value {
            Value::Object(map) => {
                map.iter_mut().for_each(|(key, child)| mask_under(Some(key), child))
            }
            Value::Array(items) => {
                let mut flag: Option<String> = None;
                for item in items {
                    let own_flag =
                        item.as_str().filter(|text| text.starts_with('-')).map(String::from);
                    mask_under(
                        flag.as_deref().filter(|flag| own_flag.is_none() && !flag.contains('=')),
                        item,
                    );
                    flag = own_flag;
                }
            }
            _ => {}
        }
    }
}

/// `text` without the secrets that its shape gives away. This depends on nothing but the text.
pub fn without_shapes(text: &str) -> String {
    replaced(text, [secret_settings(text), credentials(text)].concat(), |_| WITHHELD)
}

/// Keys count as texts too.
fn for_each_text(value: &mut Value, edit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => edit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_text(item, edit)),
        Value::Object(map) => {
            for (mut key, mut child) in std::mem::take(map) {
                edit(&mut key);
                for_each_text(&mut child, edit);
                map.insert(key, child);
            }
        }
        _ => {}
    }
}

/// Spans that overlap get one marker.
fn replaced(
    text: &str,
    mut spans: Vec<Range<usize>>,
    mut marker: impl FnMut(&str) -> &'static str,
) -> String {
    spans.sort_by_key(|span| span.start);
    let joined = spans.into_iter().coalesce(|first, next| {
        if next.start <= first.end {
            Ok(first.start..first.end.max(next.end))
        } else {
            Err((first, next))
        }
    });
    let (mut result, mut copied) = (String::new(), 0);
    for span in joined {
        result += &text[copied..span.start];
        copied = span.end;
        result += marker(&text[span]);
    }
    result + &text[copied..]
}
