//! What a generated field is for, judged by its place and its name.

use super::hole::Hole;
use super::tokens::{TokenClass, is_hexadecimal};
use crate::catalog::{Catalog, pods};
use crate::manifest::{Field, Kind, Object};
use crate::masking::mask::{looks_secret, words_of};

/// A name with one of these words holds a value that is new each time on purpose.
const RESTART_WORDS: [&str; 19] = [
    "BUST",
    "CACHEBUST",
    "DATE",
    "DEPLOY",
    "DEPLOYED",
    "FORCE",
    "RAND",
    "RANDOM",
    "RECREATE",
    "REDEPLOY",
    "RELOAD",
    "RESTART",
    "RESTARTED",
    "ROLL",
    "ROLLME",
    "ROLLOUT",
    "TIME",
    "TIMESTAMP",
    "TRIGGER",
];
const CHECKSUM_WORDS: [&str; 5] = ["CHECKSUM", "DIGEST", "HASH", "SHA", "SHA256"];
const MIN_DIGEST_BYTES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Usage {
    /// It holds a password, a key or a certificate, or something that is made of one.
    Credential,
    /// It restarts the pods when other objects change.
    Checksum,
    /// It is the object's name. No value in it can be kept, because another name is another object.
    Name,
    /// It restarts the pods on each upgrade, or it is a label. It follows a credential that it
    /// holds, and is otherwise left.
    Other,
}

impl Usage {
    /// `label` is the field's key, or the name of its variable.
    pub fn of(
        object: &Object,
        field: &Field,
        label: &str,
        holes: &[&Hole],
        catalog: &Catalog,
    ) -> Self {
        let words = words_of(label);
        let has_word = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
        let is_secret = looks_secret(label);
        let is_digest = holes.iter().all(|hole| {
            hole.first.len() >= MIN_DIGEST_BYTES && is_hexadecimal(hole.first.as_bytes())
        });
        let is_secret_data =
            object.is(Kind::SECRET) && !field.pointer.as_str().starts_with("/metadata/");
        let map = field.pointer.parent().unwrap_or(&field.pointer);
        let map_name = map.last().map(|key| key.decoded().to_lowercase()).unwrap_or_default();
        let is_metadata =
            ["annotations", "labels", "selector"].iter().any(|end| map_name.ends_with(end));

        if field.pointer == "/metadata/name" {
            Self::Name
        } else if is_secret_data || holes.iter().any(|hole| hole.class == Some(TokenClass::Pem)) {
            Self::Credential
        } else if is_metadata {
            let is_on_pods =
                pods(object, catalog).iter().any(|pod| pod.annotations.pointer == *map);
            let is_checksum = is_digest || has_word(&CHECKSUM_WORDS);
            match (is_on_pods, is_checksum) {
                _ if has_word(&RESTART_WORDS) => Self::Other,
                (_, true) => Self::Checksum,
                (false, false) if is_secret => Self::Credential,
                _ => Self::Other,
            }
        } else if is_digest && has_word(&CHECKSUM_WORDS) && !label.to_lowercase().contains("pass") {
            Self::Checksum
        } else if has_word(&RESTART_WORDS)
            && !is_secret
            && holes.iter().all(|hole| hole.is_whole || hole.is_time)
        {
            Self::Other
        } else {
            Self::Credential
        }
    }
}
