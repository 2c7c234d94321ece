//! Works out which files a renderer will read. A file that is missed here is missing from the
//! renderer's copy, so the render fails and cannot be wrong in silence.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::tree::{Entry, FileTree, join};
use crate::hosts::gitops::failure::not_understood;
use crate::hosts::render::parse_yaml;
use crate::manifest::Field;

/// kustomize reads keys in any case, and gets new ones. So every text in a kustomization counts as a
/// path, except under these keys.
const NO_PATHS: [&str; 26] = [
    "annotations",
    "apiversion",
    "commonannotations",
    "commonlabels",
    "data",
    "fieldspecs",
    "imagetag",
    "images",
    "jsonop",
    "kind",
    "labels",
    "literals",
    "metadata",
    "nameprefix",
    "namespace",
    "namesuffix",
    "options",
    "patch",
    "replica",
    "replicas",
    "source",
    "sourcevalue",
    "target",
    "targets",
    "valuesinline",
    "vars",
];
/// Their items are the configs of plugins, which name files too.
const PLUGINS: [&str; 3] = ["generators", "transformers", "validators"];

/// A part of a tree, which grows.
pub struct Inputs<'a> {
    whole: &'a FileTree,
    taken: BTreeMap<String, Entry>,
    /// The paths whose content has been taken.
    paths: HashSet<String>,
    /// The kustomizations and the charts that have been followed.
    followed: HashSet<String>,
}

impl<'a> Inputs<'a> {
    pub fn of(whole: &'a FileTree) -> Self {
        Self { whole, taken: BTreeMap::new(), paths: HashSet::new(), followed: HashSet::new() }
    }

    pub fn into_tree(self) -> FileTree {
        self.taken.into_iter().collect()
    }

    /// A file or a whole folder, if it exists, and what its links lead to.
    pub fn path(&mut self, path: &str) {
        let mut pending = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            let Some(real) = self.reach(&path).filter(|real| self.paths.insert(real.clone()))
            else {
                continue;
            };
            let itself = self.whole.get(&real).map(|entry| (&*real, entry));
            for (path, entry) in itself.into_iter().chain(self.whole.under(&real)) {
                match entry {
                    Entry::Link(_) => pending.push(path.into()),
                    _ => _ = self.taken.insert(path.into(), entry.clone()),
                }
            }
        }
    }

    /// All that a path with wildcards or placeholders could match.
    pub fn pattern(&mut self, folder: &str, pattern: &str) {
        let plain = match pattern.find(['*', '?', '[', '{', '$']) {
            Some(at) => &pattern[..pattern[..at].rfind('/').map_or(0, |slash| slash + 1)],
            None => pattern,
        };
        let path =
            plain.strip_prefix('/').map_or_else(|| join(folder, plain), |path| join("", path));
        path.iter().for_each(|path| self.path(path));
    }

    /// A folder, with all that the kustomizations and the charts in it refer to.
    pub fn folder(&mut self, folder: &str) -> Result<()> {
        self.path(folder);
        let parents =
            self.whole.under(folder).filter_map(|(path, _)| Some(path.rsplit_once('/')?.0));
        for inner in parents.chain([folder]).collect::<std::collections::BTreeSet<_>>() {
            if self.whole.kustomization_in(inner).is_some() {
                self.kustomization(inner)?;
            } else if self.whole.has_file(inner, "Chart.yaml") {
                self.chart(inner);
            }
        }
        Ok(())
    }

    /// A chart, and the local charts that it depends on.
    pub fn chart(&mut self, folder: &str) {
        self.path(folder);
        let Some(folder) =
            self.reach(folder).filter(|real| self.followed.insert(format!("chart {real}")))
        else {
            return;
        };
        for file in
            ["Chart.yaml", "requirements.yaml"].iter().filter_map(|name| join(&folder, name))
        {
            // Helm reports a file that it cannot read.
            let chart = self.whole.yaml(&file).unwrap_or_default();
            for dependency in Field::root(&chart).get("dependencies").items() {
                let path =
                    dependency.get("repository").str().and_then(|it| it.strip_prefix("file://"));
                path.and_then(|path| join(&folder, path)).iter().for_each(|path| self.chart(path));
            }
        }
    }

    /// Fails if kustomize would read anything outside the tree.
    pub fn kustomization(&mut self, folder: &str) -> Result<()> {
        let Some(folder) = self.reach(folder).filter(|real| self.followed.insert(real.clone()))
        else {
            return Ok(());
        };
        let Some(file) = self.whole.kustomization_in(&folder) else {
            self.path(&folder);
            return Ok(());
        };
        self.path(&file);
        let kustomization = self.whole.yaml(&file)?;
        self.references(&folder, "", &kustomization).map_err(|error| error.context(file))
    }

    /// What `value`, which stands under `key` in a kustomization in `folder`, refers to.
    pub fn references(&mut self, folder: &str, key: &str, value: &Value) -> Result<()> {
        match value {
            Value::String(text) => self.reference(folder, key, text),
            Value::Array(items) => {
                items.iter().try_for_each(|item| self.references(folder, key, item))
            }
            Value::Object(map) => map.iter().try_for_each(|(key, value)| {
                // Go folds these two letters to ASCII when it compares keys.
                let key = key.to_lowercase().replace('ſ', "s");
                if key.starts_with("helmchart") {
                    self.pattern(folder, "charts");
                }
                if NO_PATHS.contains(&&*key) {
                    Ok(())
                } else {
                    self.references(folder, &key, value)
                }
            }),
            _ => Ok(()),
        }
    }

    fn reference(&mut self, folder: &str, key: &str, text: &str) -> Result<()> {
        // Helm would load plugins from that folder, and take these words for flags or paths.
        let steers_helm = key == "confighome"
            || key == "helmhome"
            || text.starts_with('-') && !text.contains('\n')
            || matches!(key, "name" | "version" | "releasename") && text.contains("..");
        ensure!(
            !steers_helm,
            not_understood(format!("unclobber does not run a build with `{key}: {text}`"))
        );
        let is_a_plugin = PLUGINS.contains(&key);
        if is_a_plugin && text.contains(": ") {
            return self.plugin_configs(folder, text);
        }
        // A generator's file can be `KEY=PATH`.
        for name in [Some(text), text.split_once('=').map(|(_, path)| path)].into_iter().flatten() {
            let path =
                if name.to_lowercase().contains("file://") { None } else { join(folder, name) };
            let Some(path) = path else { bail!("{name} leads out of the repository") };
            match (self.whole.file(&path).is_some(), is_a_plugin) {
                (true, true) => {
                    self.path(&path);
                    self.plugin_configs(folder, &self.whole.text(&path)?)?;
                }
                (true, false) => self.path(&path),
                (false, true) => bail!(not_understood(format!(
                    "`{key}` has {name}, which is not a file, so unclobber cannot tell what it reads"
                ))),
                (false, false) if name.is_empty() => {}
                (false, false) if key == "charthome" => self.path(&path),
                (false, false) => self.kustomization(&path)?,
            }
        }
        Ok(())
    }

    fn plugin_configs(&mut self, folder: &str, text: &str) -> Result<()> {
        for piece in crate::yaml::split(text)? {
            let config = parse_yaml(piece.body)?;
            if config["kind"] == "HelmChartInflationGenerator" {
                self.pattern(folder, "charts");
            }
            if self.followed.insert(format!("{folder} {config}")) {
                self.references(folder, "", &config)?;
            }
        }
        Ok(())
    }

    /// The real path. It takes the links on the way there.
    fn reach(&mut self, path: &str) -> Option<String> {
        let mut links = Vec::new();
        let real = self.whole.follow(path, &mut links)?;
        let links = links
            .into_iter()
            .filter_map(|link| Some((link.clone(), self.whole.get(&link)?.clone())));
        self.taken.extend(links);
        Some(real)
    }
}
