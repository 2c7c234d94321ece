//! Reads a folder of plain manifests as Argo CD does. It would prune whatever we left out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glob::Pattern;
use walkdir::WalkDir;

use super::{App, Parameter, jsonnet};
use crate::manifest::CONFIG_FILE;
use crate::stream::Source;
use crate::{input, yaml};

const SKIP_MARK: &str = "+argocd:skip-file-rendering";

/// `ours` are the config's files.
pub(super) fn read(app: &App, ours: &[PathBuf]) -> Result<Vec<Source>> {
    let depth = if app.parameters.is_on(Parameter::Recurse) { usize::MAX } else { 1 };
    let [include, exclude] = [Parameter::Include, Parameter::Exclude].map(|name| {
        app.parameters.text(name).map(patterns).transpose().context(format!("parameter `{name}`"))
    });
    let (include, exclude) = (include?, exclude?);
    let ours: Vec<_> = ours.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut sources = Vec::new();
    for entry in WalkDir::new(".").max_depth(depth).sort_by_file_name() {
        let entry = entry.context("cannot read a folder")?;
        let path = entry.path().strip_prefix(".")?;
        let ending = path.to_str().and_then(|name| name.rsplit_once('.')).map(|parts| parts.1);
        let matches = |all: &Vec<Pattern>| all.iter().any(|pattern| pattern.matches_path(path));
        let is_wanted = matches!(ending, Some("yaml" | "yml" | "json" | "jsonnet"))
            && path.is_file()
            && include.as_ref().is_none_or(matches)
            && !exclude.as_ref().is_some_and(matches)
            && entry.file_name() != CONFIG_FILE
            && !input::KUSTOMIZATIONS.iter().any(|name| entry.file_name() == *name)
            && !ours.contains(&path.canonicalize()?);
        if !is_wanted {
            continue;
        }
        let source = input::read_file(&app.folder.resolve(path)?)?;
        match ending {
            _ if source.text.contains(SKIP_MARK) => {}
            Some("jsonnet") => sources.push(jsonnet::evaluate(app, Path::new(&source.name))?),
            _ if input::is_ours(&source) || is_stray(&source.text) => {}
            _ => sources.push(source),
        }
    }
    Ok(sources)
}

/// Argo CD's globs have alternatives, as in `{a.yaml,b/*}`.
fn patterns(text: &str) -> Result<Vec<Pattern>> {
    let braces = text.split_once('}').and_then(|(start, end)| Some((start.rsplit_once('{')?, end)));
    let Some(((start, choices), end)) = braces else {
        return Ok(vec![Pattern::new(&text.replace("**", "*"))?]);
    };
    let each = choices.split(',').map(|choice| patterns(&format!("{start}{choice}{end}")));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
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
