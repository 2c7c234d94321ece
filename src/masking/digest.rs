//! What a snapshot holds in place of a text that is only ever compared. A secret never goes into a
//! digest, since anyone could test guesses against it.

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::masker::{Secrecy, without_shapes};

const OF_TEXT: &str = "<withheld, sha256:";
const OF_MASKED_TEXT: &str = "<withheld, masked, sha256:";
const OF_SECRET: &str = "<withheld, masked>";

pub enum Likeness {
    Equal,
    EqualButForSecrets,
    Different,
}

pub fn of(text: &str, secrecy: Secrecy) -> String {
    let digest = |prefix, text: &str| format!("{prefix}{}>", hex::encode(Sha256::digest(text)));
    match secrecy {
        Secrecy::None => digest(OF_TEXT, text),
        Secrecy::ByShape => digest(OF_MASKED_TEXT, &without_shapes(text)),
        Secrecy::Whole => OF_SECRET.into(),
    }
}

pub fn is_digest(value: &Value) -> bool {
    let prefixes = [OF_TEXT, OF_MASKED_TEXT, OF_SECRET];
    value.as_str().is_some_and(|text| prefixes.iter().any(|prefix| text.starts_with(prefix)))
}

pub fn compare(digest: &Value, text: &str) -> Likeness {
    if *digest == of(text, Secrecy::None) {
        Likeness::Equal
    } else if !text.is_empty() && (*digest == OF_SECRET || *digest == of(text, Secrecy::ByShape)) {
        Likeness::EqualButForSecrets
    } else {
        Likeness::Different
    }
}
