//! A chart's value files, in the order in which Argo CD would give them to Helm.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use globset::GlobBuilder;
use itertools::Itertools;
use walkdir::WalkDir;

use super::settings::HelmSettings;
use super::site::RenderSite;
use crate::input::Folder;

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// A file counts once: where it is named, or else where a glob first finds it.
pub(super) fn all(site: &RenderSite, settings: &HelmSettings) -> Result<Vec<PathBuf>> {
    let may_lack = settings.ignore_missing_value_files;
    let mut found = Vec::new();
    for name in &settings.value_files {
        let (folder, name) = locate(site, name)?;
        let path = folder.path().join(folder.in_repository(&name));
        if name.contains(WILDCARDS) {
            let matches = matching(folder, &name)?;
            ensure!(may_lack || !matches.is_empty(), "{name} matches no file");
            found.extend(matches.into_iter().map(|path| (path, false)));
        } else if !may_lack || path.symlink_metadata().is_ok() {
            found.push((folder.resolve_in_repository(&name)?.canonicalize()?, true));
        }
    }
    let is_named = |path: &PathBuf| found.contains(&(path.clone(), true));
    let kept = found.iter().filter(|(path, is_its_name)| *is_its_name || !is_named(path));
    Ok(kept.map(|(path, _)| path.clone()).unique().collect())
}

pub(super) fn one(site: &RenderSite, name: &str) -> Result<PathBuf> {
    let (folder, name) = locate(site, name)?;
    folder.resolve_in_repository(&name)
}

/// The folder that a name starts from, and the rest of the name with its variables filled in.
fn locate<'a>(site: &'a RenderSite, name: &str) -> Result<(&'a Folder, String)> {
    if let Some((reference, rest)) = name.split_once('/')
        && let Some(folder) = site.references.get(reference)
    {
        return Ok((folder, site.variables.expand(rest)));
    }
    let expanded = site.variables.expand(name);
    let is_a_reference = name.starts_with('$') && !name.contains("ARGOCD_APP_");
    ensure!(
        !is_a_reference && !expanded.contains("://"),
        "{name} is in another source, which unclobber was not given; copy the file into the app's \
         repository, or put its text in the app's `values`"
    );
    Ok((&site.folder, expanded))
}

fn matching(folder: &Folder, pattern: &str) -> Result<Vec<PathBuf>> {
    let leads_out = || format!("{pattern} leads out of the repository");
    let plain = &pattern[..pattern.find(WILDCARDS).unwrap_or_default()];
    let (start, rest) = pattern.split_at(plain.rfind('/').map_or(0, |at| at + 1));
    let start = folder.in_repository(start);
    if !folder.path().join(&start).exists() {
        return Ok(Vec::new());
    }
    let start = folder.resolve(&Path::new(".").join(start)).with_context(leads_out)?;
    let glob = GlobBuilder::new(rest).literal_separator(true).build();
    let glob = glob.with_context(|| format!("{pattern} is not a glob"))?.compile_matcher();
    let mut matches = Vec::new();
    for entry in WalkDir::new(&start).min_depth(1) {
        let path = entry?.into_path();
        if glob.is_match(path.strip_prefix(&start)?) && !path.is_dir() {
            matches.push(path);
        }
    }
    // Argo CD takes a folder's own files before those of its subfolders.
    matches.sort_by_key(|path| (path.parent().map(PathBuf::from), path.clone()));
    let inside = |path: &PathBuf| folder.resolve(path).ok()?.canonicalize().ok();
    matches.iter().map(|path| inside(path).with_context(leads_out)).collect()
}
