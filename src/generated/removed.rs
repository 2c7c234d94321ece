//! A generated value with no live counterpart is new, unless it is an old value under another name.
//! That may be so only if a live value of the same look has lost its place.

use std::collections::HashSet;

use super::hole::Hole;
use super::roles::Pairing;
use super::sites::{Site, Sites};
use super::tokens::{TokenClass, Vocabulary, tokens};
use crate::masking::mask::looks_secret;

/// The live values that have no place in the render.
#[derive(Default)]
pub struct Removed<'a> {
    has_a_secret: bool,
    keys: HashSet<&'a str>,
    lengths_with_a_key: HashSet<usize>,
    lengths_without_a_key: HashSet<usize>,
}

impl<'a> Removed<'a> {
    pub fn among(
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
    pub fn may_be(&self, site: &Site, hole: &Hole) -> bool {
        let has_length = |lengths: &HashSet<usize>| match hole.class {
            Some(TokenClass::Word | TokenClass::Uuid | TokenClass::Bcrypt | TokenClass::Base64) => {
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
