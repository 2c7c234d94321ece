//! Finds many texts inside another, however long they are and however many start alike.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use aho_corasick::AhoCorasick;

/// Only the start of each text goes into the automaton, which would be huge otherwise.
const PREFIX_BYTES: usize = 12;

pub struct Finder {
    texts: HashSet<String>,
    prefixes: AhoCorasick,
    /// For each prefix, the lengths of the texts that start with it.
    lengths: Vec<BTreeSet<usize>>,
}

impl Finder {
    pub fn new(texts: HashSet<String>) -> Self {
        let mut by_prefix = BTreeMap::<_, BTreeSet<_>>::new();
        for text in &texts {
            let prefix = &text.as_bytes()[..text.len().min(PREFIX_BYTES)];
            by_prefix.entry(prefix).or_default().insert(text.len());
        }
        let prefixes = AhoCorasick::new(by_prefix.keys())
            .expect("the input is smaller than the limits of the automaton");
        Self { prefixes, lengths: by_prefix.into_values().collect(), texts }
    }

    /// They may overlap.
    pub fn spans_in(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let candidates = self.prefixes.find_overlapping_iter(text).flat_map(|found| {
            let lengths = self.lengths[found.pattern()].iter();
            lengths.map(move |length| found.start()..found.start() + length)
        });
        candidates.filter(|span| text.get(span.clone()).is_some_and(|it| self.texts.contains(it)))
    }
}
