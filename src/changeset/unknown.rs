//! What live state cannot tell. It is an error, so that it cannot pass for an absent value.

use super::Query;
use crate::manifest::Identity;

pub type Known<T> = Result<T, Unknown>;

/// Counts the releases that read more than the one before. The first is 1.
pub type Revision = u32;

#[derive(Debug, Clone)]
pub struct Unknown {
    pub cause: Box<Cause>,
    /// The revision that began to need this. An older snapshot or role may lack it.
    pub since: Revision,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Cause {
    /// Whoever asked is run again once it has been fetched.
    #[error("{0} has not been read")]
    NotFetched(Query),
    #[error("the snapshot withholds {0} of {1}")]
    Withheld(String, Identity),
    #[error("the snapshot never looked for {0}")]
    NeverSought(Query),
    #[error("forbidden (403): this needs permission to {0}")]
    Forbidden(String),
    #[error("live state has no `managedFields` to show who owns each field")]
    NoManagedFields,
    #[error(
        "{0} names no namespace, and live state is never read from a guessed one; pass -n NAMESPACE"
    )]
    NoNamespace(Identity),
}

impl From<Cause> for Unknown {
    fn from(cause: Cause) -> Self {
        Self { cause: cause.into(), since: 1 }
    }
}

impl Unknown {
    pub fn since(self, revision: Revision) -> Self {
        Self { since: self.since.max(revision), ..self }
    }
}
