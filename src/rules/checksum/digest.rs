//! A checksum that is made from the values alone.
//!
//! A change to what is hashed here would restart every user's pods. Tests pin it.

use anyhow::{Context, Result};
use argon2::{Algorithm, Argon2, Params, Version};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use super::watch::Watch;
use crate::config::{Checksum, EnvRule};
use crate::masking::could_be_secret;
use crate::support::parallel;

/// The least cost that OWASP accepts for Argon2id.
const MEMORY_KIB: u32 = 19 * 1024;
const PASSES: u32 = 2;

/// `$UNCLOBBER_CHECKSUM_KEY`.
pub struct ChecksumKey(Vec<u8>);

impl ChecksumKey {
    /// The key, if any of `rules` needs it.
    pub fn for_rules(rules: &[EnvRule], key: Option<std::ffi::OsString>) -> Result<Option<Self>> {
        let Some(rule) = rules.iter().find(|rule| rule.checksum == Some(Checksum::Keyed)) else {
            return Ok(None);
        };
        let key = key.filter(|key| !key.is_empty()).with_context(|| {
            format!("{}: `checksum: keyed` needs a key; set $UNCLOBBER_CHECKSUM_KEY, the same on every run", rule.origin.in_full())
        })?;
        Ok(Some(Self(key.into_encoded_bytes())))
    }
}

pub fn of_each(watches: &[&Watch], key: Option<&ChecksumKey>) -> Vec<String> {
    let cost = |watch: &&Watch| if is_slow(watch) { MEMORY_KIB as usize * 1024 } else { 0 };
    parallel::map(watches, cost, |watch| match (watch.kind, key) {
        (Some(Checksum::Keyed), Some(key)) => keyed(watch, key),
        _ if is_slow(watch) => slow(watch),
        _ => plain(watch),
    })
}

/// Whether `annotation` is a digest of these very values, by any formula that needs no key.
pub fn stands_for(annotation: &str, watch: &Watch) -> bool {
    annotation == plain(watch) || (is_slow(watch) && annotation == slow(watch))
}

fn is_slow(watch: &Watch) -> bool {
    let is_secret =
        |(name, value): (&String, &Vec<u8>)| could_be_secret(name, &String::from_utf8_lossy(value));
    watch.kind.is_none() && watch.content.iter().any(is_secret)
}

fn plain(watch: &Watch) -> String {
    hex::encode(Sha256::digest(message(watch)))
}

fn keyed(watch: &Watch, ChecksumKey(key): &ChecksumKey) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    hex::encode(mac.chain_update(message(watch)).finalize().into_bytes())
}

fn slow(watch: &Watch) -> String {
    let Watch { workload, .. } = watch;
    // Only some hosts tell us the namespace, so it counts only where the manifest names it.
    let namespace = workload.root().at("metadata.namespace").str().unwrap_or_default();
    let (kind, name) = (workload.identity.kind(), &workload.identity.name);
    let salt = format!("unclobber {kind} {namespace}/{name}");
    let cost = Params::new(MEMORY_KIB, PASSES, 1, None).expect("the cost is within the limits");
    let mut hash = [0; 32];
    Argon2::new(Algorithm::Argon2id, Version::V0x13, cost)
        .hash_password_into(&message(watch), salt.as_bytes(), &mut hash)
        .expect("the salt is long enough");
    hex::encode(hash)
}

/// Each name and value goes in behind its length, so that no two contents give the same bytes.
fn message(watch: &Watch) -> Vec<u8> {
    let mut message = Vec::new();
    for part in watch.content.iter().flat_map(|(name, value)| [name.as_bytes(), value]) {
        message.extend((part.len() as u64).to_be_bytes());
        message.extend(part);
    }
    message
}
