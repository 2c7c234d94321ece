//! Runs Helm and kustomize, as the controllers do.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{fs, os};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::checkout::Place;
use crate::hosts::helm::Helm;
use crate::hosts::scratch_folder;
use crate::{input, yaml};

#[derive(Debug, thiserror::Error)]
#[error("{program} failed:\n{stderr}")]
pub struct Failed {
    program: String,
    stderr: String,
    /// Our own plugin has refused the render.
    pub is_a_refusal: bool,
}

/// The stdout of a program that has succeeded. `stdin` may hold secrets, so it gets a file with no name.
pub fn output_of(command: &mut Command, stdin: &str) -> Result<String> {
    let program =
        Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let mut file = tempfile::tempfile()?;
    file.write_all(stdin.as_bytes())?;
    file.rewind()?;
    let output = command
        .stdin(Stdio::from(file))
        .output()
        .with_context(|| format!("cannot run {program}; put it on PATH"))?;
    let is_a_refusal = output.status.code() == Some(1)
        && std::env::current_exe().is_ok_and(|own| own == command.get_program());
    ensure!(
        output.status.success(),
        Failed { program, stderr: String::from_utf8_lossy(&output.stderr).into(), is_a_refusal }
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Where a chart is.
#[derive(Clone)]
pub enum ChartAt {
    Folder(Place),
    Repository { url: String, name: String, version: String },
}

impl ChartAt {
    /// The words that name it on Helm's command line.
    pub fn arguments(&self) -> Vec<String> {
        match self {
            Self::Folder(place) => vec![place.folder.display().to_string()],
            Self::Repository { url, name, version } if url.starts_with("http") => {
                vec![
                    format!("--repo={url}"),
                    format!("--version={version}"),
                    name.trim_start_matches('-').into(),
                ]
            }
            Self::Repository { url, name, version } => {
                let address = format!(
                    "oci://{}/{name}",
                    url.trim_start_matches("oci://").trim_end_matches('/')
                );
                vec![format!("--version={version}"), address.trim_end_matches('/').into()]
            }
        }
    }
}

/// `values` is read last among the value files.
pub fn helm_template(chart: &ChartAt, flags: &[String], values: &str) -> Result<String> {
    /// Two apps may share a chart, and Helm writes the dependencies into the chart's folder.
    static BUILDING: Mutex<()> = Mutex::new(());
    let template = || {
        output_of(
            Helm::find()
                .command()
                .arg("template")
                .args(chart.arguments())
                .args(flags)
                .arg("--values=-"),
            values,
        )
    };
    match (template(), chart) {
        (Err(error), ChartAt::Folder(place))
            if error
                .downcast_ref()
                .is_some_and(|helm: &Failed| helm.stderr.contains("missing in charts/")) =>
        {
            let _turn = BUILDING.lock();
            output_of(Helm::find().command().args(["dependency", "build"]).arg(&place.folder), "")?;
            template()
        }
        (rendered, _) => rendered,
    }
}

pub fn kustomization_in(folder: &Path) -> Result<Option<Value>> {
    let file =
        input::KUSTOMIZATIONS.iter().map(|name| folder.join(name)).find(|file| file.exists());
    file.map(|file| read_yaml(&file)).transpose()
}

pub fn read_yaml(file: &Path) -> Result<Value> {
    parse_yaml(&input::read_file(file)?.text).with_context(|| file.display().to_string())
}

/// The first document, or an empty map.
pub fn parse_yaml(text: &str) -> Result<Value> {
    for piece in yaml::split(text)? {
        let value = yaml::read(piece.body, piece.syntax)?.value;
        if !value.is_null() {
            return Ok(value);
        }
    }
    Ok(json!({}))
}

pub fn kustomize_build(folder: &Path, flags: &[&str]) -> Result<String> {
    output_of(Command::new("kustomize").arg("build").arg(folder).args(flags), "")
}

/// Builds `place` with `kustomization` as its file. The controllers edit their own clone. Here a
/// tree of links stands for the checkout, so that the checkout stays as it is.
pub fn kustomize_build_as(place: &Place, kustomization: &Value, flags: &[&str]) -> Result<String> {
    let scratch = scratch_folder()?;
    let (mut real, mut mirror) = (place.root.clone(), scratch.path().to_owned());
    for step in place.relative().iter() {
        link_all(&real, &mirror, |name| name == step)?;
        real.push(step);
        mirror.push(step);
        fs::create_dir(&mirror)?;
    }
    link_all(&real, &mirror, |name| input::KUSTOMIZATIONS.iter().any(|file| name == *file))?;
    fs::write(mirror.join(input::KUSTOMIZATIONS[0]), yaml::block(kustomization))?;
    kustomize_build(&mirror, &[flags, &["--load-restrictor=LoadRestrictionsNone"]].concat())
}

fn link_all(
    real: &Path,
    mirror: &Path,
    is_left_out: impl Fn(&std::ffi::OsStr) -> bool,
) -> io::Result<()> {
    for entry in fs::read_dir(real)? {
        let entry = entry?;
        #[cfg(unix)]
        let link = os::unix::fs::symlink;
        #[cfg(windows)]
        let link = if entry.path().is_dir() {
            os::windows::fs::symlink_dir
        } else {
            os::windows::fs::symlink_file
        };
        if !is_left_out(&entry.file_name()) {
            link(entry.path(), mirror.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Adds `items` to a list of a kustomization. With a `key`, an item replaces the one that shares it.
pub fn extend_list(kustomization: &mut Value, list: &str, items: &[Value], key: Option<&str>) {
    if items.is_empty() {
        return;
    }
    let mut all = kustomization[list].as_array().cloned().unwrap_or_default();
    all.retain(|own| key.is_none_or(|key| items.iter().all(|item| item[key] != own[key])));
    all.extend_from_slice(items);
    kustomization[list] = all.into();
}
