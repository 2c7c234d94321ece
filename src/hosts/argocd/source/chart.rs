//! Renders a chart with the flags of Argo CD's own Helm support.

use std::fs;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::settings::HelmSettings;
use super::site::RenderSite;
use super::value_files;
use crate::hosts::helm::ValuesOfCall;
use crate::hosts::render::Workspace;
use crate::manifest::names;
use crate::masking::SecretValues;
use crate::support::process::{self, Printed};
use crate::{input, yaml};

/// It adds the secrets among the values to `secrets`, since Helm can quote them in an error.
pub fn render(
    workspace: &Workspace,
    site: &RenderSite,
    settings: &HelmSettings,
    secrets: &mut SecretValues,
) -> Result<Printed> {
    let (variables, copies, mut given) =
        (&site.variables, workspace.folder()?, ValuesOfCall::default());
    let mut helm = workspace.helm();
    helm.current_dir(site.folder.path()).args(["template", "."]);
    helm.arg(format!("--name-template={}", release_name(site, settings)?));
    let namespace = match &*settings.namespace {
        "" => variables.get("ARGOCD_APP_NAMESPACE"),
        own => own,
    };
    let version = variables.kube_version(&settings.kube_version);
    for (flag, value) in [("namespace", namespace), ("kube-version", version)] {
        helm.args((!value.is_empty()).then(|| format!("--{flag}={value}")));
    }
    for parameter in &settings.parameters {
        let pair = format!("{}={}", parameter.name, variables.expand(&parameter.value));
        let flag = if parameter.force_string { "set-string" } else { "set" };
        helm.arg(format!("--{flag}={}", with_commas_escaped(&pair)));
        given.learn_pair(&pair);
    }
    // Helm splits a path at commas and fetches one that looks like a URL, so it gets copies.
    let files = value_files::all(site, settings).context("a value file")?;
    for (index, file) in files.iter().enumerate() {
        let (copy, values) =
            (copies.path().join(format!("values-{index}.yaml")), input::read_file(file)?.text);
        given.learn_file(&values);
        fs::write(&copy, values)?;
        helm.arg("--values").arg(copy);
    }
    let inline = inline_values(settings);
    given.learn_file(&inline);
    helm.args((!inline.is_empty()).then_some("--values=-"));
    for (index, parameter) in settings.file_parameters.iter().enumerate() {
        let name = &parameter.name;
        // After either of these, Helm would read the rest as a path.
        ensure!(!name.contains([',', '=']), "the name of a file parameter cannot hold `,` or `=`");
        let copy = copies.path().join(format!("file-{index}"));
        fs::copy(value_files::one(site, &parameter.path).context("a file parameter")?, &copy)?;
        helm.arg(format!("--set-file={name}={}", copy.display()));
    }
    let apis = variables.api_versions(&settings.api_versions);
    helm.args(apis.iter().map(|api| format!("--api-versions={api}")));
    helm.args((!settings.skip_crds).then_some("--include-crds"));
    helm.args(settings.skip_tests.then_some("--skip-tests"));
    helm.args(settings.skip_schema_validation.then_some("--skip-schema-validation"));
    secrets.extend(given.0);
    workspace.add_dependencies(&site.folder)?;
    process::run(&mut helm, &inline)
}

pub fn release_name(site: &RenderSite, settings: &HelmSettings) -> Result<String> {
    // An app outside Argo CD's own namespace is `NAMESPACE_NAME`.
    let of_the_app = site.variables.get("ARGOCD_APP_NAME").rsplit('_').next().unwrap_or_default();
    let name = if settings.release_name.is_empty() { of_the_app } else { &settings.release_name };
    // Helm would run anything else as a template.
    ensure!(names::is_subdomain(name), "`{name}` is not a valid release name; set another one");
    Ok(name.into())
}

fn inline_values(settings: &HelmSettings) -> String {
    match &settings.values_object {
        serde_json::Value::Null => settings.values.clone(),
        values => yaml::block(values),
    }
}

/// A comma is part of the value, except in a `{list}`.
fn with_commas_escaped(pair: &str) -> String {
    match pair.split_once('=') {
        Some((_, value)) if value.starts_with('{') && value.ends_with('}') => pair.into(),
        _ => pair.split("\\,").map(|part| part.replace(',', "\\,")).join("\\,"),
    }
}
