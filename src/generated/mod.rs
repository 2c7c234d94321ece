//! What differs between two renders of one chart is generated. This finds those fields, and works
//! out which of their live values can be kept.

mod certificate;
mod keeping;
mod parts;

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::catalog::{Catalog, pods};
use crate::manifest::{Field, Kind, Object, Objects, Trace};
pub use certificate::Certificate;
pub use keeping::{Keeping, Standing};
use parts::Part;

/// In a name, these mark a value that is new each time on purpose.
const ON_PURPOSE: [&str; 5] = ["rollme", "roll-me", "roll_me", "restart", "timestamp"];
const SECRET_WORDS: [&str; 4] = ["password", "secret", "token", "key"];

pub struct Generated<'a> {
    pub object: &'a Object,
    pub field: Field<'a>,
    pub usage: Usage,
    encoding: Encoding,
    parts: Vec<Part>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Usage {
    /// It holds a password, a key or a certificate, or something that is made of one.
    Credential,
    /// A pod annotation that rolls the pods when other objects change.
    Checksum,
    /// Such as a name or a time. It follows a credential that it holds, and is otherwise left.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Encoding {
    Plain,
    Base64,
}

pub fn find<'a>(
    objects: &'a Objects,
    second: &Objects,
    catalog: &'a Catalog,
) -> Vec<Generated<'a>> {
    let others: HashMap<_, _> = second.iter().map(|it| (&it.identity, it)).collect();
    let mut found = Vec::new();
    for object in objects.iter() {
        let Some(other) = others.get(&object.identity).filter(|it| it.value() != object.value())
        else {
            continue;
        };
        for field in object.root().descendants() {
            let second = field
                .str()
                .and(Trace::new(object.value(), &field.pointer, other.value()).field.str());
            found.extend(second.and_then(|second| Generated::new(object, field, second, catalog)));
        }
    }
    join_derived(&mut found);
    // An object that the other render lacks has a generated name, which nothing may keep.
    let unpaired: Vec<_> = objects.iter().filter(|it| !others.contains_key(&it.identity)).collect();
    for generated in &mut found {
        if generated.random().any(|text| unpaired.iter().any(|it| it.identity.name.contains(text)))
        {
            generated.usage = Usage::Other;
        }
    }
    let has_credential = found.iter().any(|it| it.usage == Usage::Credential);
    found.retain(|_| has_credential);
    found
}

/// Two renders can agree by chance in a value's first or last character. A text that is made of
/// values which stand alone elsewhere is therefore taken whole.
fn join_derived(found: &mut [Generated]) {
    let alone = found.iter().filter_map(|it| match &it.parts[..] {
        [Part::Random { first, second }] if it.usage == Usage::Credential => {
            Some((first.clone(), second.clone()))
        }
        _ => None,
    });
    let alone: Vec<_> = alone.collect();
    let pairs: Vec<_> = alone.iter().map(|(first, second)| (&**first, &**second)).collect();
    for generated in found.iter_mut().filter(|it| it.parts.len() > 1) {
        let (first, second) =
            (generated.text(), generated.parts.iter().map(Part::second).collect());
        if keeping::substitute(&first, &pairs) == second {
            generated.parts = vec![Part::Random { first, second }];
        }
    }
}

/// Those that are credentials, or that follow from one.
pub fn fields<'a>(
    objects: &'a Objects,
    second: &Objects,
    catalog: &'a Catalog,
) -> Vec<Generated<'a>> {
    let found = find(objects, second, catalog);
    let credentials =
        found.iter().filter(|it| it.usage == Usage::Credential).flat_map(Generated::random);
    let credentials: Vec<_> = credentials.map(String::from).collect();
    let follows =
        |it: &Generated| it.random().any(|text| credentials.iter().any(|it| text.contains(it)));
    found.into_iter().filter(|it| it.usage != Usage::Other || follows(it)).collect()
}

impl<'a> Generated<'a> {
    fn new(
        object: &'a Object,
        field: Field<'a>,
        second: &str,
        catalog: &'a Catalog,
    ) -> Option<Self> {
        let first = field.str().filter(|first| *first != second)?;
        let is_encoded = field.key() == "caBundle"
            || field.pointer.as_str().starts_with(if object.is(Kind::SECRET) {
                "/data/"
            } else {
                "/binaryData/"
            });
        // What is no text stays as it is written, and is random as a whole.
        let (encoding, parts) =
            match Encoding::Base64.decode(first).zip(Encoding::Base64.decode(second)) {
                Some((first, second)) if is_encoded => {
                    (Encoding::Base64, parts::split(&first, &second))
                }
                _ if is_encoded => (
                    Encoding::Plain,
                    vec![Part::Random { first: first.into(), second: second.into() }],
                ),
                _ => (Encoding::Plain, parts::split(first, second)),
            };
        let mut generated = Self { object, field, usage: Usage::Other, encoding, parts };
        generated.usage = generated.usage(catalog);
        Some(generated)
    }

    fn usage(&self, catalog: &'a Catalog) -> Usage {
        let (object, pointer) = (self.object, &self.field.pointer);
        let holder = object.root().follow(pointer.parent().unwrap_or(pointer));
        let variable = holder.get("name").str().filter(|_| self.field.key() == "value");
        let name = variable.map_or(self.field.key(), Into::into).to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let is_time = self
            .random()
            .all(|text| text.chars().all(|it| it.is_ascii_digit() || "-:.TZ+= m".contains(it)));
        let is_digest = self
            .random()
            .all(|text| text.len() >= 32 && text.bytes().all(|it| it.is_ascii_hexdigit()));
        let is_data = ["/data/", "/stringData/", "/binaryData/"]
            .iter()
            .any(|it| pointer.as_str().starts_with(it));
        if object.is(Kind::SECRET) && is_data
            || self.random().any(|text| text.starts_with("-----BEGIN "))
        {
            Usage::Credential
        } else if has(&ON_PURPOSE) || is_time && !has(&SECRET_WORDS) {
            Usage::Other
        } else if pods(object, catalog).iter().any(|pod| pod.annotations.pointer == holder.pointer)
        {
            if is_digest || has(&["checksum", "hash"]) { Usage::Checksum } else { Usage::Other }
        } else if is_data
            || variable.is_some()
            || object.identity.kind().is_custom() && has(&SECRET_WORDS)
        {
            Usage::Credential
        } else {
            Usage::Other
        }
    }

    fn random(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| {
            if let Part::Random { first, .. } = part { Some(&**first) } else { None }
        })
    }

    /// Whether it is in base64 in a live Secret, though it is written as text.
    fn is_string_data(&self) -> bool {
        self.object.is(Kind::SECRET) && self.field.pointer.as_str().starts_with("/stringData/")
    }

    /// The text of what a live object holds at this place.
    pub fn read(&self, live: &Value) -> Option<String> {
        let encoding = if self.is_string_data() { Encoding::Base64 } else { self.encoding };
        encoding.decode(live.as_str()?).filter(|text| !text.is_empty())
    }

    pub fn written(&self, text: &str) -> String {
        match self.encoding {
            Encoding::Plain => text.into(),
            Encoding::Base64 => BASE64_STANDARD.encode(text),
        }
    }

    pub fn text(&self) -> String {
        self.parts.iter().map(Part::first).collect()
    }
}

impl Encoding {
    fn decode(self, text: &str) -> Option<String> {
        match self {
            Self::Plain => Some(text.into()),
            Self::Base64 => {
                String::from_utf8(BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?).ok()
            }
        }
    }
}
