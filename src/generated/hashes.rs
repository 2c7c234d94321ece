//! A bcrypt hash has a random salt, so it differs in each render. It must go on verifying the
//! password that goes out.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use itertools::Itertools;

use super::hole::Doubt;
use crate::manifest::ObjectId;
use crate::masking::mask::{looks_secret, words_of};

/// Each try costs as much as the hash was made to cost.
const MAX_TRIES: usize = 48;
/// How many of them go to the values in the hash's own object, before any other is tried.
const TRIES_BESIDE: usize = 8;
const MAX_COST: u32 = 12;
/// bcrypt reads no more of a password.
const MAX_PASSWORD_BYTES: usize = 72;
const BCRYPT_BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::BCRYPT, general_purpose::NO_PAD);

/// A text that the chart may have hashed.
#[derive(Clone)]
pub struct Password {
    pub holder: ObjectId,
    /// Its key, or the name of its variable.
    pub label: String,
    /// As the second render has it.
    pub rendered: String,
    /// The live value that goes out in its place, if one does.
    pub kept: Option<String>,
}

pub struct Passwords<'a> {
    all: Vec<&'a Password>,
    by_holder: HashMap<ObjectId, Vec<&'a Password>>,
    is_any_kept: bool,
}

impl<'a> Passwords<'a> {
    pub fn new(all: &'a [Password]) -> Self {
        let is_any_kept = all.iter().any(|password| password.kept.is_some());
        let all = all.iter().filter(|it| it.rendered.len() <= MAX_PASSWORD_BYTES).collect_vec();
        let by_holder = all.iter().copied().into_group_map_by(|password| password.holder);
        Self { all, by_holder, is_any_kept }
    }
}

pub struct Hash<'a> {
    pub holder: ObjectId,
    pub first: &'a str,
    pub second: &'a str,
    pub live: Option<&'a str>,
    /// The key of its field, and the user name before it.
    pub label: String,
}

impl Hash<'_> {
    /// The hash that goes out, if that is not the rendered one.
    pub fn replacement(&self, passwords: &Passwords) -> Result<Option<String>, Doubt> {
        if self.live.is_none() && !passwords.is_any_kept {
            return Ok(None);
        }
        let Some(password) = self.password(passwords)? else { return Ok(None) };
        let outgoing = password.kept.as_ref().unwrap_or(&password.rendered);
        if let Some(live) = self.live.filter(|live| verifies(outgoing, live)) {
            return Ok(Some(live.into()));
        }
        let hashed_again = password.kept.as_ref().map(|kept| with_salt_of(self.first, kept));
        hashed_again.map(|hash| hash.ok_or(Doubt::UnknownPassword)).transpose()
    }

    /// The text that was hashed. Most charts put it beside its hash, so those are tried first.
    fn password<'p>(&self, passwords: &Passwords<'p>) -> Result<Option<&'p Password>, Doubt> {
        let beside = passwords.by_holder.get(&self.holder).map_or(&[][..], Vec::as_slice);
        let mut tried = HashSet::new();
        let tries = if is_affordable(self.second) { MAX_TRIES } else { 0 };
        for (group, tries) in [(beside, tries.min(TRIES_BESIDE)), (&passwords.all, tries)] {
            for password in self.likeliest_first(group) {
                let is_untried = tried.len() < tries && tried.insert(&password.rendered);
                if is_untried && verifies(&password.rendered, self.second) {
                    return Ok(Some(password));
                }
            }
        }
        let mut untried = passwords.all.iter().filter(|it| !tried.contains(&it.rendered));
        if untried.any(|it| it.kept.is_some()) { Err(Doubt::UnknownPassword) } else { Ok(None) }
    }

    fn likeliest_first<'p>(&self, passwords: &[&'p Password]) -> Vec<&'p Password> {
        let own_words = words_of(&self.label);
        let likelihood = |Password { label, .. }: &&Password| {
            let shared = words_of(label).iter().filter(|word| own_words.contains(word)).count();
            Reverse((shared, label.to_lowercase().contains("pass"), looks_secret(label)))
        };
        passwords.iter().copied().sorted_by_cached_key(likelihood).collect()
    }
}

fn is_affordable(hash: &str) -> bool {
    hash.parse::<bcrypt::HashParts>().is_ok_and(|parts| parts.get_cost() <= MAX_COST)
}

fn verifies(password: &str, hash: &str) -> bool {
    is_affordable(hash) && bcrypt::verify(password, hash).unwrap_or(false)
}

/// Takes the rendered salt, so that the same input gives the same output.
fn with_salt_of(rendered: &str, password: &str) -> Option<String> {
    let parts: bcrypt::HashParts = rendered.parse().ok()?;
    let salt = BCRYPT_BASE64.decode(parts.get_salt()).ok()?.try_into().ok()?;
    let hash = bcrypt::hash_with_salt(password, parts.get_cost(), salt).ok()?.to_string();
    let version = "$2a$".len();
    Some(format!("{}{}", &rendered[..version], &hash[version..]))
}
