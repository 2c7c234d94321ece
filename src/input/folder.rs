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

#[derive(Clone, Copy)]
pub enum Depth {
    One,
    All,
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

    /// The folder that holds `file`, under the same confinement.
    pub fn of(&self, file: &Path) -> Self {
        Self { path: file.parent().unwrap_or(file).into(), ..self.clone() }
    }

    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let joined = self.path.join(path);
        let Some(repository) = &self.repository else { return Ok(joined) };
        // One message for both, so that it tells nothing about what lies outside.
        let inside = joined.canonicalize().ok().filter(|real| real.starts_with(repository));
        ensure!(inside.is_some(), "{} is missing, or leads out of the repository", path.display());
        Ok(joined)
    }

    /// As `resolve`, but a leading `/` means the repository, as it does for Argo CD.
    pub fn resolve_in_repository(&self, path: &str) -> Result<PathBuf> {
        match (path.strip_prefix('/'), &self.repository) {
            (Some(rest), Some(repository)) => {
                Self::confined(repository, repository).resolve(Path::new(rest))
            }
            _ => self.resolve(Path::new(path)),
        }
    }

    /// The YAML and JSON files here by name, without hidden ones, kustomizations and `ours`.
    pub(super) fn manifests(&self, depth: Depth, ours: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let is_visible = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let ours: Vec<_> = ours.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let root = if self.path == Path::new("") { Path::new(".") } else { &self.path };
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
        let walk = if let Depth::One = depth { walk.max_depth(1) } else { walk };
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
                files.push(self.resolve(path.strip_prefix(root)?)?);
            }
        }
        Ok(files)
    }
}
