//! Reads the live value of each hole out of lines of text.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use super::hole::{Counterpart, Doubt, Hole};
use super::roles::Pairing;
use super::sites::{self, Site, Sites};
use super::tokens::{Class, Vocabulary, special, tokens};
use crate::masking::mask::looks_secret;

/// How far past a value the text is looked at. A longer reach would be quadratic in one long line.
const REACH: usize = 512;

/// A hole, with its place in the rendered text.
pub struct Placed<'a> {
    pub hole: &'a Hole,
    pub span: Range<usize>,
    /// Where the next hole starts, or the text ends.
    pub next: usize,
}

/// One for each of `holes`.
pub fn counterparts(first: &str, second: &str, holes: &[Placed], live: &str) -> Vec<Counterpart> {
    if let [only] = holes
        && only.hole.is_whole
        && let Some(whole) = whole_value(first, only, live)
    {
        return vec![whole];
    }
    let vocabulary = Vocabulary::shared_by([first], [second]);
    let (ours, theirs) = (Sites::of(first, &vocabulary), Sites::of(live, &vocabulary));
    let pairings = sites::pair(&ours, &theirs, &vocabulary);
    let removed = Removed::among(&ours, &theirs, &pairings, &vocabulary);
    let counterpart = |placed: &Placed| {
        let Some(index) = ours.index_of(placed.span.start) else {
            return Counterpart::Unsure(Doubt::Role);
        };
        let site = &ours.all[index];
        match pairings[index] {
            Pairing::Same(partner) => {
                let reading =
                    Reading { first, placed, site, live, live_site: &theirs.all[partner] };
                reading.counterpart(&vocabulary)
            }
            Pairing::Unsure => Counterpart::Unsure(Doubt::Role),
            Pairing::New if removed.may_be(site, placed.hole) => {
                Counterpart::Unsure(Doubt::Renamed)
            }
            Pairing::New => Counterpart::New,
        }
    };
    let mut found = holes.iter().map(counterpart).collect_vec();
    // Values that are only listed, as in `a,b,c`, have nothing but their position.
    for (index, pair) in holes.windows(2).enumerate() {
        if first[pair[0].span.end..pair[1].span.start].chars().all(|mark| ",; ".contains(mark)) {
            for counterpart in &mut found[index..=index + 1] {
                if let Counterpart::Found(value) = counterpart {
                    *counterpart = Counterpart::AtSamePosition(std::mem::take(value));
                }
            }
        }
    }
    found
}

/// The live value, where the structure around the text already tells its extent.
fn whole_value(first: &str, Placed { hole, span, .. }: &Placed, live: &str) -> Option<Counterpart> {
    let value = live.strip_prefix(&first[..span.start])?.strip_suffix(&first[span.end..])?;
    Some(checked(hole, value))
}

fn checked(hole: &Hole, value: &str) -> Counterpart {
    match value {
        "" => Counterpart::New,
        _ if hole.may_hide_a_change_in(value) => Counterpart::Unsure(Doubt::HiddenChange),
        _ => Counterpart::Found(value.into()),
    }
}

/// The live values that have no place in the render.
#[derive(Default)]
struct Removed<'a> {
    has_a_secret: bool,
    keys: HashSet<&'a str>,
    lengths_with_a_key: HashSet<usize>,
    lengths_without_a_key: HashSet<usize>,
}

impl<'a> Removed<'a> {
    fn among(
        rendered: &Sites,
        live: &Sites<'a>,
        pairings: &[Pairing],
        vocabulary: &Vocabulary,
    ) -> Self {
        let taken: HashSet<_> = pairings
            .iter()
            .filter_map(|pairing| match pairing {
                Pairing::Same(index) => Some(*index),
                Pairing::New | Pairing::Unsure => None,
            })
            .collect();
        // A value whose key stays has only lost its entry, as when a user leaves a list.
        let staying: HashSet<_> =
            rendered.all.iter().filter(|site| site.is_keyed).map(Site::full_key).collect();
        let keys: HashSet<_> = rendered.all.iter().map(|site| site.key).collect();
        let goes = |(index, site): &(usize, &Site)| {
            !keys.contains(site.key) && site.is_keyed
                || !taken.contains(index) && !staying.contains(&site.full_key())
        };
        let mut removed = Self::default();
        for (index, site) in live.all.iter().enumerate().filter(goes) {
            // What is the key of the next value is no value itself.
            let is_a_key = live
                .all
                .get(index + 1)
                .is_some_and(|next| next.is_keyed && next.end == site.value.end);
            let words = tokens(&live.text[site.value.clone()]);
            for word in words.iter().filter(|word| vocabulary.lacks(word)) {
                if site.is_keyed {
                    removed.has_a_secret |= looks_secret(site.key);
                    removed.keys.insert(site.key);
                    removed.lengths_with_a_key.insert(word.text.len());
                } else if !is_a_key {
                    removed.lengths_without_a_key.insert(word.text.len());
                }
            }
        }
        removed
    }

    /// Whether a hole with a new role may be one of these under another name. Two keys that are not
    /// secret words are taken for the names of two users.
    fn may_be(&self, site: &Site, hole: &Hole) -> bool {
        let has_length = |lengths: &HashSet<usize>| match hole.class {
            Some(Class::Word | Class::Uuid | Class::Bcrypt | Class::Base64) => {
                lengths.contains(&hole.first.len())
            }
            _ => !lengths.is_empty(),
        };
        if !site.is_keyed {
            return has_length(&self.lengths_with_a_key) || has_length(&self.lengths_without_a_key);
        }
        (self.has_a_secret && looks_secret(site.key))
            || self.keys.contains(site.key)
            || (hole.class.is_some() && has_length(&self.lengths_without_a_key))
    }
}

/// A hole, and the live site of the same role.
struct Reading<'a> {
    first: &'a str,
    placed: &'a Placed<'a>,
    site: &'a Site<'a>,
    live: &'a str,
    live_site: &'a Site<'a>,
}

impl<'a> Reading<'a> {
    fn counterpart(&self, vocabulary: &Vocabulary) -> Counterpart {
        let hole = self.placed.hole;
        let gap = &self.first[self.site.end..self.placed.span.start];
        let rest = self.live[self.live_site.end..self.live_site.line_end].strip_prefix(gap);
        let value = rest
            .and_then(|rest| self.of_the_same_shape(rest).or_else(|| self.of_another_shape(rest)));
        match value.map(|value| checked(hole, value)) {
            Some(Counterpart::Unsure(doubt)) if hole.is_whole => Counterpart::Unsure(doubt),
            Some(found @ (Counterpart::Found(_) | Counterpart::New)) => found,
            _ => self
                .among_changed_text(vocabulary)
                .map_or(Counterpart::Unsure(Doubt::Extent), |value| checked(hole, value)),
        }
    }

    /// The fixed text after the hole, up to the next hole or the end of the line.
    fn following(&self) -> &'a str {
        let Placed { span, next, .. } = self.placed;
        &self.first[span.end..self.site.line_end.clamp(span.end, *next)]
    }

    fn is_last_in_line(&self) -> bool {
        self.placed.next >= self.site.line_end
    }

    /// A value that the chart could have generated, with a clear end.
    fn of_the_same_shape(&self, rest: &'a str) -> Option<&'a str> {
        let (hole, following) = (self.placed.hole, self.following());
        if matches!(hole.class, Some(Class::Pem | Class::Bcrypt | Class::Uuid)) {
            let (class, length) = special(rest)?;
            return (Some(class) == hole.class).then(|| &rest[..length]);
        }
        let (value, after) = rest.split_at_checked(hole.length()?)?;
        if !hole.has_shape_of(value) {
            return None;
        }
        let is_word = hole.class.is_some();
        let ends_alike = match following.chars().next() {
            None => after.is_empty() || !self.is_last_in_line(),
            Some(next) if is_word && !next.is_alphanumeric() => after.starts_with(next),
            Some(_) => after.starts_with(following),
        };
        (ends_alike || is_word && (after.is_empty() || starts_an_entry(after))).then_some(value)
    }

    /// A value that a user has set, or that had another length. The text after it must end it.
    fn of_another_shape(&self, rest: &'a str) -> Option<&'a str> {
        let following = self.following();
        let is_plain =
            |character: char| character.is_alphanumeric() || "-_.~%+".contains(character);
        let after = rest.trim_start_matches(is_plain);
        if let Some(end) = following.chars().next().filter(|end| "@\"'<".contains(*end))
            && after.starts_with(end)
        {
            let count = |text: &str| {
                text.chars()
                    .take(REACH)
                    .take_while(|next| *next != ' ')
                    .filter(|next| *next == end)
                    .count()
            };
            if count(after) == count(&self.first[self.placed.span.end..self.site.line_end]) {
                return Some(&rest[..rest.len() - after.len()]);
            }
        }
        let value = if self.is_last_in_line() {
            rest.strip_suffix(following)?
        } else {
            let is_ended = following.len() > 1 && after.starts_with(following);
            is_ended.then(|| &rest[..rest.len() - after.len()])?
        };
        let holds_an_entry = value.char_indices().any(|(at, _)| starts_an_entry(&value[at..]));
        (!holds_an_entry).then_some(value)
    }

    /// The one word of the right shape after the key, where a prefix, a suffix or the quotes differ.
    fn among_changed_text(&self, vocabulary: &Vocabulary) -> Option<&'a str> {
        let hole = self.placed.hole;
        if hole.class != Some(Class::Word) || hole.is_short() {
            return None;
        }
        let after = &self.live[self.live_site.value.end..self.live_site.line_end];
        let is_ended = after.is_empty() || after.starts_with(['"', '\'']) || starts_an_entry(after);
        let words = tokens(&self.live[self.live_site.value.clone()]);
        let mut fitting =
            words.iter().filter(|word| vocabulary.lacks(word) && hole.has_shape_of(word.text));
        let only = fitting.next().filter(|_| is_ended && fitting.next().is_none())?;
        Some(only.text)
    }
}

/// Whether `text` starts with white space, or with another pair such as `&sslmode=`.
fn starts_an_entry(text: &str) -> bool {
    let is_in_key = |character: char| character.is_alphanumeric() || "-_. ".contains(character);
    let key = text.strip_prefix(['&', ';', ',', '?']).or_else(|| text.strip_prefix("\\u0026"));
    let is_pair = key.is_some_and(|key| {
        key.starts_with(is_in_key) && key.trim_start_matches(is_in_key).starts_with(['=', ':'])
    });
    is_pair || text.starts_with([' ', '\t'])
}
