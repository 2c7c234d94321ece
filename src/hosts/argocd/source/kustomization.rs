//! Builds a kustomization, after the same `kustomize edit` commands that Argo CD runs.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};

use super::settings::KustomizeSettings;
use super::site::RenderSite;
use crate::hosts::render::{Workspace, read_yaml};
use crate::manifest::Field;
use crate::support::process::{self, Printed};
use crate::{input, yaml};

/// It edits the kustomization in the site's folder. `options` are those of `kustomize build`.
pub fn render(
    workspace: &Workspace,
    site: &RenderSite,
    settings: &KustomizeSettings,
    options: &[String],
) -> Result<Printed> {
    let kustomize = || {
        let mut command = workspace.command("kustomize");
        command.current_dir(site.folder.path());
        command
    };
    for edit in edits(site, settings) {
        process::run(kustomize().arg("edit").args(edit), "")?;
    }
    add_patches(site, settings)?;
    let mut build = kustomize();
    build.args(["build", "."]).args(options);
    if options.iter().any(|option| option == "--enable-helm") {
        let version = site.variables.kube_version(&settings.kube_version);
        build.args((!version.is_empty()).then(|| format!("--helm-kube-version={version}")));
        let apis = site.variables.api_versions(&settings.api_versions);
        build.args(apis.iter().map(|api| format!("--helm-api-versions={api}")));
    }
    process::run(&mut build, "")
}

fn edits(site: &RenderSite, settings: &KustomizeSettings) -> Vec<Vec<String>> {
    let expand = |text: &String| site.variables.expand(text);
    let pairs = |map: &BTreeMap<String, String>, is_expanded: bool| {
        let value = |value| if is_expanded { expand(value) } else { value.clone() };
        Vec::from_iter(map.iter().map(|(key, own)| format!("{key}:{}", value(own))))
    };
    let one = |text: &String| Vec::from_iter((!text.is_empty()).then(|| text.clone()));
    let replicas = settings.replicas.iter().map(|entry| {
        format!("{}={}", entry.name, Field::root(&entry.count).text().unwrap_or_default())
    });
    let components = settings.components.iter().filter(|path| {
        !settings.ignore_missing_components || site.folder.path().join(path).exists()
    });
    let label_flags = [
        ("--force", settings.force_common_labels),
        ("--without-selector", settings.label_without_selector),
        ("--include-templates", settings.label_include_templates),
    ];
    let annotations = pairs(&settings.common_annotations, settings.common_annotations_envsubst);
    let edits = [
        edit("set nameprefix", &[], one(&settings.name_prefix)),
        edit("set namesuffix", &[], one(&settings.name_suffix)),
        edit("set image", &[], settings.images.iter().map(expand).collect()),
        edit("set replicas", &[], replicas.collect()),
        edit("add label", &label_flags, pairs(&settings.common_labels, true)),
        edit("add annotation", &[("--force", settings.force_common_annotations)], annotations),
        edit("set namespace", &[], one(&settings.namespace)),
        edit("add component", &[], components.cloned().collect()),
    ];
    edits.into_iter().flatten().collect()
}

/// The words of one command. There is none without `values`.
fn edit(command: &str, flags: &[(&str, bool)], values: Vec<String>) -> Option<Vec<String>> {
    let flags = flags.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| *flag);
    let start = command.split(' ').chain(flags).chain(["--"]).map(String::from);
    (!values.is_empty()).then(|| start.chain(values).collect())
}

fn add_patches(site: &RenderSite, settings: &KustomizeSettings) -> Result<()> {
    if settings.patches.is_empty() {
        return Ok(());
    }
    let mut files = input::KUSTOMIZATIONS.iter().map(|name| site.folder.path().join(name));
    let file = files.find(|file| file.exists()).context("the folder has no kustomization")?;
    let mut kustomization = read_yaml(&file)?;
    let own = Field::root(&kustomization).get("patches").as_slice();
    let patches = [own, &settings.patches].concat();
    let map = kustomization.as_object_mut().context("the kustomization is not a map")?;
    map.insert("patches".into(), patches.into());
    Ok(fs::write(file, yaml::block(&kustomization))?)
}
