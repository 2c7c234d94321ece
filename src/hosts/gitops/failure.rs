//! Why an app could not be judged.

use crate::engine::status_of;
use crate::support::status::Status;

#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: FailureCause,
    /// It can quote a renderer, so it must be masked.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FailureCause {
    /// Its controller would fail too.
    Broken,
    /// Our own plugin refuses the render.
    Refused,
    /// Its controller can do something that we cannot foresee.
    NotUnderstood,
    /// Its files are in a source that we were not given.
    Elsewhere,
    /// The cluster has not shown what a check needs.
    Unreadable,
}

pub fn not_understood(message: impl Into<String>) -> Failure {
    Failure { cause: FailureCause::NotUnderstood, message: message.into() }
}

pub fn elsewhere(message: String) -> Failure {
    Failure { cause: FailureCause::Elsewhere, message }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        let cause = match error.downcast_ref::<Self>() {
            Some(failure) => failure.cause,
            None if status_of(&error) == Status::Unchecked => FailureCause::Unreadable,
            None => FailureCause::Broken,
        };
        Self { cause, message: format!("{error:#}") }
    }
}
