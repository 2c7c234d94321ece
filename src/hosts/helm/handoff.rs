//! What the wrapper tells the filter that Helm starts for it. Helm itself tells it nothing.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// The environment is inherited through Helm, and is not on show as a command line is.
pub const VARIABLE: &str = "UNCLOBBER_HANDOFF";

#[derive(Debug, Serialize, Deserialize)]
pub struct Handoff {
    /// The user's flags for the filter.
    pub args: Vec<String>,
    /// The file whose diagnostics the wrapper shows.
    pub relay: PathBuf,
    pub namespace: String,
    pub deployment: Option<Box<super::Deployment>>,
}

impl Handoff {
    /// The filter's only argument under the wrapper.
    pub const COMMAND: &str = "helm-post-renderer";

    pub fn receive() -> Result<Self> {
        let handoff =
            std::env::var(VARIABLE).ok().and_then(|json| serde_json::from_str(&json).ok());
        handoff.context("this command is only for `unclobber helm` to run")
    }
}
