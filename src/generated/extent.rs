//! Finds where a live value ends in its line.
//!
//! Say that the render has `url=db://app:HOLE@db`, and the live line is `url=db://app:old-secret@db`.
//! The text before the hole shows where the live value starts. Its end must follow from the value's
//! shape or from the text after it. If neither is clear, the value is not guessed.

use std::ops::Range;

use itertools::Itertools;

use super::hole::{Counterpart, Doubt, Hole};
use super::sites::Site;
use super::tokens::{TokenClass, Vocabulary, special, tokens};

/// How far past a value the text is looked at. A longer reach would be quadratic in one long line.
const REACH: usize = 512;

/// A hole, with its place in the rendered text.
pub struct Placed<'a> {
    pub hole: &'a Hole,
    pub span: Range<usize>,
    /// Where the next hole starts, or the text ends.
    pub next: usize,
}

/// A hole, and the live site of the same role.
pub struct Extent<'a> {
    pub first: &'a str,
    pub placed: &'a Placed<'a>,
    pub site: &'a Site<'a>,
    pub live: &'a str,
    pub live_site: &'a Site<'a>,
}

impl<'a> Extent<'a> {
    /// Tries three readings, from the surest to the least sure.
    pub fn counterpart(&self, vocabulary: &Vocabulary) -> Counterpart {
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
        if matches!(hole.class, Some(TokenClass::Pem | TokenClass::Bcrypt | TokenClass::Uuid)) {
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
        if hole.class != Some(TokenClass::Word) || hole.is_short() {
            return None;
        }
        let after = &self.live[self.live_site.value.end..self.live_site.line_end];
        let is_ended = after.is_empty() || after.starts_with(['"', '\'']) || starts_an_entry(after);
        let words = tokens(&self.live[self.live_site.value.clone()]);
        let fitting =
            words.iter().filter(|word| vocabulary.lacks(word) && hole.has_shape_of(word.text));
        let only = fitting.exactly_one().ok()?;
        is_ended.then_some(only.text)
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

pub fn checked(hole: &Hole, value: &str) -> Counterpart {
    match value {
        "" => Counterpart::New,
        _ if hole.may_hide_a_change_in(value) => Counterpart::Unsure(Doubt::HiddenChange),
        _ => Counterpart::Found(value.into()),
    }
}
