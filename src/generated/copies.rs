//! The forms in which a chart writes one value into several places.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha2::{Digest, Sha256, Sha512};

use super::difference::Difference;
use super::hole::Hole;
use super::tokens::TokenClass;

const QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// A copy is at nearly the same place in both renders. Escapes before it can move it this far.
const MAX_DRIFT: usize = 4096;

/// What one of Helm's template functions makes of a value. Base64 is no form, because a template
/// is decoded wherever it holds base64.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// `urlquery`
    UrlQuery,
    /// `quote`, without the quotes
    Quoted,
    /// `toJson`, without the quotes
    Json,
    /// YAML or SQL, between single quotes
    SingleQuoted,
    Sha1,
    Sha256,
    Sha512,
}

impl Form {
    pub const ESCAPES: [Self; 5] =
        [Self::Plain, Self::UrlQuery, Self::Quoted, Self::Json, Self::SingleQuoted];
    pub const DIGESTS: [Self; 3] = [Self::Sha1, Self::Sha256, Self::Sha512];

    pub fn encode(self, value: &str) -> String {
        match self {
            Self::Plain => value.into(),
            Self::UrlQuery => utf8_percent_encode(value, QUERY).to_string().replace("%20", "+"),
            Self::Quoted => {
                let quoted = serde_json::Value::from(value).to_string();
                quoted[1..quoted.len() - 1].into()
            }
            Self::Json => Self::Quoted
                .encode(value)
                .replace('&', "\\u0026")
                .replace('<', "\\u003c")
                .replace('>', "\\u003e"),
            Self::SingleQuoted => value.replace('\'', "''"),
            Self::Sha1 => hex::encode(sha1::Sha1::digest(value)),
            Self::Sha256 => hex::encode(Sha256::digest(value)),
            Self::Sha512 => hex::encode(Sha512::digest(value)),
        }
    }

    /// `None` for a digest, and for a text that `encode` cannot give.
    pub fn decode(self, text: &str) -> Option<String> {
        let value = match self {
            Self::Plain => text.into(),
            Self::UrlQuery => {
                percent_decode_str(&text.replace('+', " ")).decode_utf8().ok()?.into()
            }
            Self::Quoted | Self::Json => serde_json::from_str(&format!("\"{text}\"")).ok()?,
            Self::SingleQuoted => text.replace("''", "'"),
            Self::Sha1 | Self::Sha256 | Self::Sha512 => return None,
        };
        (self.encode(&value) == text).then_some(value)
    }

    pub fn is_digest(self) -> bool {
        Self::DIGESTS.contains(&self)
    }
}

/// One text that a value can be written as.
pub struct Spelling {
    /// The value, as the second render has it.
    pub value: String,
    /// Each form that gives this text. For letters and digits, all escapes do.
    pub forms: Vec<Form>,
    /// The same spelling in the first render, for each of `forms`.
    in_first: Vec<String>,
}

/// The values whose extent is certain, by how the second render can spell them.
///
/// The second render is the common one: Helm 3 does not show the hooks of the first.
#[derive(Default)]
pub struct Dictionary {
    spellings: HashMap<String, Spelling>,
    /// Finds all spellings but the digests.
    finder: Option<AhoCorasick>,
}

impl Dictionary {
    pub fn of<'a>(holes: impl Iterator<Item = &'a Hole>) -> Self {
        let is_certain = |hole: &&Hole| match hole.class {
            _ if hole.is_time || hole.is_short() => false,
            Some(TokenClass::Word | TokenClass::Uuid) => true,
            Some(_) => false,
            None => hole.is_whole,
        };
        let mut holes = holes.filter(is_certain).unique_by(|hole| &hole.second).collect_vec();
        let all = Self::with(&holes, MatchKind::Standard);
        holes.retain(|hole| !all.has_another_in(&hole.second));
        Self::with(&holes, MatchKind::LeftmostLongest)
    }

    fn with(holes: &[&Hole], kind: MatchKind) -> Self {
        let mut spellings = HashMap::new();
        let forms = Form::ESCAPES.into_iter().chain(Form::DIGESTS);
        let all = holes.iter().cartesian_product(forms);
        let all = all.map(|(hole, form)| (hole, form, form.encode(&hole.second)));
        // A text that is both a value and a copy of another value counts as the copy.
        let (as_it_is, changed): (Vec<_>, Vec<_>) =
            all.partition(|(hole, _, text)| *text == hole.second);
        for (hole, form, text) in changed.into_iter().chain(as_it_is) {
            let spelling = spellings.entry(text).or_insert_with(|| Spelling {
                value: hole.second.clone(),
                forms: Vec::new(),
                in_first: Vec::new(),
            });
            if spelling.value == hole.second {
                spelling.forms.push(form);
                spelling.in_first.push(form.encode(&hole.first));
            }
        }
        let escaped = spellings.iter().filter(|(_, spelling)| !spelling.forms[0].is_digest());
        let mut builder = AhoCorasick::builder();
        // The other kinds take longer to build than all searches together.
        builder.match_kind(kind).kind(Some(AhoCorasickKind::ContiguousNFA));
        let finder = builder.build(escaped.map(|(text, _)| text)).ok();
        Self { spellings, finder }
    }

    /// Whether `value` is made of another value: its digest, say, or the value after a prefix.
    fn has_another_in(&self, value: &str) -> bool {
        let inside = self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(value));
        let mut parts = inside.map(|found| &value[found.range()]).chain([value]);
        parts.any(|part| self.get(part).is_some_and(|spelling| spelling.value != value))
    }

    pub fn get(&self, second: &str) -> Option<&Spelling> {
        self.spellings.get(second)
    }

    /// Each value in a text of the second render.
    pub fn values_in<'a>(&'a self, second: &'a str) -> impl Iterator<Item = &'a str> {
        let inside = self.finder.iter().flat_map(move |finder| finder.find_iter(second));
        inside.map(move |found| &*self.spellings[&second[found.range()]].value)
    }

    /// Where both renders of a text have a copy of the same value.
    pub fn copies_in(&self, first: &str, second: &str) -> Vec<Difference> {
        let mut copies: Vec<Difference> = Vec::new();
        for found in self.finder.iter().flat_map(|finder| finder.find_iter(second)) {
            let (done_first, done_second) =
                copies.last().map_or((0, 0), |last| (last.first.end, last.second.end));
            let reach = done_first + (found.end() - done_second) + MAX_DRIFT;
            let near = &first.as_bytes()[done_first..reach.min(first.len())];
            let place = |spelling: &String| {
                let start = done_first + memchr::memmem::find(near, spelling.as_bytes())?;
                Some(start..start + spelling.len())
            };
            let mut places = self.spellings[&second[found.range()]].in_first.iter().dedup();
            if let Some(first) = places.find_map(place) {
                copies.push(Difference { first, second: found.range() });
            }
        }
        copies
    }
}
