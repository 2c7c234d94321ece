//! A bcrypt hash has a random salt, so it differs in each render. It must go on verifying the
//! password that goes out.

use std::cmp::Reverse;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use itertools::Itertools;

use super::hole::Doubt;
use crate::masking::mask::{looks_secret, words_of};

/// Each try costs as much as the hash was made to cost.
const MAX_TRIES: usize = 48;
const MAX_COST: u32 = 12;
/// bcrypt reads no more of a password.
const MAX_PASSWORD_BYTES: usize = 72;
const BCRYPT_BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::BCRYPT, general_purpose::NO_PAD);

/// A text that the chart may have hashed.
#[derive(Clone)]
pub struct Password {
    /// Its key, or the name of its variable.
    pub label: String,
    /// As the second render has it.
    pub rendered: String,
    /// The live value that goes out in its place, if one does.
    pub kept: Option<String>,
}

pub struct Hash<'a> {
    pub first: &'a str,
    pub second: &'a str,
    pub live: Option<&'a str>,
    /// The key of its field, and the user name before it.
    pub label: String,
}

impl Hash<'_> {
    /// The hash that goes out, if that is not the rendered one.
    pub fn replacement(&self, passwords: &[Password]) -> Result<Option<String>, Doubt> {
        if self.live.is_none() && passwords.iter().all(|password| password.kept.is_none()) {
            return Ok(None);
        }
        let own_words = words_of(&self.label);
        let likelihood = |password: &&Password| {
            let shared =
                words_of(&password.label).iter().filter(|word| own_words.contains(word)).count();
            Reverse((
                shared,
                password.label.to_lowercase().contains("pass"),
                looks_secret(&password.label),
            ))
        };
        let possible =
            passwords.iter().filter(|password| password.rendered.len() <= MAX_PASSWORD_BYTES);
        let possible =
            possible.sorted_by_cached_key(likelihood).unique_by(|password| &password.rendered);
        let possible = possible.collect_vec();
        let tries = if is_affordable(self.second) { MAX_TRIES.min(possible.len()) } else { 0 };
        let (tried, untried) = possible.split_at(tries);
        let Some(password) =
            tried.iter().find(|password| verifies(&password.rendered, self.second))
        else {
            let may_be_kept = untried.iter().any(|password| password.kept.is_some());
            return if may_be_kept { Err(Doubt::UnknownPassword) } else { Ok(None) };
        };
        let outgoing = password.kept.as_ref().unwrap_or(&password.rendered);
        if let Some(live) = self.live.filter(|live| verifies(outgoing, live)) {
            return Ok(Some(live.into()));
        }
        let hashed_again = password.kept.as_ref().map(|kept| with_salt_of(self.first, kept));
        hashed_again.map(|hash| hash.ok_or(Doubt::UnknownPassword)).transpose()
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
