//! The tools that run us, and the gate that stands in for Argo CD and Flux.

pub mod argocd;
mod flux;
pub mod gate;
mod gitops;
pub mod helm;
mod invocation;
pub mod kustomize;
mod render;

use std::path::Path;
use std::{env, fs, io};

use anyhow::{Context, Result};

pub use invocation::Invocation;

/// Makes `path` run this binary. A link follows upgrades; Windows gets a copy.
fn link_to_self(path: &Path) -> Result<()> {
    let link = || -> io::Result<()> {
        let binary = env::current_exe()?;
        if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
            && path.canonicalize()? == binary
        {
            return Ok(());
        }
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        // Renamed into place, so that a deployment running now never finds it missing.
        let staged = path.with_extension(std::process::id().to_string());
        #[cfg(unix)]
        std::os::unix::fs::symlink(binary, &staged)?;
        #[cfg(not(unix))]
        fs::copy(binary, &staged)?;
        fs::rename(staged, path)
    };
    link().with_context(|| format!("cannot write {}", path.display()))
}
