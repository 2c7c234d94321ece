//! The apps and the settings in the files that `--app` names.

use std::collections::HashSet;
use std::process::Command;

use anyhow::{Context, Result};

use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::files::{CommitSide, FileTree, Inputs};
use crate::hosts::gitops::output::{is_a_declaration, objects_in};
use crate::hosts::gitops::resource::AppKind;
use crate::input::{self, Folder};
use crate::manifest::{Object, names};
use crate::masking::Masker;
use crate::stream::Source;
use crate::support::process;

const APP_APIS: [&str; 3] = ["argoproj.io/v1", "toolkit.fluxcd.io/v", "fluxcd.controlplane.io/v"];

pub fn read(gate: &Gate, side: CommitSide) -> Result<Vec<Object>> {
    let mut objects = Vec::new();
    for path in &gate.review.app {
        let (tree, path) = gate.checkouts.named(path, side)?;
        let found = match tree.resolve(&path) {
            Some(file) if tree.file(&file).is_some() => parse(gate, &tree, &file),
            Some(folder) if tree.has_file(&folder, "Chart.yaml") => in_chart(gate, &tree, &folder),
            Some(folder) => in_folder_or_its_charts(gate, side, &tree, &folder),
            None => Ok(Vec::new()),
        };
        objects.extend(
            found
                .with_context(|| if side == CommitSide::Base { "in the base" } else { "--app" })?,
        );
    }
    objects.retain(is_a_declaration);
    Ok(objects)
}

/// A chart's default values may not be those that are deployed, so charts count only if no file has an app.
fn in_folder_or_its_charts(
    gate: &Gate,
    side: CommitSide,
    tree: &FileTree,
    folder: &str,
) -> Result<Vec<Object>> {
    let mut objects = in_folder(gate, side, tree, folder)?;
    if objects.iter().any(|object| AppKind::of(object.identity.kind()).is_some()) {
        return Ok(objects);
    }
    let charts = tree.under(folder).filter_map(|(path, _)| path.strip_suffix("/Chart.yaml"));
    for chart in charts
        .filter(|chart| !chart.contains("/charts/") || !tree.has_file(chart, "../../Chart.yaml"))
    {
        if tree.subtree(chart).texts().any(|text| text.contains("repoURL")) {
            objects.extend(in_chart(gate, tree, chart)?);
        }
    }
    Ok(objects)
}

/// With its default values, as a release that is named after its folder.
fn in_chart(gate: &Gate, tree: &FileTree, folder: &str) -> Result<Vec<Object>> {
    let (mut inputs, copy) = (Inputs::of(tree), gate.workspace.folder()?);
    inputs.chart(folder);
    inputs.into_tree().write_to(copy.path())?;
    let chart = Folder::confined(&copy.path().join(folder), copy.path());
    gate.workspace.add_dependencies(&chart)?;
    let name = folder.rsplit('/').next().filter(|name| names::is_subdomain(name)).unwrap_or("apps");
    let mut helm = gate.workspace.helm();
    helm.args(["template", name]).arg(chart.path());
    helm.args(gate.args.namespace.as_deref().map(|namespace| format!("--namespace={namespace}")));
    objects_from(gate, &mut helm, folder)
}

/// A folder may hold charts, values and patches too, so a file that is not a manifest is passed over.
fn in_folder(gate: &Gate, side: CommitSide, tree: &FileTree, folder: &str) -> Result<Vec<Object>> {
    let files = Vec::from_iter(
        tree.under(folder).map(|(path, _)| path).filter(|path| is_visible(tree, folder, path)),
    );
    let names_an_app = |path: &str| {
        tree.text(path).is_ok_and(|text| APP_APIS.iter().any(|api| text.contains(api)))
    };
    let (mut objects, mut built) = (Vec::new(), HashSet::new());
    for (folder, inputs) in outer_kustomizations(tree, &files) {
        if !inputs.under("").any(|(path, _)| names_an_app(path)) {
            continue;
        }
        match build(gate, &inputs, folder) {
            Ok(found) => objects.extend(found),
            // The change may be the one that mends it.
            Err(_) if side == CommitSide::Base => continue,
            Err(error) => return Err(error),
        }
        built.extend(inputs.under("").map(|(path, _)| path.to_owned()));
    }
    for file in files.into_iter().filter(|file| !built.contains(*file) && !is_a_kustomization(file))
    {
        match parse(gate, tree, file) {
            Ok(found) => objects.extend(found),
            Err(error) if side == CommitSide::Head && names_an_app(file) => return Err(error),
            Err(_) => {}
        }
    }
    Ok(objects)
}

fn is_visible(tree: &FileTree, folder: &str, path: &str) -> bool {
    let is_yaml = [".yaml", ".yml", ".json"].iter().any(|ending| path.ends_with(ending));
    let mut parents =
        path.match_indices('/').map(|(at, _)| &path[..at]).filter(|it| it.len() > folder.len());
    is_yaml
        && !path[folder.len()..].split('/').any(|name| name.starts_with('.'))
        && !parents.any(|parent| tree.has_file(parent, "Chart.yaml"))
}

fn is_a_kustomization(path: &str) -> bool {
    input::KUSTOMIZATIONS.contains(&path.rsplit('/').next().unwrap_or_default())
}

/// Those that no other one builds on, each with its files. They can patch the apps that they list.
fn outer_kustomizations<'a>(tree: &FileTree, files: &[&'a str]) -> Vec<(&'a str, FileTree)> {
    let with_inputs = |file: &&'a str| {
        let (folder, mut inputs) = (file.rsplit_once('/').map_or("", |it| it.0), Inputs::of(tree));
        let kind = tree.yaml(file).ok()?["kind"].clone();
        // Flux's own resource is often in a file of this name.
        let is_for_kustomize = kind != "Component" && !tree.text(file).ok()?.contains("sourceRef:");
        inputs.kustomization(folder).ok().filter(|()| is_for_kustomize)?;
        Some((*file, folder, inputs.into_tree()))
    };
    let all = Vec::from_iter(
        files.iter().filter(|file| is_a_kustomization(file)).filter_map(with_inputs),
    );
    let is_inner = |file: &str| {
        all.iter().any(|(other, _, inputs)| *other != file && inputs.get(file).is_some())
    };
    all.iter()
        .filter(|(file, ..)| !is_inner(file))
        .map(|(_, folder, inputs)| (*folder, inputs.clone()))
        .collect()
}

fn build(gate: &Gate, inputs: &FileTree, folder: &str) -> Result<Vec<Object>> {
    let copy = gate.workspace.folder()?;
    inputs.write_to(copy.path())?;
    let mut kustomize = gate.workspace.command("kustomize");
    kustomize
        .args(["build", "--load-restrictor=LoadRestrictionsNone"])
        .arg(copy.path().join(folder));
    objects_from(gate, &mut kustomize, folder)
}

fn objects_from(gate: &Gate, renderer: &mut Command, folder: &str) -> Result<Vec<Object>> {
    let built = process::run(renderer, "").map_err(|error| {
        let message =
            gate.workspace.without_own_paths(&format!("cannot build {folder}: {error:#}"));
        anyhow::anyhow!(Masker::default().quotation(&message))
    })?;
    Ok(objects_in(built.text()?, gate.args.namespace.as_deref())?.into_iter().collect())
}

fn parse(gate: &Gate, tree: &FileTree, file: &str) -> Result<Vec<Object>> {
    let source = Source { name: file.into(), text: tree.text(file)?, is_file: true };
    Ok(input::objects_of(&[source], gate.args.namespace.as_deref())?.into_iter().collect())
}
