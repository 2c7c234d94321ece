//! Reads the live value of each hole out of lines of text.
//!
//! A site is a place where a value can stand, such as after `password=`. `sites` pairs each rendered
//! site with the live one of the same role, and `extent` reads the value there. For a site with no
//! partner, `removed` says whether its value may only have been renamed.

use itertools::Itertools;

use super::extent::{Extent, Placed, checked};
use super::hole::{Counterpart, Doubt};
use super::removed::Removed;
use super::roles::Pairing;
use super::sites::{self, Sites};
use super::tokens::Vocabulary;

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
                let extent = Extent { first, placed, site, live, live_site: &theirs.all[partner] };
                extent.counterpart(&vocabulary)
            }
            Pairing::Unsure => Counterpart::Unsure(Doubt::Role),
            Pairing::New if removed.may_be(site, placed.hole) => {
                Counterpart::Unsure(Doubt::Renamed)
            }
            Pairing::New => Counterpart::New,
        }
    };
    let mut found = holes.iter().map(counterpart).collect_vec();
    mark_those_that_are_only_listed(first, holes, &mut found);
    found
}

/// Values in a list such as `a,b,c` have nothing but their position.
fn mark_those_that_are_only_listed(first: &str, holes: &[Placed], found: &mut [Counterpart]) {
    for (index, pair) in holes.windows(2).enumerate() {
        if first[pair[0].span.end..pair[1].span.start].chars().all(|mark| ",; ".contains(mark)) {
            for counterpart in &mut found[index..=index + 1] {
                if let Counterpart::Found(value) = counterpart {
                    *counterpart = Counterpart::AtSamePosition(std::mem::take(value));
                }
            }
        }
    }
}

/// The live value, where the structure around the text already tells its extent.
fn whole_value(first: &str, Placed { hole, span, .. }: &Placed, live: &str) -> Option<Counterpart> {
    let value = live.strip_prefix(&first[..span.start])?.strip_suffix(&first[span.end..])?;
    Some(checked(hole, value))
}
