//! What live state cannot tell. It is an error, so that it cannot pass for an absent value.

use crate::changeset::Query;
use crate::manifest::Identity;
use crate::support::wording::Setting;

/// A fact about the cluster. Pass an `Unknown` on with `?`, and the run exits 3.
///
/// The only way to go on without the fact is [`DoWithout`], which takes a reason. Stable Rust has
/// `?` only for its own types, so this is a `Result`. Clippy therefore denies the methods that drop
/// an error wherever live state is read, and a test denies the patterns that do.
pub type Known<T> = Result<T, Unknown>;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{cause}")]
pub struct Unknown {
    pub cause: Box<Cause>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Cause {
    /// Whoever asked is run again once it has been fetched.
    #[error("{0} has not been read")]
    NotFetched(Query),
    #[error("the snapshot does not store {0} of {1}")]
    Withheld(String, Identity),
    #[error("the snapshot does not store the secret part of {0} of {1}")]
    Masked(String, Identity),
    #[error("the snapshot never looked for {0}")]
    NeverSought(Query),
    #[error("the snapshot is older than {0}, which may exist by now")]
    MayExist(Query),
    #[error("the live file has objects of release {0}, but not Helm's record of it")]
    NoRecord(String),
    #[error("forbidden (403): this needs permission to {0}")]
    Forbidden(String),
    /// It concerns only objects outside the apply. No snapshot can foresee which of those a later
    /// render will affect.
    #[error("{0}")]
    Unforeseen(Box<Cause>),
    /// Few deployers may list the volumes, and a released one never causes a refusal.
    #[error("{0}")]
    NoReleasedVolumes(Box<Cause>),
    #[error(
        "the image {image} shows no version, so it is unknown whether it opens the files of {database}"
    )]
    UnreadableVersion { database: String, image: String },
    #[error("there is no cluster to show {0}")]
    NoCluster(Query),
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
        Self { cause: cause.into() }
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

    /// For a fact about objects outside the apply. If a snapshot lacks it, that is only a note.
    pub fn of_outsiders(self) -> Self {
        match *self.cause {
            Cause::NeverSought(_) | Cause::Withheld(..) => Cause::Unforeseen(self.cause).into(),
            _ => self,
        }
    }

    /// For the list of released volumes. If that cannot be read, it is only a note.
    pub fn of_released_volumes(self) -> Self {
        if self.is_pending() { self } else { Cause::NoReleasedVolumes(self.cause).into() }
    }
}

/// Going on without a fact. `why_it_is_safe` tells the reader why that can hide no harm.
pub trait DoWithout<T> {
    /// For a fact about an object that has been read.
    fn if_known(self, why_it_is_safe: &'static str) -> Option<T>;

    /// For a fact that may still have to be fetched. It fails only until that has been tried.
    fn if_readable(self, why_it_is_safe: &'static str) -> Known<Option<T>>;
}

impl<T> DoWithout<T> for Known<T> {
    #[expect(clippy::disallowed_methods, reason = "this is the one place that drops an unknown")]
    fn if_known(self, _: &'static str) -> Option<T> {
        self.ok()
    }

    fn if_readable(self, why_it_is_safe: &'static str) -> Known<Option<T>> {
        match self {
            Err(unknown) if unknown.is_pending() => Err(unknown),
            answer => Ok(answer.if_known(why_it_is_safe)),
        }
    }
}

/// Whether any answer is yes. A sure yes counts before an unknown.
pub fn any_is_true(answers: impl IntoIterator<Item = Known<bool>>) -> Known<bool> {
    let mut result = Ok(false);
    for answer in answers {
        match answer {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(unknown) => result = result.and(Err(unknown)),
        }
    }
    result
}
