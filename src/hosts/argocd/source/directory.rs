//! Reads a folder of plain manifests as Argo CD does. It would prune whatever we left out.

use std::path::PathBuf;

use anyhow::{Context, Result};
use globset::{Glob, GlobMatcher};
use walkdir::WalkDir;

use super::jsonnet;
use super::settings::DirectorySettings;
use super::site::RenderSite;
use crate::manifest::CONFIG_FILE;
use crate::stream::Source;
use crate::{input, yaml};

const SKIP_MARK: &str = "+argocd:skip-file-rendering";

/// `ours` are the config's files.
pub fn read(
    site: &RenderSite,
    settings: &DirectorySettings,
    ours: &[PathBuf],
) -> Result<Vec<Source>> {
    let depth = if settings.recurse { usize::MAX } else { 1 };
    let include = matcher(&settings.include).context("`include`")?;
    let exclude = matcher(&settings.exclude).context("`exclude`")?;
    let ours: Vec<_> = ours.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut sources = Vec::new();
    for entry in WalkDir::new(site.folder.path()).max_depth(depth).sort_by_file_name() {
        let entry = entry.context("cannot read a folder")?;
        let path = entry.path().strip_prefix(site.folder.path())?;
        let ending = path.to_str().and_then(|name| name.rsplit_once('.')).map(|parts| parts.1);
        let matches = |glob: &GlobMatcher| glob.is_match(path);
        let is_wanted = matches!(ending, Some("yaml" | "yml" | "json" | "jsonnet"))
            && entry.path().is_file()
            && include.as_ref().is_none_or(matches)
            && !exclude.as_ref().is_some_and(matches)
            && entry.file_name() != CONFIG_FILE
            && !input::KUSTOMIZATIONS.iter().any(|name| entry.file_name() == *name)
            && !ours.contains(&entry.path().canonicalize()?);
        if !is_wanted {
            continue;
        }
        let file = site.folder.resolve(path)?;
        let source = input::read_file(&file)?;
        match ending {
            _ if source.text.contains(SKIP_MARK) => {}
            Some("jsonnet") => sources.push(jsonnet::evaluate(site, &settings.jsonnet, &file)?),
            _ if input::is_ours(&source) || is_stray(&source.text) => {}
            _ => sources.push(source),
        }
    }
    Ok(sources)
}

/// In Argo CD's globs, `*` matches a `/` too.
fn matcher(pattern: &str) -> Result<Option<GlobMatcher>> {
    if pattern.is_empty() {
        return Ok(None);
    }
    Ok(Some(Glob::new(&pattern.replace("**", "*"))?.compile_matcher()))
}

/// Such as `values.yaml`: it starts with no object, and does not look like a broken manifest.
fn is_stray(text: &str) -> bool {
    let mut documents =
        yaml::split(text).into_iter().flatten().map(|piece| yaml::read(piece.body, piece.syntax));
    let first =
        documents.find(|document| !document.as_ref().is_ok_and(|reading| reading.value.is_null()));
    let starts_with_one = first
        .is_some_and(|document| document.is_ok_and(|reading| reading.value["kind"].is_string()));
    let has_keys = |quote| {
        ["apiVersion", "kind", "metadata"]
            .iter()
            .all(|key| text.contains(&format!("{key}{quote}:")))
    };
    !starts_with_one && !has_keys("") && !has_keys("\"")
}
