//! Folders: what relative paths start from, and the manifests in them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::manifest::CONFIG_FILE;

pub const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Debug, Clone, Default)]
pub struct Folder {
    path: PathBuf,
    /// What no path may lead out of, by `..` or by a link.
    repository: Option<PathBuf>,
}

impl Folder {
    pub fn at(path: &Path) -> Self {
        Self { path: path.into(), repository: None }
    }

    /// `repository` is canonical.
    pub fn confined(path: &Path, repository: &Path) -> Self {
        Self { path: path.into(), repository: Some(repository.into()) }
    }

    pub fn is_confined(&self) -> bool {
        self.repository.is_some()
    }

    pub fn path(&self) -> &Path {
        if self.path.as_os_str().is_empty() { Path::new(".") } else { &self.path }
    }

    /// A folder that `resolve` has given, under the same confinement.
    pub fn inner(&self, path: &Path) -> Self {
        Self { path: path.into(), ..self.clone() }
    }

    /// The folder that holds `file`, under the same confinement.
    pub fn of(&self, file: &Path) -> Self {
        self.inner(file.parent().unwrap_or(file))
    }

    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let joined = self.path.join(path);
        let Some(repository) = &self.repository else { return Ok(joined) };
        // One message for both, so that it tells nothing about what lies outside.
        let inside = joined.canonicalize().ok().filter(|real| real.starts_with(repository));
        ensure!(inside.is_some(), "{} is missing, or leads out of the repository", path.display());
        Ok(joined)
    }

    /// A leading `/` means the repository, as it does for Argo CD.
    pub fn in_repository(&self, path: &str) -> PathBuf {
        match &self.repository {
            Some(repository) if path.starts_with('/') => {
                repository.join(path.trim_start_matches('/'))
            }
            _ => path.into(),
        }
    }

    pub fn resolve_in_repository(&self, path: &str) -> Result<PathBuf> {
        let resolved = self.resolve(&self.in_repository(path)).ok();
        resolved.with_context(|| format!("{path} is missing, or leads out of the repository"))
    }

    /// The YAML and JSON files here by name, without hidden ones, kustomizations and `ours`.
    pub(super) fn manifests(&self, ours: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let is_visible = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let ours: Vec<_> = ours.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let walk = WalkDir::new(&self.path).follow_links(true).sort_by_file_name();
        let mut files = Vec::new();
        for entry in walk.into_iter().filter_entry(is_visible) {
            let entry = entry.context("cannot read a folder")?;
            let (path, name) = (entry.path(), entry.file_name());
            let is_manifest = entry.file_type().is_file()
                && path.extension().is_some_and(|ending| {
                    ["yaml", "yml", "json"].iter().any(|known| ending == *known)
                })
                && name != CONFIG_FILE
                && !KUSTOMIZATIONS.iter().any(|kustomization| name == *kustomization)
                && !path.canonicalize().is_ok_and(|path| ours.contains(&path));
            if is_manifest {
                files.push(path.into());
            }
        }
        Ok(files)
    }
}
