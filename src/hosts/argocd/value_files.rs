//! A chart's value files, in the order in which Argo CD would give them to Helm.

use std::path::{Component, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{App, Parameter, expanded};

/// A file counts once: where it is named, or else where a glob first finds it.
pub(super) fn all(app: &App) -> Result<Vec<PathBuf>> {
    let may_lack = app.parameters.is_on(Parameter::IgnoreMissingValueFiles);
    let mut found = Vec::new();
    for name in app.parameters.all(Parameter::ValueFiles) {
        let name = local_name(name)?;
        if name.contains(['*', '?', '[']) {
            let matches = matching(app, &name)?;
            ensure!(may_lack || !matches.is_empty(), "{name} matches no file");
            found.extend(matches.into_iter().map(|path| (path, false)));
        } else if !may_lack || app.folder.in_repository(&name).symlink_metadata().is_ok() {
            found.push((app.folder.resolve_in_repository(&name)?.canonicalize()?, true));
        }
    }
    let is_named = |path: &PathBuf| found.contains(&(path.clone(), true));
    let kept = found.iter().filter(|(path, is_its_name)| *is_its_name || !is_named(path));
    Ok(kept.map(|(path, _)| path.clone()).unique().collect())
}

/// With its variables filled in.
pub(super) fn local_name(name: &str) -> Result<String> {
    let name = expanded(name);
    ensure!(
        !name.starts_with('$') && !name.contains("://"),
        "{name} is in another source, and Argo CD gives a plugin only its own repository; copy the \
         file there, or put its text in the parameter `values`"
    );
    Ok(name)
}

fn matching(app: &App, pattern: &str) -> Result<Vec<PathBuf>> {
    let path = app.folder.in_repository(pattern);
    let is_plain = |part: &Component| !part.as_os_str().to_string_lossy().contains(['*', '?', '[']);
    app.folder.resolve(
        &PathBuf::from(".").join(PathBuf::from_iter(path.components().take_while(is_plain))),
    )?;
    let matches =
        glob::glob(&path.to_string_lossy()).with_context(|| format!("{pattern} is not a glob"))?;
    // Argo CD takes a folder's own files before those of its subfolders.
    let matches =
        matches.flatten().sorted_by_key(|path| (path.parent().map(PathBuf::from), path.clone()));
    let inside = |path: PathBuf| app.folder.resolve(&path).ok()?.canonicalize().ok();
    matches
        .map(|path| inside(path).with_context(|| format!("{pattern} leads out of the repository")))
        .collect()
}
