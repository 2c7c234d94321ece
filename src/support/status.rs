//! How a run ends. Every exit code comes from here.

use std::process::ExitCode;

use serde::{Deserialize, Serialize};

/// Where several runs give one exit code, the one that is listed last counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    #[default]
    Done,
    /// Only under `--detailed-exitcode`.
    HasChanges,
    Refused,
    /// Bad usage, config or input.
    BadInput,
    /// A check that is needed could not be made.
    Unchecked,
    /// The exit code of a Helm that has failed, or of a process that a signal has stopped.
    Other(u8),
}

impl Status {
    pub fn refused_if(is_refused: bool) -> Self {
        if is_refused { Self::Refused } else { Self::Done }
    }

    /// `code` is the exit code of another program.
    pub fn of_program(code: u8) -> Self {
        if code == 0 { Self::Done } else { Self::Other(code) }
    }

    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Refused => 1,
            Self::BadInput => 2,
            Self::Unchecked => 3,
            Self::HasChanges => 4,
            Self::Other(code) => code,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        status.code().into()
    }
}
