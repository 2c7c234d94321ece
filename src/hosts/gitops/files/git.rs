//! A Git checkout: its working tree, and its files at other revisions. It is only ever read.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;

use super::tree::{Entry, FileTree};
use crate::hosts::render::plain_url;
use crate::support::memo::Memo;
use crate::support::process;

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub struct Repository {
    pub root: PathBuf,
    /// Without what Git ignores, such as a job's credentials.
    pub working: FileTree,
    /// Its own folder and its remotes, each as `plain_url` spells it.
    pub urls: Vec<String>,
    /// Where the files of other revisions are written.
    store: PathBuf,
    commits: Memo<String, Option<String>>,
    trees: Memo<String, Result<FileTree, String>>,
}

impl Repository {
    /// Outside any Git checkout, `root` is a plain folder.
    pub fn open(root: &Path, store: PathBuf) -> Result<Self> {
        let mut repository = Self {
            root: root.into(),
            working: FileTree::default(),
            urls: vec![plain_url(&format!("file://{}", root.display()))],
            store,
            commits: Memo::default(),
            trees: Memo::default(),
        };
        if !root.join(".git").exists() {
            return Ok(Self { working: FileTree::of_folder(root), ..repository });
        }
        repository.working = repository.working_tree()?;
        let remotes = repository.ask(&["remote", "--verbose"])?;
        let urls =
            remotes.lines().filter_map(|line| Some(line.split_once('\t')?.1.rsplit_once(" (")?.0));
        repository.urls.extend(urls.map(plain_url).unique());
        Ok(repository)
    }

    /// The commit of a tag, a branch or a hash. A remote's branch is newer than a local one.
    pub fn commit(&self, revision: &str) -> Option<String> {
        self.commits.get(revision.into(), || {
            let branch = revision.trim_start_matches("refs/heads/");
            let names = [
                format!("refs/tags/{revision}"),
                format!("refs/remotes/origin/{branch}"),
                revision.into(),
            ];
            names.iter().find_map(|name| self.commit_as_typed(name))
        })
    }

    pub fn commit_as_typed(&self, revision: &str) -> Option<String> {
        self.line(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
    }

    /// Where the branch has left `commit`, or `commit` itself if the branch has nothing of its own.
    pub fn start_of_the_change(&self, commit: String) -> String {
        let head = self.commit_as_typed("HEAD");
        let shared = self.line(&["merge-base", &commit, "HEAD"]);
        shared.filter(|shared| Some(shared) != head.as_ref()).unwrap_or(commit)
    }

    /// The branch that `revision` names, if it names one.
    pub fn branch(&self, revision: &str) -> Option<String> {
        let name = self.line(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--symbolic-full-name",
            "--end-of-options",
            revision,
        ])?;
        let remote =
            name.strip_prefix("refs/remotes/").and_then(|rest| Some(rest.split_once('/')?.1));
        remote.or(name.strip_prefix("refs/heads/")).map(Into::into)
    }

    pub fn current_branch(&self) -> Option<String> {
        self.line(&["symbolic-ref", "--quiet", "--short", "HEAD"])
    }

    pub fn tree(&self, commit: &str) -> Result<FileTree> {
        let tree =
            self.trees.get(commit.into(), || self.read(commit).map_err(|it| format!("{it:#}")));
        tree.map_err(|message| anyhow!(message))
    }

    fn working_tree(&self) -> Result<FileTree> {
        let files = self.ask(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        let folders =
            self.ask(&["ls-files", "-z", "--others", "--directory", "--exclude-standard"])?;
        let mut entries = Vec::new();
        for path in files.split_terminator('\0').map(|path| path.trim_end_matches('/')) {
            let place = self.root.join(path);
            match Entry::on_disk(&place) {
                Some(Entry::Folder) => {
                    entries.extend(submodule(path, &FileTree::of_folder(&place)))
                }
                Some(entry) => entries.push((path.to_owned(), entry)),
                None if place.parent().is_some_and(Path::is_dir) => {
                    entries.extend(
                        path.rsplit_once('/').map(|(parent, _)| (parent.into(), Entry::Folder)),
                    );
                }
                None => {}
            }
        }
        let folders = folders.split_terminator('\0').filter_map(|path| path.strip_suffix('/'));
        let empty = folders.filter(|path| {
            fs::read_dir(self.root.join(path)).is_ok_and(|mut it| it.next().is_none())
        });
        Ok(entries.into_iter().chain(empty.map(|path| (path.into(), Entry::Folder))).collect())
    }

    /// Only the files that differ from the working tree are written out.
    fn read(&self, commit: &str) -> Result<FileTree> {
        let listing = self.ask(&["ls-tree", "-r", "-z", commit])?;
        let changed = self.ask(&["diff-index", "--name-only", "-z", "--no-renames", commit])?;
        let changed: HashSet<_> = changed.split_terminator('\0').collect();
        let (mut entries, mut wanted) = (Vec::new(), Vec::new());
        for line in listing.split_terminator('\0') {
            let (about, path) = line.split_once('\t').context("`git ls-tree` printed no path")?;
            let (mode, _, blob) =
                about.split(' ').collect_tuple().context("`git ls-tree` printed no hash")?;
            match self.working.get(path) {
                _ if mode == SUBMODULE_MODE && changed.contains(path) => {}
                _ if mode == SUBMODULE_MODE => {
                    entries.extend(submodule(path, &self.working.subtree(path)))
                }
                Some(entry) if !changed.contains(path) => {
                    entries.push((path.to_owned(), entry.clone()))
                }
                _ => wanted.push((path, mode, blob)),
            }
        }
        let request: String = wanted.iter().map(|(.., blob)| format!("{blob}\n")).collect();
        let printed =
            process::run(self.git().args(["cat-file", "--batch=%(objectsize)"]), &request)?;
        let mut rest = &printed.stdout[..];
        for (path, mode, blob) in wanted {
            let bytes = next_blob(&mut rest)
                .with_context(|| format!("Git does not have {path} at {commit}"))?;
            entries.push((path.into(), self.entry(path, mode, blob, bytes)?));
        }
        Ok(entries.into_iter().collect())
    }

    fn entry(&self, path: &str, mode: &str, blob: &str, bytes: &[u8]) -> Result<Entry> {
        if mode == LINK_MODE {
            return Ok(Entry::Link(String::from_utf8_lossy(bytes).into()));
        }
        // Git also lists a file that has only been touched.
        if let Some(entry @ Entry::File(place)) = self.working.get(path)
            && fs::read(place)? == bytes
        {
            return Ok(entry.clone());
        }
        let place = self.store.join(blob);
        if !place.exists() {
            let mut file = tempfile::NamedTempFile::new_in(&self.store)?;
            std::io::Write::write_all(&mut file, bytes)?;
            file.persist(&place)?;
        }
        Ok(Entry::File(place.into()))
    }

    fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("--no-optional-locks").arg("-C").arg(&self.root);
        git
    }

    fn ask(&self, words: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&process::run(self.git().args(words), "")?.stdout).into())
    }

    /// For a question that Git answers with a failure if there is no such thing.
    fn line(&self, words: &[&str]) -> Option<String> {
        Some(self.ask(words).ok()?.trim().to_owned()).filter(|line| !line.is_empty())
    }
}

fn submodule(path: &str, files: &FileTree) -> Vec<(String, Entry)> {
    files.under("").map(|(inner, entry)| (format!("{path}/{inner}"), entry.clone())).collect()
}

/// `git cat-file` prints a line with the size, the bytes, and a line break.
fn next_blob<'a>(output: &mut &'a [u8]) -> Option<&'a [u8]> {
    let end_of_line = memchr::memchr(b'\n', output)?;
    let size = str::from_utf8(&output[..end_of_line]).ok()?.parse().ok()?;
    let (bytes, rest) = output[end_of_line + 1..].split_at_checked(size)?;
    *output = rest.get(1..)?;
    Some(bytes)
}
