//! The folders that stand for Git repositories and for charts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub struct Checkouts {
    /// The checkout that holds the resources.
    own: PathBuf,
    /// From `--source`.
    mapped: Vec<(String, PathBuf)>,
}

/// A folder inside a checkout.
#[derive(Clone)]
pub struct Place {
    pub root: PathBuf,
    pub folder: PathBuf,
}

impl Checkouts {
    /// Outside any Git checkout, the working folder stands for one.
    pub fn new(resources: &Path, mapped: Vec<(String, PathBuf)>) -> Result<Self> {
        let resources = resources.canonicalize()?;
        let root = resources.ancestors().find(|folder| folder.join(".git").exists());
        Ok(Self {
            own: root.map_or_else(|| Path::new(".").canonicalize(), |root| Ok(root.into()))?,
            mapped,
        })
    }

    pub fn mapped(&self, source: &str) -> Option<&Path> {
        let plain = |name: &str| name.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
        self.mapped
            .iter()
            .rfind(|(name, _)| plain(name) == plain(source))
            .map(|(_, folder)| &**folder)
    }

    /// `path` in the Git source of this URL or name.
    pub fn place(&self, source: &str, path: &str) -> Result<Place> {
        let root = self.mapped(source).unwrap_or(&self.own);
        let whole = Place { root: root.into(), folder: root.into() };
        let advice = format!("if {source} is another repository, pass --source {source}=FOLDER");
        Ok(Place {
            folder: whole
                .file(path)
                .with_context(|| format!("cannot find the source's folder; {advice}"))?,
            ..whole
        })
    }

    /// The chart `name` of a chart repository, if `--source` maps that. The folder is the chart, or holds it.
    pub fn chart(&self, source: &str, name: &str) -> Option<Place> {
        let root = self.mapped(source)?;
        let folder = Some(root.join(name))
            .filter(|inner| inner.join("Chart.yaml").exists())
            .unwrap_or(root.into());
        Some(Place { root: root.into(), folder })
    }
}

impl Place {
    /// A leading `/` means the root. No path may lead out of the checkout, by `..` or by a link.
    pub fn file(&self, path: &str) -> Result<PathBuf> {
        let found =
            self.unchecked(path).canonicalize().ok().filter(|real| real.starts_with(&self.root));
        found.with_context(|| format!("{path} is missing, or leads out of the repository"))
    }

    pub fn unchecked(&self, path: &str) -> PathBuf {
        path.strip_prefix('/').map_or_else(|| self.folder.join(path), |path| self.root.join(path))
    }

    /// The folder as the repository names it.
    pub fn relative(&self) -> &Path {
        self.folder.strip_prefix(&self.root).unwrap_or(&self.folder)
    }
}
