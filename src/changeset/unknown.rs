//! What live state cannot tell. It is an error, so that it cannot pass for an absent value.

use super::Query;
use crate::manifest::Identity;
use crate::wording::Setting;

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
    #[error("the snapshot does not store {0} of {1}")]
    Withheld(String, Identity),
    #[error("the snapshot never looked for {0}")]
    NeverSought(Query),
    #[error("forbidden (403): this needs permission to {0}")]
    Forbidden(String),
    #[error("live state has no `managedFields` to show who owns each field")]
    NoManagedFields,
    #[error("a dry run is forbidden, because it needs permission to write the object")]
    DryRunForbidden,
    #[error("the API server could not answer a dry run ({0})")]
    NoAnswer(String),
    #[error("an aggregated API server may serve this kind, and such a server can ignore `dryRun`")]
    Aggregated,
    #[error("a dry run cannot see {0}, which the same apply creates or changes first")]
    ComesFirst(Identity),
    #[error(
        "{0} has no namespace, and unclobber does not guess one; {pass}", pass = Setting::Namespace.pass()
    )]
    NoNamespace(Identity),
}

impl From<Cause> for Unknown {
    fn from(cause: Cause) -> Self {
        Self { cause: cause.into(), since: 1 }
    }
}

impl Unknown {
    /// Whether it will be known when the guard is run again.
    pub fn is_pending(&self) -> bool {
        self.pending_query().is_some()
    }

    pub fn pending_query(&self) -> Option<&Query> {
        if let Cause::NotFetched(query) = &*self.cause { Some(query) } else { None }
    }

    pub fn since(self, revision: Revision) -> Self {
        Self { since: self.since.max(revision), ..self }
    }
}
