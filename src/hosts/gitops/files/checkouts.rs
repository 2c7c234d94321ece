//! Which files a source stands for, before the change and after it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::git::Repository;
use super::tree::{Entry, FileTree, path_text};
use crate::hosts::gitops::failure::{elsewhere, not_understood};
use crate::hosts::render::{Workspace, plain_url};
use crate::support::wording::quoted;

/// In which GitHub Actions and GitLab CI name the branch that a pull request goes into.
const TARGET_VARIABLES: [&str; 2] = ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"];
const USUAL_BRANCHES: [&str; 2] = ["main", "master"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum CommitSide {
    Base,
    Head,
}

/// The files of a source.
pub struct Revision {
    pub files: FileTree,
    /// For the working tree, that of its last commit.
    pub commit: String,
}

pub struct Checkouts {
    own: Checkout,
    base: Option<FileTree>,
    /// From `--source`.
    mapped: Vec<(String, Mapped)>,
}

struct Checkout {
    repository: Repository,
    /// The revisions that its working tree stands for.
    branches: Vec<String>,
    commit: String,
}

enum Mapped {
    /// By its path in our own checkout.
    Inside(String),
    Checkout(Box<Checkout>),
    Folder(FileTree),
}

impl Checkouts {
    /// `start` is a path in the checkout. Outside any, the working folder stands for one.
    pub fn open(
        start: &Path,
        base: Option<&str>,
        sources: &[(String, PathBuf)],
        workspace: &Workspace,
    ) -> Result<Self> {
        let start = std::path::absolute(start)?;
        let is_plain =
            |folder: &&Path| !folder.components().any(|it| it == std::path::Component::ParentDir);
        let real = start.canonicalize().unwrap_or(start.clone());
        let mut folders = Some(&*start).filter(is_plain).unwrap_or(&real).ancestors();
        let root = folders.find(|folder| folder.join(".git").exists()).unwrap_or(Path::new("."));
        let repository = Repository::open(&root.canonicalize()?, workspace.folder()?.keep())?;
        let named = base.filter(|base| *base != "HEAD").and_then(|base| repository.branch(base));
        let of_the_job = TARGET_VARIABLES
            .iter()
            .find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()));
        let base = base.map(|base| base_of(&repository, base)).transpose()?;
        let own = Checkout::new(repository, named.or(of_the_job));
        let mut mapped = Vec::new();
        for (name, folder) in sources {
            let inside =
                own.path_of(folder).filter(|path| own.repository.working.resolve(path).is_some());
            let source = match inside {
                Some(path) if path.is_empty() || !folder.join(".git").exists() => {
                    Mapped::Inside(path)
                }
                _ if folder.join(".git").exists() => {
                    let repository = Repository::open(folder, workspace.folder()?.keep())?;
                    Mapped::Checkout(Checkout::new(repository, None).into())
                }
                _ => Mapped::Folder(FileTree::of_folder(folder)),
            };
            mapped.push((plain_url(name), source));
        }
        Ok(Self { own, base, mapped })
    }

    pub fn root(&self) -> &Path {
        &self.own.repository.root
    }

    pub fn has_a_base(&self) -> bool {
        self.base.is_some()
    }

    pub fn working(&self, side: CommitSide) -> &FileTree {
        match (side, &self.base) {
            (CommitSide::Base, Some(base)) => base,
            _ => &self.own.repository.working,
        }
    }

    /// Texts of which an app must hold one, if it makes another app that reads this checkout.
    pub fn signs_of_a_reader(&self) -> Vec<String> {
        let mut signs = vec!["repoURL", "GitRepository", "Bucket", "ExternalArtifact", "HelmChart"];
        if self.mapped.iter().any(|(_, source)| matches!(source, Mapped::Inside(_))) {
            signs.extend(["sourceRef", "chartRef"]);
        }
        let paths = self.own.repository.urls.iter().filter_map(|url| Some(url.split_once('/')?.1));
        signs.into_iter().chain(paths).map(String::from).collect()
    }

    /// A file or folder that the user has named: the tree that holds it, and its path in there.
    pub fn named(&self, path: &Path, side: CommitSide) -> Result<(FileTree, String)> {
        let (typed, real) = (std::path::absolute(path)?, path.canonicalize());
        let as_typed = self.own.path_of(&typed).filter(|path| !path.contains(".."));
        let inside = real.as_ref().ok().and_then(|real| self.own.path_of(real));
        ensure!(
            real.is_err() || as_typed.is_none() || inside.is_some(),
            "{} leads out of the repository",
            path.display()
        );
        if let Some(inside) = as_typed.or(inside)
            && [CommitSide::Base, CommitSide::Head]
                .iter()
                .any(|side| self.working(*side).resolve(&inside).is_some())
        {
            return Ok((self.working(side).clone(), inside));
        }
        let real = real.with_context(|| format!("cannot read {}", path.display()))?;
        if real.is_dir() {
            return Ok((FileTree::of_folder(&real), String::new()));
        }
        let name = real.file_name().unwrap_or_default().display().to_string();
        Ok((FileTree::from_iter([(name.clone(), Entry::File(real.into()))]), name))
    }

    /// The folder that `--source` has for a URL or a name, whatever the revision.
    pub fn mapped(&self, source: &str, side: CommitSide) -> Option<FileTree> {
        Some(match self.find(source)? {
            Mapped::Inside(path) => self.working(side).subtree(path),
            Mapped::Checkout(checkout) => checkout.repository.working.clone(),
            Mapped::Folder(files) => files.clone(),
        })
    }

    /// A Git repository at a revision. `name` is another name under which `--source` may have it.
    pub fn revision(
        &self,
        url: &str,
        name: &str,
        revision: &str,
        side: CommitSide,
    ) -> Result<Revision> {
        let plain = |files| Ok(Revision { files, commit: self.own.commit.clone() });
        match self.find(name).or(self.find(url)) {
            Some(Mapped::Inside(path)) if path.is_empty() => {
                self.own.at(revision, self.working(side))
            }
            Some(Mapped::Inside(path)) => plain(self.working(side).subtree(path)),
            Some(Mapped::Checkout(other)) => other.at(revision, &other.repository.working),
            Some(Mapped::Folder(files)) => plain(files.clone()),
            None if self.own.repository.urls.contains(&plain_url(url)) => {
                self.own.at(revision, self.working(side))
            }
            None => Err(elsewhere(format!(
                "its source {url} is no remote of this checkout; clone it, and pass --source {}",
                quoted(&format!("{name}=FOLDER"))
            ))
            .into()),
        }
    }

    fn find(&self, source: &str) -> Option<&Mapped> {
        let source = plain_url(source);
        self.mapped.iter().rfind(|(name, _)| *name == source).map(|(_, mapped)| mapped)
    }
}

fn base_of(repository: &Repository, base: &str) -> Result<FileTree> {
    let commit = repository.commit_as_typed(base).with_context(|| {
        format!("--base {base} is no commit of {}; fetch it first", repository.root.display())
    })?;
    repository.tree(&repository.start_of_the_change(commit))
}

impl Checkout {
    /// `target` is the branch that the change goes into, if anyone has said so.
    fn new(repository: Repository, target: Option<String>) -> Self {
        let default = repository.branch("origin/HEAD");
        let defaults =
            default.map_or_else(|| USUAL_BRANCHES.map(String::from).into(), |it| vec![it]);
        let mut branches = match target {
            Some(target) => vec![target],
            None => defaults.iter().cloned().chain(repository.current_branch()).collect(),
        };
        // `HEAD` is the remote's default branch. If the checkout cannot show that, it may be ours.
        if branches.iter().any(|it| defaults.contains(it))
            || repository.branch("origin/HEAD").is_none()
        {
            branches.push("HEAD".into());
        }
        let commit = repository.commit_as_typed("HEAD").unwrap_or_default();
        Self { repository, branches, commit }
    }

    fn path_of(&self, place: &Path) -> Option<String> {
        path_text(place.strip_prefix(&self.repository.root).ok()?)
    }

    fn at(&self, revision: &str, working: &FileTree) -> Result<Revision> {
        let revision = if revision.is_empty() { "HEAD" } else { revision };
        if self.branches.iter().any(|branch| branch == revision.trim_start_matches("refs/heads/")) {
            return Ok(Revision { files: working.clone(), commit: self.commit.clone() });
        }
        let commit = self.repository.commit(revision).ok_or_else(|| {
            not_understood(format!(
                "the checkout does not have the revision `{revision}`; fetch its branches and tags"
            ))
        })?;
        Ok(Revision { files: self.repository.tree(&commit)?, commit })
    }
}
