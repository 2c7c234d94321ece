//! How the wrapper and its post-renderer talk to each other.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::engine::status_of;
use crate::support::status::Status;

/// The environment is inherited through Helm, and is not on show as a command line is.
pub const VARIABLE: &str = "UNCLOBBER_HANDOFF";

#[derive(Serialize, Deserialize)]
pub enum Request<H> {
    Filter(H),
    Capture(Capture),
}

/// Write the render into a file, as a JSON string, and give Helm no objects.
#[derive(Serialize, Deserialize)]
pub struct Capture {
    pub path: PathBuf,
    /// Whether Helm must go on and print the release. Otherwise the rest of its dry run is wasted.
    pub needs_release: bool,
}

/// The file in which the filter leaves the status of its error. Helm's own is always 1.
#[derive(Clone, Serialize, Deserialize)]
pub struct FailureFile(pub PathBuf);

impl FailureFile {
    pub(super) fn write(&self, error: &anyhow::Error) -> Result<()> {
        Ok(fs::write(&self.0, serde_json::to_vec(&status_of(error))?)?)
    }

    pub fn read(&self) -> Option<Status> {
        serde_json::from_slice(&fs::read(&self.0).ok()?).ok()
    }
}
