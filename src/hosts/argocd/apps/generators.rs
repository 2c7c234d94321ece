//! The generators of an ApplicationSet. Each gives one map of parameters for each Application.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use globset::{GlobBuilder, GlobMatcher};
use indexmap::IndexMap;
use itertools::Itertools;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::templates::{self, TemplateSyntax};
use crate::catalog::SecretValue;
use crate::hosts::gitops::failure::not_understood;
use crate::hosts::gitops::files::{Entry, FileTree};
use crate::hosts::gitops::scope::AppScope;
use crate::hosts::render::parse_yaml;
use crate::manifest::{Field, Kind};

const MAX_APPLICATIONS: usize = 10_000;
const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";
const IN_CLUSTER: &str = "https://kubernetes.default.svc";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Generator {
    list: Option<List>,
    git: Option<Git>,
    clusters: Option<Clusters>,
    matrix: Option<Matrix>,
    merge: Option<Merge>,
    selector: LabelSelector,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct List {
    elements: Vec<Value>,
    elements_yaml: String,
    template: Value,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Git {
    #[serde(rename = "repoURL")]
    url: String,
    revision: String,
    directories: Vec<PathRule>,
    files: Vec<PathRule>,
    path_param_prefix: String,
    #[serde(skip_serializing)]
    values: Value,
    template: Value,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct PathRule {
    path: String,
    exclude: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Clusters {
    selector: LabelSelector,
    #[serde(skip_serializing)]
    values: Value,
    template: Value,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Matrix {
    generators: Vec<Generator>,
    template: Value,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Merge {
    generators: Vec<Generator>,
    merge_keys: Vec<String>,
    template: Value,
}

impl Generator {
    /// It is laid over the set's own.
    pub fn template(&self) -> Option<&Value> {
        let Self { list, git, clusters, matrix, merge, .. } = self;
        let templates = [
            list.as_ref().map(|it| &it.template),
            git.as_ref().map(|it| &it.template),
            clusters.as_ref().map(|it| &it.template),
            matrix.as_ref().map(|it| &it.template),
            merge.as_ref().map(|it| &it.template),
        ];
        templates.into_iter().flatten().find(|template| !template.is_null())
    }
}

pub struct Generation<'a> {
    pub scope: &'a AppScope<'a>,
    pub syntax: TemplateSyntax,
}

impl Generation<'_> {
    /// `outer` has the parameters of the first generator of a matrix, if this is the second.
    pub fn run(&self, generator: &Generator, outer: &Value) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        if let Some(list) = &generator.list {
            all.extend(self.list(&self.filled(list, outer)?)?);
        }
        if let Some(git) = &generator.git {
            all.extend(self.with_values(
                self.git(&self.filled(git, outer)?)?,
                &git.values,
                outer,
            )?);
        }
        if let Some(clusters) = &generator.clusters {
            let found = self.clusters(&self.filled(&clusters.selector, outer)?)?;
            all.extend(self.with_values(found, &clusters.values, outer)?);
        }
        if let Some(matrix) = &generator.matrix {
            all.extend(self.matrix(matrix, outer)?);
        }
        if let Some(merge) = &generator.merge {
            all.extend(self.merge(merge, outer)?);
        }
        let selector = selector_of(&self.filled(&generator.selector, outer)?)?;
        all.retain(|parameters| selector.matches(&flattened(parameters)));
        Ok(all)
    }

    fn filled<T: Serialize + serde::de::DeserializeOwned>(
        &self,
        settings: &T,
        outer: &Value,
    ) -> Result<T> {
        let mut settings = serde_json::to_value(settings)?;
        if !outer.is_null() {
            settings =
                templates::fill(self.scope.gate, self.syntax, &[(&settings, outer)])?.remove(0);
        }
        Ok(serde_json::from_value(settings)?)
    }

    /// In the form that the set's templates read.
    fn parameters(&self, nested: &Value) -> Value {
        match self.syntax {
            TemplateSyntax::Go => nested.clone(),
            TemplateSyntax::Plain => flattened(nested).into_iter().collect(),
        }
    }

    fn with_values(
        &self,
        mut all: Vec<Value>,
        values: &Value,
        outer: &Value,
    ) -> Result<Vec<Value>> {
        if values.is_null() {
            return Ok(all);
        }
        let visible = all.iter().map(|own| merged(outer, own)).collect_vec();
        let jobs = visible.iter().map(|parameters| (values, parameters)).collect_vec();
        for (parameters, values) in
            all.iter_mut().zip(templates::fill(self.scope.gate, self.syntax, &jobs)?)
        {
            *parameters = merged(parameters, &self.parameters(&json!({ "values": values })));
        }
        Ok(all)
    }

    fn list(&self, list: &List) -> Result<Vec<Value>> {
        let more = parse_yaml(&list.elements_yaml).context("its `elementsYaml`")?;
        let elements = list.elements.iter().chain(Field::root(&more).as_slice());
        Ok(elements.map(|element| self.parameters(element)).collect())
    }

    fn git(&self, git: &Git) -> Result<Vec<Value>> {
        let checkouts = &self.scope.gate.checkouts;
        let files = checkouts.revision(&git.url, &git.url, &git.revision, self.scope.side)?.files;
        if !git.directories.is_empty() {
            let folders = matching(&git.directories, folders_of(&files), Star::StopsAtSlash)?;
            return Ok(folders.into_iter().map(|folder| self.of_path(git, folder, None)).collect());
        }
        let paths =
            files.under("").filter(|(_, entry)| **entry != Entry::Folder).map(|(path, _)| path);
        let mut all = Vec::new();
        for path in matching(&git.files, paths, Star::MatchesSlash)? {
            let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
            let (content, place) = (files.yaml(path)?, self.of_path(git, folder, Some(name)));
            let elements = content.as_array().map_or(std::slice::from_ref(&content), Vec::as_slice);
            all.extend(elements.iter().map(|element| merged(&self.parameters(element), &place)));
        }
        Ok(all)
    }

    fn of_path(&self, git: &Git, folder: &str, file: Option<&str>) -> Value {
        let (segments, prefix) = (folder.split('/').collect_vec(), &git.path_param_prefix);
        let name = segments.last().copied().unwrap_or_default();
        let mut parts = json!({"basename": name, "basenameNormalized": normalized(name)});
        if let Some(file) = file {
            parts =
                merged(&parts, &json!({"filename": file, "filenameNormalized": normalized(file)}));
        }
        if self.syntax == TemplateSyntax::Go {
            let path =
                json!({"path": merged(&parts, &json!({"path": folder, "segments": segments}))});
            return if prefix.is_empty() { path } else { json!({prefix: path}) };
        }
        let key = if prefix.is_empty() { "path".into() } else { format!("{prefix}.path") };
        let named =
            flattened(&parts).into_iter().map(|(part, text)| (format!("{key}.{part}"), text));
        let numbered = segments
            .iter()
            .enumerate()
            .map(|(index, name)| (format!("{key}[{index}]"), name.to_string()));
        named.chain(numbered).chain([(key.clone(), folder.into())]).collect()
    }

    fn clusters(&self, selector: &LabelSelector) -> Result<Vec<Value>> {
        let namespace = self.scope.resource.identity().namespace.as_deref();
        let mut secrets = self.scope.settings(
            Kind::SECRET,
            "v1",
            namespace,
            &format!("{SECRET_TYPE}=cluster"),
        )?;
        secrets.retain(|secret| secret["metadata"]["labels"][SECRET_TYPE] == "cluster");
        ensure!(
            self.scope.gate.cluster.is_some() || !secrets.is_empty(),
            not_understood(
                "its `clusters` generator needs Argo CD's cluster Secrets; pass --context, or give --app a file that has them without their `config`"
            )
        );
        let (wanted, mut all) = (selector_of(selector)?, Vec::new());
        for secret in
            secrets.iter().filter(|it| wanted.matches(&flattened(&it["metadata"]["labels"])))
        {
            let text = |key| {
                let bytes = SecretValue::of(&Field::root(secret), key).bytes().unwrap_or_default();
                String::from_utf8_lossy(&bytes).into_owned()
            };
            let mut cluster = cluster(&text("name"), &text("server"), &text("project"));
            cluster["metadata"] = json!({});
            for map in ["labels", "annotations"]
                .into_iter()
                .filter(|map| secret["metadata"][map].is_object())
            {
                cluster["metadata"][map] = secret["metadata"][map].clone();
            }
            // This one would hold the cluster's credentials.
            cluster["metadata"]["annotations"]
                .as_object_mut()
                .map(|it| it.remove(crate::manifest::keys::LAST_APPLIED));
            all.push(cluster);
        }
        if wanted.selects_all() && all.iter().all(|cluster| cluster["server"] != IN_CLUSTER) {
            all.push(cluster("in-cluster", IN_CLUSTER, ""));
        }
        Ok(all.iter().map(|cluster| self.parameters(cluster)).collect())
    }

    fn matrix(&self, matrix: &Matrix, outer: &Value) -> Result<Vec<Value>> {
        let [first, second] = &matrix.generators[..] else {
            bail!("a `matrix` needs exactly two generators")
        };
        let mut all = Vec::new();
        for one in self.run(first, outer)? {
            all.extend(
                self.run(second, &merged(outer, &one))?.iter().map(|other| merged(other, &one)),
            );
            ensure!(
                all.len() <= MAX_APPLICATIONS,
                "it generates more than {MAX_APPLICATIONS} Applications"
            );
        }
        Ok(all)
    }

    fn merge(&self, merge: &Merge, outer: &Value) -> Result<Vec<Value>> {
        let [first, others @ ..] = &merge.generators[..] else {
            bail!("a `merge` needs generators")
        };
        let key = |parameters: &Value| {
            merge.merge_keys.iter().map(|key| parameters[key].clone()).collect_vec()
        };
        let mut all = IndexMap::new();
        for parameters in self.run(first, outer)? {
            ensure!(
                all.insert(key(&parameters), parameters).is_none(),
                "two results of its first generator have the same `mergeKeys`"
            );
        }
        for generator in others {
            for parameters in self.run(generator, outer)? {
                all.entry(key(&parameters)).and_modify(|own| *own = merged(own, &parameters));
            }
        }
        Ok(all.into_values().collect())
    }
}

fn cluster(name: &str, server: &str, project: &str) -> Value {
    json!({"name": name, "nameNormalized": normalized(name), "server": server, "project": project})
}

fn selector_of(selector: &LabelSelector) -> Result<Selector> {
    Selector::try_from(selector.clone()).context("one of its selectors is not valid")
}

fn merged(under: &Value, over: &Value) -> Value {
    let mut both = under.clone();
    crate::hosts::render::lay_over(&mut both, over.clone());
    both
}

/// By names with dots.
fn flattened(map: &Value) -> BTreeMap<String, String> {
    let name =
        |field: &Field| field.pointer.tokens().map(|token| token.decoded().into_owned()).join(".");
    Field::root(map).descendants().filter_map(|field| Some((name(&field), field.text()?))).collect()
}

fn normalized(name: &str) -> String {
    let is_invalid =
        |character: char| !character.is_ascii_alphanumeric() && !"-.".contains(character);
    name.to_lowercase().replace(is_invalid, "-").trim_matches(['-', '.']).into()
}

/// Argo CD passes over hidden ones. Git has no empty ones.
fn folders_of(files: &FileTree) -> impl Iterator<Item = &str> {
    let paths = files.under("").filter(|(_, entry)| **entry != Entry::Folder).map(|(path, _)| path);
    let folders =
        paths.flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at])).unique();
    folders.filter(|folder| !folder.split('/').any(|name| name.starts_with('.')))
}

/// `**` is the same as `*` in both.
#[derive(Clone, Copy, PartialEq)]
enum Star {
    /// For folders, as in Go's `path.Match`.
    StopsAtSlash,
    /// For files, as in `git ls-files`.
    MatchesSlash,
}

fn matching<'a>(
    rules: &[PathRule],
    paths: impl Iterator<Item = &'a str>,
    star: Star,
) -> Result<Vec<&'a str>> {
    let mut globs: Vec<(GlobMatcher, bool)> = Vec::new();
    for PathRule { path, exclude } in rules {
        let pattern = path.replace("**", "*").replace('{', "[{]").replace('}', "[}]");
        let pattern =
            if star == Star::MatchesSlash { pattern.trim_start_matches("./") } else { &pattern };
        let glob = GlobBuilder::new(pattern).literal_separator(star == Star::StopsAtSlash).build();
        globs.push((
            glob.with_context(|| format!("`{path}` is not a glob"))?.compile_matcher(),
            *exclude,
        ));
    }
    let is_among = |path: &str, excluded: bool| {
        globs.iter().any(|(glob, exclude)| *exclude == excluded && glob.is_match(path))
    };
    Ok(paths.filter(|path| is_among(path, false) && !is_among(path, true)).collect())
}
