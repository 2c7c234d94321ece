//! Renders a chart with the flags of Argo CD's own Helm support.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{App, Parameter, RendererFailed, expanded, output_of, value_files, variable};
use crate::hosts::helm::{GivenValues, Helm};
use crate::hosts::scratch_folder;
use crate::manifest::{Field, names};
use crate::report::Console;
use crate::stream::Source;
use crate::{input, yaml};

pub(super) fn render(app: &App, console: &Console) -> Result<Source> {
    let scratch = scratch_folder()?;
    let mut secrets = GivenValues::default();
    let mut template = template_command(app, scratch.path(), &mut secrets)?;
    console.learn(secrets.0);
    match output_of(&mut template, console) {
        Err(error) if error.downcast_ref().is_some_and(lacks_dependencies) => {
            build_dependencies(app, scratch.path(), console)?;
            output_of(&mut template, console)
        }
        rendered => rendered,
    }
}

fn lacks_dependencies(helm: &RendererFailed) -> bool {
    helm.stderr.contains("found in Chart.yaml, but missing in charts/")
}

fn template_command(app: &App, scratch: &Path, secrets: &mut GivenValues) -> Result<Command> {
    let parameters = &app.parameters;
    let mut command = Helm::find().command();
    command.args(["template", "."]).arg(format!("--name-template={}", release_name(app)?));
    let flag = |flag, value: String| (!value.is_empty()).then(|| format!("--{flag}={value}"));
    command.args(flag("namespace", variable("ARGOCD_APP_NAMESPACE")));
    command.args(flag("kube-version", variable("KUBE_VERSION")));
    for name in [Parameter::Set, Parameter::SetString] {
        parameters.all(name).for_each(|pair| secrets.learn_pair(&expanded(pair)));
        let pairs = parameters.all(name).map(|pair| with_commas_escaped(&expanded(pair)));
        command.args(pairs.map(|pair| format!("--{name}={pair}")));
    }
    // Helm splits a path at commas and fetches one that looks like a URL, so it gets copies.
    let files = value_files::all(app).context("parameter `value-files`")?;
    let files = files.iter().map(|path| anyhow::Ok(input::read_file(path)?.text));
    let inline = parameters.text(Parameter::Values).map(|text| anyhow::Ok(text.into()));
    for (index, values) in files.chain(inline).enumerate() {
        let copy = scratch.join(format!("values-{index}.yaml"));
        let values = values?;
        secrets.learn_file(&values);
        fs::write(&copy, values)?;
        command.arg("--values").arg(copy);
    }
    for (index, pair) in parameters.all(Parameter::SetFile).enumerate() {
        let (key, name) = pair.split_once('=').context("parameter `set-file` takes a `map`")?;
        let path =
            value_files::local_name(name).and_then(|name| app.folder.resolve_in_repository(&name));
        let copy = scratch.join(format!("file-{index}"));
        fs::copy(path.context("parameter `set-file`")?, &copy)?;
        command.arg(format!("--set-file={key}={}", copy.display()));
    }
    let apis = variable("KUBE_API_VERSIONS");
    command.args(apis.split_terminator(',').map(|api| format!("--api-versions={api}")));
    command.args((!parameters.is_on(Parameter::SkipCrds)).then_some("--include-crds"));
    let skips = [Parameter::SkipTests, Parameter::SkipSchemaValidation].into_iter();
    command.args(skips.filter(|&name| parameters.is_on(name)).map(|name| format!("--{name}")));
    Ok(command)
}

pub(super) fn release_name(app: &App) -> Result<String> {
    let given = app.parameters.text(Parameter::ReleaseName);
    let name = given.or(app.name.rsplit('_').next()).unwrap_or_default();
    // Helm would run anything else as a template.
    ensure!(
        names::is_subdomain(name),
        "`{name}` is not a valid release name; set the parameter `release-name`"
    );
    Ok(name.into())
}

/// A comma is part of the value, except in a `{list}`.
pub fn with_commas_escaped(pair: &str) -> String {
    match pair.split_once('=') {
        Some((_, value)) if value.starts_with('{') && value.ends_with('}') => pair.into(),
        _ => pair.split("\\,").map(|part| part.replace(',', "\\,")).join("\\,"),
    }
}

/// With a lock file Helm wants each repository added first. Other apps must not see those.
fn build_dependencies(app: &App, scratch: &Path, console: &Console) -> Result<()> {
    let helm = || {
        let mut command = Helm::find().command();
        command.env("HELM_REPOSITORY_CONFIG", scratch.join("repositories.yaml"));
        command.env("HELM_REPOSITORY_CACHE", scratch.join("cache"));
        command
    };
    let mut repositories = Vec::new();
    let files = ["Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"];
    for file in files.into_iter().filter(|file| Path::new(file).exists()) {
        let text = input::read_file(&app.folder.resolve(Path::new(file))?)?.text;
        let chart = yaml::read(&text, yaml::Syntax::Yaml).context(file)?.value;
        let dependencies = Field::root(&chart).get("dependencies").items();
        repositories.extend(dependencies.filter_map(|item| item.get("repository").text()));
    }
    for (index, repository) in repositories.iter().unique().enumerate() {
        if let Some(path) = repository.strip_prefix("file://") {
            app.folder.resolve(Path::new(path)).context("a dependency of the chart")?;
        } else if repository.starts_with("https://") || repository.starts_with("http://") {
            let name = format!("dependency-{index}");
            output_of(helm().args(["repo", "add", &name, repository]), console)?;
        }
    }
    output_of(helm().args(["dependency", "build"]), console).map(drop)
}
