//! What can be told about a document without parsing it. Each answer may be "don't know", and is
//! never wrong.

use std::collections::HashSet;
use std::iter::zip;

use itertools::Itertools;
use memchr::{memchr_iter, memchr2_iter, memchr3_iter, memmem};

#[derive(Debug, PartialEq)]
pub struct Header<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
}

/// The `apiVersion` and `kind` of a plain block map that is no list of objects.
pub fn sniff(text: &str) -> Option<Header<'_>> {
    let (mut api_version, mut kind) = (None, None);
    for (key, section) in sections(text)? {
        let slot = match key {
            "apiVersion" => &mut api_version,
            "kind" => &mut kind,
            "items" => return None,
            _ => continue,
        };
        if slot.replace(lone_word(&section[key.len() + 1..])?).is_some() {
            return None;
        }
    }
    Some(Header { api_version: api_version?, kind: kind? })
}

/// Each top-level key with its text, if every line in column 0 is a bare key, a list item or a
/// comment. What comes before the first key is in no section.
fn sections(text: &str) -> Option<Vec<(&str, &str)>> {
    if has_unusual_line_break(text) {
        return None;
    }
    let text = without_leading_filler(text);
    let mut keys = vec![(0, bare_key(text)?)];
    for start in later_unindented_lines(text.as_bytes()) {
        match &text.as_bytes()[start..] {
            [b'-', b' ', ..] | [b'#' | b'\n' | b'\r', ..] => {}
            _ => keys.push((start, bare_key(&text[start..])?)),
        }
    }
    let ends = keys.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    Some(keys.iter().zip(ends).map(|(&(start, key), end)| (key, &text[start..end])).collect())
}

/// Where each line but the first starts, unless with a blank.
fn later_unindented_lines(bytes: &[u8]) -> impl Iterator<Item = usize> {
    const BLOCK: usize = 256;
    let starts_line = |(&before, &byte): (&u8, &u8)| (before == b'\n') & (byte != b' ');
    let shifted = bytes.get(1..).unwrap_or_default();
    let blocks = zip(bytes.chunks(BLOCK), shifted.chunks(BLOCK)).map(|(a, b)| zip(a, b));
    zip((1..).step_by(BLOCK), blocks)
        // Most blocks have none. Without an early exit, the compiler tests many bytes at once.
        .filter(move |(_, pairs)| pairs.clone().fold(false, |any, pair| any | starts_line(pair)))
        .flat_map(move |(offset, pairs)| pairs.positions(starts_line).map(move |at| offset + at))
}

/// Whether a key or value of `text` could be `word`, however it is spelt.
pub fn may_hold(text: &str, word: &str) -> bool {
    let bytes = text.as_bytes();
    let is_edge = |index: usize| {
        bytes.get(index).is_none_or(|byte| !byte.is_ascii_alphanumeric() && !b"_./".contains(byte))
    };
    let is_escape =
        |at: usize| matches!(bytes.get(at + 1), Some(b'x' | b'u' | b'U' | b'\n' | b'\r'));
    memmem::find_iter(bytes, word).any(|at| is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()))
        || memchr_iter(b'\\', bytes).any(is_escape)
        || memmem::find(bytes, b"binary").is_some()
}

/// For each text, whether it may define an anchor that is used, or use one.
pub fn may_use_anchors(texts: &[&str]) -> Vec<bool> {
    let marks = |text| {
        let marks = memchr2_iter(b'&', b'*', str::as_bytes(text))
            .map(|at| (text.as_bytes()[at], anchor_name(&text[at + 1..])));
        marks.filter(|(_, name)| !name.is_empty()).collect()
    };
    let marks: Vec<Vec<(u8, &str)>> = texts.iter().copied().map(marks).collect();
    let all: HashSet<_> = marks.iter().flatten().collect();
    let is_paired =
        |&(_, name): &(u8, &str)| all.contains(&(b'&', name)) && all.contains(&(b'*', name));
    marks.iter().map(|marks| marks.iter().any(is_paired)).collect()
}

fn anchor_name(text: &str) -> &str {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    &text[..text.len() - rest.len()]
}

fn bare_key(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let key = &line[..line.len() - rest.len()];
    (!key.is_empty() && matches!(rest.as_bytes(), [b':'] | [b':', b' ' | b'\n' | b'\r', ..]))
        .then_some(key)
}

/// The one word on the first line of a value, if nothing continues it.
fn lone_word(value: &str) -> Option<&str> {
    let mut lines = value.lines();
    let word = lines.next()?.trim_matches(' ');
    let is_word = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"./-".contains(&b));
    (is_word && super::scalar::stays_text(word) && lines.all(is_filler)).then_some(word)
}

pub(super) fn without_leading_filler(text: &str) -> &str {
    let filler = text.split_inclusive('\n').take_while(|line| is_filler(line));
    &text[filler.map(str::len).sum()..]
}

pub(super) fn is_filler(line: &str) -> bool {
    line.trim_start_matches([' ', '\r', '\n']).chars().next().is_none_or(|first| first == '#')
}

/// YAML 1.1 also breaks lines at a lone CR, NEL, LS and PS.
fn has_unusual_line_break(text: &str) -> bool {
    memchr3_iter(b'\r', 0xc2, 0xe2, text.as_bytes()).any(|at| {
        let rest = &text[at..];
        rest.starts_with(['\r', '\u{85}', '\u{2028}', '\u{2029}']) && !rest.starts_with("\r\n")
    })
}
