//! A set of files under their paths in a repository. No path and no link leads out of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;
use walkdir::WalkDir;

use crate::hosts::render;
use crate::input;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Paths have `/` between their names, and the root is the empty path.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct FileTree(Arc<BTreeMap<String, Entry>>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Where its bytes are. Two commits have the same place for a file that is the same in both.
    File(Arc<Path>),
    Link(String),
    /// It may be empty, so no other path shows it.
    Folder,
}

impl Entry {
    pub(super) fn on_disk(path: &Path) -> Option<Self> {
        let kind = path.symlink_metadata().ok()?.file_type();
        if kind.is_symlink() {
            Some(Self::Link(path.read_link().ok()?.to_str()?.into()))
        } else if kind.is_dir() {
            Some(Self::Folder)
        } else {
            kind.is_file().then(|| Self::File(path.into()))
        }
    }
}

impl FromIterator<(String, Entry)> for FileTree {
    fn from_iter<I: IntoIterator<Item = (String, Entry)>>(entries: I) -> Self {
        Self(Arc::new(entries.into_iter().collect()))
    }
}

impl FileTree {
    pub(super) fn of_folder(root: &Path) -> Self {
        let walk = WalkDir::new(root).min_depth(1).into_iter();
        let entry = |found: walkdir::DirEntry| {
            Some((path_text(found.path().strip_prefix(root).ok()?)?, Entry::on_disk(found.path())?))
        };
        walk.filter_entry(|found| found.file_name() != ".git").flatten().filter_map(entry).collect()
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.0.get(path)
    }

    /// All that is in `folder` or below it, with paths from the root.
    pub fn under<'a>(
        &'a self,
        folder: &str,
    ) -> impl Iterator<Item = (&'a str, &'a Entry)> + use<'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from_there = self.0.range(prefix.clone()..);
        from_there
            .take_while(move |(path, _)| path.starts_with(&prefix))
            .map(|(path, it)| (&**path, it))
    }

    /// The same, with paths from `folder`.
    pub fn inside<'a>(
        &'a self,
        folder: &str,
    ) -> impl Iterator<Item = (&'a str, &'a Entry)> + use<'a> {
        let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
        self.under(folder).map(move |(path, entry)| (&path[start..], entry))
    }

    pub fn subtree(&self, folder: &str) -> Self {
        self.inside(folder).map(|(path, entry)| (path.into(), entry.clone())).collect()
    }

    /// The path with no link in it. `None` if it is missing, or leads out.
    pub fn resolve(&self, path: &str) -> Option<String> {
        self.follow(path, &mut Vec::new())
    }

    /// As `resolve`. It adds each link on the way to `links`.
    pub(super) fn follow(&self, path: &str, links: &mut Vec<String>) -> Option<String> {
        let (mut real, mut rest) = (Vec::new(), Vec::from_iter(path.rsplit('/')));
        while let Some(name) = rest.pop() {
            match name {
                "" | "." => continue,
                ".." => _ = real.pop()?,
                _ => real.push(name),
            }
            let here = real.join("/");
            match self.get(&here) {
                Some(Entry::Link(target)) if target.starts_with('/') || links.len() > MAX_LINKS => {
                    return None;
                }
                Some(Entry::Link(target)) => {
                    links.push(here);
                    real.pop();
                    rest.extend(target.rsplit('/'));
                }
                None if !here.is_empty() && self.under(&here).next().is_none() => return None,
                _ => {}
            }
        }
        Some(real.join("/"))
    }

    /// `None` unless `path` is a file.
    pub fn file(&self, path: &str) -> Option<&Path> {
        match self.get(&self.resolve(path)?)? {
            Entry::File(place) => Some(place),
            Entry::Link(_) | Entry::Folder => None,
        }
    }

    /// The folder that a source names.
    pub fn folder(&self, path: &str) -> Result<String> {
        let folder = join("", path.trim_start_matches('/')).and_then(|path| self.resolve(&path));
        folder.with_context(|| format!("{path} is missing, or leads out of the repository"))
    }

    pub fn text(&self, path: &str) -> Result<String> {
        let file = self.file(path);
        let file =
            file.with_context(|| format!("{path} is missing, or leads out of the repository"))?;
        Ok(input::read_from(path.into(), fs::File::open(file)?)?.text)
    }

    pub fn yaml(&self, path: &str) -> Result<Value> {
        render::parse_yaml(&self.text(path)?).with_context(|| path.to_owned())
    }

    pub fn kustomization_in(&self, folder: &str) -> Option<String> {
        let mut paths = input::KUSTOMIZATIONS.iter().filter_map(|name| join(folder, name));
        paths.find(|path| self.file(path).is_some())
    }

    pub fn has_file(&self, folder: &str, name: &str) -> bool {
        join(folder, name).is_some_and(|path| self.file(&path).is_some())
    }

    /// The text of each file, as far as it is text.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.0.values().filter_map(|entry| match entry {
            Entry::File(place) => {
                Some(String::from_utf8_lossy(&fs::read(place).ok()?).into_owned())
            }
            Entry::Link(_) | Entry::Folder => None,
        })
    }

    /// Copies it into the empty folder `root`, without the links that lead out of it.
    pub fn write_to(&self, root: &Path) -> Result<()> {
        for (path, entry) in self.0.iter() {
            let copy = root.join(path);
            fs::create_dir_all(copy.parent().unwrap_or(root))?;
            match entry {
                Entry::Folder => fs::create_dir_all(copy)?,
                Entry::File(place) => _ = fs::copy(place, copy)?,
                Entry::Link(_) if self.resolve(path).is_none() => {}
                // No write may go through a link.
                Entry::Link(_) if self.under(path).next().is_some() => {}
                #[cfg(unix)]
                Entry::Link(target) => std::os::unix::fs::symlink(target, copy)?,
                #[cfg(not(unix))]
                Entry::Link(_) => {
                    anyhow::bail!("{path} is a link; run unclobber on Linux or macOS")
                }
            }
        }
        Ok(())
    }
}

/// `path` as seen from `folder`, without `.` and `..`. `None` if it leads out of the root.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in folder.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    (!path.starts_with('/') && !Path::new(path).has_root()).then(|| names.join("/"))
}

pub(super) fn path_text(path: &Path) -> Option<String> {
    let names: Option<Vec<_>> = path.iter().map(|name| name.to_str()).collect();
    Some(names?.join("/"))
}

#[cfg(test)]
mod tests {
    use super::{Entry, FileTree};

    #[test]
    fn no_link_leads_out_or_goes_on_for_ever() {
        let links = [
            ("a/up", ".."),
            ("a/out", "up/.."),
            ("a/root", "/"),
            ("loop", "loop"),
            ("b", "a/up/a"),
        ];
        let links = links.map(|(path, target)| (path.to_owned(), Entry::Link(target.into())));
        let tree = FileTree::from_iter(links);
        assert_eq!(tree.resolve("b/up/b").as_deref(), Some("a"));
        for path in ["a/out", "b/root", "loop", "..", "a/missing"] {
            assert_eq!(tree.resolve(path), None, "{path}");
        }
    }
}
