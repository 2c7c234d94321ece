//! The tools that run us: Helm, kustomize and Argo CD.

pub mod argocd;
pub mod helm;
mod invocation;
pub mod kustomize;

use std::path::Path;
use std::{env, fs, io};

use anyhow::{Context, Result};
use tempfile::TempDir;

pub use invocation::Invocation;

pub fn scratch_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("unclobber-").tempdir().context("cannot make a temporary folder")
}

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
