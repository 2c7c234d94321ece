//! Pairs the places of a render with those of the cluster by their role, and never by position.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

/// The keys whose value says who a password is for.
pub const USER_KEYS: [&str; 5] = ["user", "username", "userid", "login", "email"];
/// The keys whose value says what an entry of a list is.
pub const NAME_KEYS: [&str; 4] = ["name", "id", "clientid", "key"];

/// What a value is for. The hashes stand for texts that are only compared.
#[derive(Debug, Clone, Default)]
pub struct ValueRole {
    /// Its key, with the keys above it.
    pub key: u64,
    /// The names of the entry that it is in. Another name makes another role.
    pub names: Vec<String>,
    /// All of that entry, with generated values left blank.
    pub entry: u64,
    /// The part of the entry that must not change. `None` if the key alone says too little.
    pub lead: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pairing {
    /// With the live place of this index.
    Same(usize),
    New,
    Unsure,
}

pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Whether `key` is one of `keys`, in any letter case and with any separators.
pub fn is_among(keys: &[&str], key: &str) -> bool {
    let letters = || key.chars().filter(char::is_ascii_alphanumeric);
    keys.iter().any(|known| known.chars().eq(letters().map(|letter| letter.to_ascii_lowercase())))
}

/// One for each of `rendered`.
pub fn pair(rendered: &[ValueRole], live: &[ValueRole]) -> Vec<Pairing> {
    let by_entry = unique_pairs(rendered, live, |role| Some(role.entry));
    let by_lead = unique_pairs(rendered, live, |role| role.lead);
    let partners = by_entry.into_iter().zip(by_lead).map(|(exact, loose)| exact.or(loose));
    let partners = partners.collect_vec();

    let taken: HashSet<_> = partners.iter().flatten().collect();
    let left = live.iter().enumerate().filter(|(index, _)| !taken.contains(index));
    let mut left_by_key: HashMap<u64, LeftOver> = HashMap::new();
    for (_, role) in left {
        let left_over = left_by_key.entry(role.key).or_default();
        left_over.has_unnamed |= role.names.is_empty();
        left_over.names.extend(&role.names);
    }
    let pairing = |(role, partner): (&ValueRole, &Option<usize>)| match partner {
        Some(index) => Pairing::Same(*index),
        None if left_by_key.get(&role.key).is_some_and(|left| left.may_be(role)) => Pairing::Unsure,
        None => Pairing::New,
    };
    rendered.iter().zip(&partners).map(pairing).collect()
}

/// The live places of one key that have no partner.
#[derive(Default)]
struct LeftOver<'a> {
    has_unnamed: bool,
    names: HashSet<&'a String>,
}

impl LeftOver<'_> {
    fn may_be(&self, role: &ValueRole) -> bool {
        let shares_a_name = role.names.iter().any(|name| self.names.contains(name));
        self.has_unnamed || role.names.is_empty() || shares_a_name
    }
}

/// Pairs two places if they are the only ones, each on its side, with that key, name and `detail`.
fn unique_pairs(
    rendered: &[ValueRole],
    live: &[ValueRole],
    detail: fn(&ValueRole) -> Option<u64>,
) -> Vec<Option<usize>> {
    let signature = |role: &ValueRole| Some((role.key, hash_of(&role.names), detail(role)?));
    let [ours, theirs] = [rendered, live].map(|roles| {
        let signed = roles.iter().enumerate();
        signed.filter_map(|(index, role)| Some((signature(role)?, index))).into_group_map()
    });
    let partner = |role: &ValueRole| {
        let signature = signature(role)?;
        match (&ours[&signature][..], &theirs.get(&signature)?[..]) {
            ([_], [only]) => Some(*only),
            _ => None,
        }
    };
    rendered.iter().map(partner).collect()
}
