//! The files that a Flux source holds.

use anyhow::{Context, Result, bail, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use serde_json::Value;

use crate::hosts::gitops::failure::{elsewhere, not_understood};
use crate::hosts::gitops::files::{Entry, FileTree, join};
use crate::hosts::gitops::scope::{AppScope, Referred};
use crate::manifest::{Identity, Kind};
use crate::support::wording::quoted;

const GROUP: &str = "source.toolkit.fluxcd.io";
const GENERATOR: Kind = Kind::new("source.extensions.fluxcd.io", "ArtifactGenerator");
const IGNORE_FILE: &str = ".sourceignore";
const ALWAYS_IGNORED: &str = ".git/ .gitignore .gitmodules .gitattributes";
/// These count only for a source that has no patterns of its own.
const IGNORED_BY_DEFAULT: &str = "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ \
    .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml \
    codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml";
/// Deeper than any real chain of sources, so that a cycle ends.
const MAX_DEPTH: usize = 4;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct SourceReference {
    pub kind: SourceKind,
    pub name: String,
    pub namespace: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, strum::IntoStaticStr)]
pub enum SourceKind {
    #[default]
    GitRepository,
    #[serde(rename = "OCIRepository")]
    #[strum(serialize = "OCIRepository")]
    OciRepository,
    Bucket,
    ExternalArtifact,
    HelmRepository,
    HelmChart,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GitRepository {
    url: String,
    #[serde(rename = "ref")]
    reference: GitReference,
    ignore: String,
    include: Vec<Include>,
    sparse_checkout: Vec<String>,
    recurse_submodules: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GitReference {
    commit: Option<String>,
    name: Option<String>,
    semver: Option<String>,
    tag: Option<String>,
    branch: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Include {
    repository: Named,
    from_path: String,
    to_path: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ArtifactGenerator {
    sources: Vec<Aliased>,
    artifacts: Vec<Artifact>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Aliased {
    alias: String,
    kind: SourceKind,
    name: String,
    namespace: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Artifact {
    name: String,
    copy: Vec<ArtifactCopy>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ArtifactCopy {
    from: String,
    to: String,
}

impl SourceReference {
    /// `user` is the object that has this reference.
    pub fn identity(&self, user: &Identity) -> Identity {
        let namespace = self.namespace.as_deref().or(user.namespace.as_deref());
        Identity::new(Kind::new(GROUP, self.kind.into()), namespace, &self.name)
    }

    /// `None` if it is defined nowhere.
    pub fn object(&self, scope: &AppScope, user: &Identity) -> Result<Option<Value>> {
        Ok(match scope.setting(&self.identity(user), "v1")? {
            Referred::Found(object) => Some(object),
            Referred::Absent | Referred::Unknown => None,
        })
    }

    pub fn files(&self, scope: &AppScope, user: &Identity) -> Result<FileTree> {
        self.files_below(scope, user, MAX_DEPTH)
    }

    fn files_below(&self, scope: &AppScope, user: &Identity, depth: usize) -> Result<FileTree> {
        ensure!(depth > 0, "its sources include each other");
        let (checkouts, identity) = (&scope.gate.checkouts, self.identity(user));
        let mapped = checkouts.mapped(&self.name, scope.side);
        if self.kind == SourceKind::ExternalArtifact && mapped.is_none() {
            return generated(scope, &identity, depth);
        }
        let Some(object) = self.object(scope, user)? else {
            let files = mapped.unwrap_or_else(|| checkouts.working(scope.side).clone());
            return as_archived(scope, files, "");
        };
        if self.kind == SourceKind::GitRepository {
            return of_git(scope, &identity, &scope.read(&object)?, depth);
        }
        let url = object["spec"]["url"].as_str().and_then(|url| checkouts.mapped(url, scope.side));
        let files = mapped.or(url).ok_or_else(|| cannot_read(&identity))?;
        as_archived(scope, files, object["spec"]["ignore"].as_str().unwrap_or_default())
    }
}

fn cannot_read(source: &Identity) -> anyhow::Error {
    let flag = quoted(&format!("{}=FOLDER", source.name));
    elsewhere(format!("unclobber cannot read the files of {source}; pass --source {flag}")).into()
}

fn of_git(
    scope: &AppScope,
    identity: &Identity,
    git: &GitRepository,
    depth: usize,
) -> Result<FileTree> {
    let GitReference { commit, name, semver, tag, branch } = &git.reference;
    let revision = match (commit.as_ref().or(name.as_ref()), semver, tag, branch) {
        (Some(exact), ..) => exact.clone(),
        (None, Some(_), ..) => bail!(not_understood(format!(
            "unclobber cannot choose a tag for the `semver` of {identity}"
        ))),
        (None, None, Some(tag), _) => format!("refs/tags/{tag}"),
        (None, None, None, branch) => {
            format!("refs/heads/{}", branch.as_deref().unwrap_or("master"))
        }
    };
    let checkout =
        scope.gate.checkouts.revision(&git.url, &identity.name, &revision, scope.side)?.files;
    // Both settings are patterns in effect, though they do not switch off the default ones.
    let mut hidden = Vec::new();
    if !git.sparse_checkout.is_empty() {
        hidden.push("/*".to_owned());
        hidden.extend(
            git.sparse_checkout.iter().filter_map(|path| Some(format!("!/{}", join("", path)?))),
        );
    }
    if !git.recurse_submodules {
        let modules = checkout.text(".gitmodules").unwrap_or_default();
        let paths = modules
            .lines()
            .filter_map(|line| line.trim().strip_prefix("path")?.trim().strip_prefix('='));
        hidden.extend(paths.map(|path| format!("/{}", path.trim())));
    }
    let checkout = without(
        &checkout,
        &hidden.iter().map(|line| pattern("", line)).collect::<Result<Vec<_>>>()?,
    );
    if git.include.is_empty() {
        return as_archived(scope, checkout, &git.ignore);
    }
    let mut all =
        Vec::from_iter(checkout.under("").map(|(path, entry)| (path.to_owned(), entry.clone())));
    for Include { repository, from_path, to_path } in &git.include {
        let other = SourceReference { name: repository.name.clone(), ..SourceReference::default() };
        let files = other.files_below(scope, identity, depth - 1)?;
        all.extend(moved(
            &files,
            &files.folder(from_path)?,
            to_path.as_ref().unwrap_or(&repository.name),
        ));
    }
    as_archived(scope, all.into_iter().collect(), &git.ignore)
}

/// The artifact of an ArtifactGenerator.
fn generated(scope: &AppScope, identity: &Identity, depth: usize) -> Result<FileTree> {
    let generators = scope.settings(GENERATOR, "v1beta1", identity.namespace.as_deref(), "")?;
    let makes_it = |generator: &&Value| {
        crate::manifest::Field::root(generator)
            .at("spec.artifacts")
            .item_named(&identity.name)
            .is_some()
    };
    let generator: ArtifactGenerator =
        scope.read(generators.iter().find(makes_it).ok_or_else(|| cannot_read(identity))?)?;
    let artifacts = generator.artifacts.iter().filter(|artifact| artifact.name == identity.name);
    let mut all = Vec::new();
    for ArtifactCopy { from, to } in artifacts.flat_map(|artifact| &artifact.copy) {
        let unknown = || {
            not_understood(format!(
                "unclobber cannot follow the copy from `{from}` to `{to}` in its ArtifactGenerator"
            ))
        };
        let (alias, path) = from.trim_start_matches('@').split_once('/').ok_or_else(unknown)?;
        let target = to.strip_prefix("@artifact/").ok_or_else(unknown)?;
        let source =
            generator.sources.iter().find(|source| source.alias == alias).ok_or_else(unknown)?;
        let source = SourceReference {
            kind: source.kind,
            name: source.name.clone(),
            namespace: source.namespace.clone(),
        };
        let files = source.files_below(scope, identity, depth - 1)?;
        match (path.strip_suffix("**"), files.get(path)) {
            (Some(folder), _)
                if !folder.contains(['*', '?', '[', '{'])
                    && (folder.is_empty() || folder.ends_with('/')) =>
            {
                all.extend(moved(&files, &files.folder(folder)?, target));
            }
            (None, Some(file @ Entry::File(_))) => {
                let name =
                    if to.ends_with('/') { path.rsplit('/').next().unwrap_or(path) } else { "" };
                all.extend(join(target, name).map(|path| (path, file.clone())));
            }
            _ => bail!(unknown()),
        }
    }
    Ok(all.into_iter().collect())
}

fn moved(files: &FileTree, from: &str, to: &str) -> Vec<(String, Entry)> {
    files.inside(from).filter_map(|(path, entry)| Some((join(to, path)?, entry.clone()))).collect()
}

/// Flux's archive has no links, and nothing that the source ignores.
fn as_archived(scope: &AppScope, files: FileTree, ignore: &str) -> Result<FileTree> {
    let archive = || {
        let mut own = Vec::new();
        let ignore_files =
            files.under("").filter_map(|(path, _)| Some((path.strip_suffix(IGNORE_FILE)?, path)));
        let mut ignore_files = Vec::from_iter(
            ignore_files.filter(|(folder, _)| folder.is_empty() || folder.ends_with('/')),
        );
        ignore_files.sort_by_key(|(folder, _)| *folder);
        for (folder, path) in ignore_files {
            own.extend(patterns(folder, &files.text(path)?)?);
        }
        own.extend(patterns("", ignore)?);
        let defaults = if own.is_empty() { IGNORED_BY_DEFAULT } else { "" };
        let first = patterns("", &format!("{ALWAYS_IGNORED} {defaults}").replace(' ', "\n"))?;
        // `flux build` would read these files again, and pass over a resource that the controller misses.
        let last = pattern("", IGNORE_FILE)?;
        let kept = without(&files, &Vec::from_iter(first.into_iter().chain(own).chain([last])));
        let entries = kept.under("").filter(|(_, entry)| !matches!(entry, Entry::Link(_)));
        anyhow::Ok(entries.map(|(path, entry)| (path.to_owned(), entry.clone())).collect())
    };
    Ok(scope.gate.artifacts.get((files.clone(), ignore.into()), || Ok(archive()?))?)
}

/// One line of an ignore file in `folder`, which is empty or ends with `/`.
struct Pattern {
    folder: String,
    line: Gitignore,
}

fn patterns(folder: &str, text: &str) -> Result<Vec<Pattern>> {
    let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    lines.map(|line| pattern(folder, line)).collect()
}

fn pattern(folder: &str, line: &str) -> Result<Pattern> {
    let built = GitignoreBuilder::new("").add_line(None, line).and_then(|builder| builder.build());
    Ok(Pattern {
        folder: folder.into(),
        line: built.with_context(|| format!("`{line}` is not a valid pattern"))?,
    })
}

/// Unlike in Git, the last pattern that matches a file or one of its folders decides.
fn without(files: &FileTree, patterns: &[Pattern]) -> FileTree {
    if patterns.is_empty() {
        return files.clone();
    }
    let is_kept = |path: &str, entry: &Entry| {
        let verdict = |pattern: &Pattern| {
            let found = pattern.line.matched_path_or_any_parents(
                path.strip_prefix(&pattern.folder)?,
                *entry == Entry::Folder,
            );
            (!found.is_none()).then(|| found.is_whitelist())
        };
        patterns.iter().rev().find_map(verdict).unwrap_or(true)
    };
    files
        .under("")
        .filter(|(path, entry)| is_kept(path, entry))
        .map(|(path, entry)| (path.into(), entry.clone()))
        .collect()
}
