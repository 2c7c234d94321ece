//! The process's environment.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

/// A variable that is set and not empty.
pub fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn home() -> Result<PathBuf> {
    env::home_dir().context("there is no home folder; set $HOME")
}
