//! What a source of live state answers, and how it fails.

use serde_json::Value;

use crate::changeset::{Known, Unknown};

/// Live state could not be read: exit 3.
#[derive(Debug, thiserror::Error)]
#[error("cannot read live state: {0}")]
pub struct Unreadable(pub String);

impl From<Unknown> for Unreadable {
    fn from(unknown: Unknown) -> Self {
        Self(unknown.to_string())
    }
}

/// What a source cannot tell matters only once a guard needs it.
pub(super) type Answer = Known<Vec<Value>>;
