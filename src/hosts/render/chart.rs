//! Pulls each chart once, and gives a chart the dependencies that it lacks.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use walkdir::WalkDir;

use super::remote::{ChartForm, ChartVersion, RemoteChart};
use super::{Workspace, plain_url, read_yaml};
use crate::input::Folder;
use crate::manifest::Field;
use crate::masking::Masker;
use crate::support::process;

/// Deeper than any real chain of local dependencies, so that a cycle ends.
const MAX_DEPTH: usize = 8;

impl Workspace {
    /// Writes the chart's files into the folder `to`.
    pub fn unpack(&self, chart: &RemoteChart, to: &Path) -> Result<()> {
        let from = self.pull(chart, ChartForm::Folder)?;
        for entry in WalkDir::new(&from) {
            let entry = entry?;
            let copy = to.join(entry.path().strip_prefix(&from)?);
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy)?;
            } else if entry.file_type().is_file() {
                fs::copy(entry.path(), copy)?;
            }
        }
        Ok(())
    }

    /// As `helm dependency build`, which needs each repository to be added first, and pulls the
    /// same chart again for each app.
    pub fn add_dependencies(&self, chart: &Folder) -> Result<()> {
        self.add_dependencies_below(chart, MAX_DEPTH)
    }

    fn add_dependencies_below(&self, chart: &Folder, depth: usize) -> Result<()> {
        ensure!(depth > 0, "the dependencies of the chart go in a circle");
        let wanted = dependencies_in(chart, ["Chart.yaml", "requirements.yaml"])?;
        let locked = dependencies_in(chart, ["Chart.lock", "requirements.lock"])?;
        let charts = chart.path().join("charts");
        let present = charts_in(&charts);
        for (index, dependency) in wanted.iter().enumerate() {
            let [name, repository, version] = ["name", "repository", "version"]
                .map(|key| Field::root(dependency).get(key).text().unwrap_or_default());
            if present.contains(&name) || repository.is_empty() {
                continue;
            }
            let packed = self.folder()?;
            let archive = if let Some(path) = repository.strip_prefix("file://") {
                let path = chart.resolve(Path::new(path)).context("a dependency of the chart")?;
                let inner = chart.inner(&path);
                self.add_dependencies_below(&inner, depth - 1)?;
                self.pack(inner.path(), packed.path())?
            } else {
                let lock = locked.get(index).filter(|lock| lock["name"] == *name);
                let pinned = lock.and_then(|lock| Field::root(lock).get("version").text());
                let version =
                    if is_a_range(&version) { pinned.unwrap_or(version) } else { version };
                let version = ChartVersion::matching(&version);
                let remote =
                    RemoteChart { repository, name: name.clone(), version, uses_plain_http: false };
                self.pull(&remote, ChartForm::Archive)?
            };
            fs::create_dir_all(&charts)?;
            let charts = chart.resolve(Path::new("charts"))?;
            // Two repositories may give their archives the same name.
            let file = format!("{}-0.0.{index}.tgz", name.replace(['/', '\\'], "-"));
            fs::copy(&archive, charts.join(file))?;
        }
        Ok(())
    }

    fn pack(&self, chart: &Path, to: &Path) -> Result<PathBuf> {
        process::run(self.helm().args(["package", "--destination"]).arg(to).arg(chart), "")?;
        only_result_in(to, ChartForm::Archive)
    }

    fn pull(&self, chart: &RemoteChart, form: ChartForm) -> Result<PathBuf> {
        let pulled = self.pulled.get((chart.clone(), form), || {
            let masked = |error| Masker::default().quotation(&format!("{error:#}"));
            self.pull_now(chart, form).map_err(masked)
        });
        pulled.map_err(|message| anyhow!(message))
    }

    fn pull_now(&self, chart: &RemoteChart, form: ChartForm) -> Result<PathBuf> {
        ensure!(
            !chart.name.contains("..") && !chart.name.contains(':'),
            "`{}` is not the name of a chart",
            chart.name
        );
        let to = self.folder()?.keep();
        let stand_in =
            self.stand_ins.iter().rfind(|(url, _)| plain_url(url) == plain_url(&chart.repository));
        if let Some((_, folder)) = stand_in {
            let inner = folder.join(chart.name.trim_start_matches('/'));
            let folder = if inner.join("Chart.yaml").exists() { &inner } else { folder };
            return if form == ChartForm::Folder {
                Ok(folder.clone())
            } else {
                self.pack(folder, &to)
            };
        }
        let mut helm = self.helm_as_the_user();
        helm.args(["pull", "--destination"]).arg(&to);
        helm.args((form == ChartForm::Folder).then_some("--untar")).args(chart.arguments());
        process::run(&mut helm, "")?;
        only_result_in(&to, form)
    }
}

fn only_result_in(folder: &Path, form: ChartForm) -> Result<PathBuf> {
    let mut paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let found = paths.find(|path| form == ChartForm::Archive || path.join("Chart.yaml").exists());
    found.context("Helm wrote no chart")
}

fn dependencies_in(chart: &Folder, files: [&str; 2]) -> Result<Vec<Value>> {
    let mut dependencies = Vec::new();
    for file in files.into_iter().filter(|file| chart.path().join(file).exists()) {
        let content = read_yaml(&chart.resolve(Path::new(file))?)?;
        dependencies.extend_from_slice(Field::root(&content).get("dependencies").as_slice());
    }
    Ok(dependencies)
}

/// The names of the charts in a `charts` folder. An archive is `NAME-VERSION.tgz`.
fn charts_in(folder: &Path) -> HashSet<String> {
    let mut names = HashSet::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let file = entry.file_name().to_string_lossy().into_owned();
        if let Some(stem) = file.strip_suffix(".tgz") {
            let splits = stem.match_indices('-').map(|(at, _)| (&stem[..at], &stem[at + 1..]));
            let before_a_version = splits.filter(|(_, rest)| !is_a_range(rest));
            names.extend(before_a_version.map(|(name, _)| name).chain([stem]).map(String::from));
        } else if let Ok(chart) = read_yaml(&entry.path().join("Chart.yaml")) {
            names.extend(chart["name"].as_str().map(String::from));
        }
    }
    names
}

fn is_a_range(version: &str) -> bool {
    let release = version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    let numbers = Vec::from_iter(release.split('.').map(str::parse::<u64>));
    numbers.len() != 3 || numbers.iter().any(Result::is_err) || version.contains(' ')
}
