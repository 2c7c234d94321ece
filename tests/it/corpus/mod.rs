//! Against other people's real files, which are not part of this repository.

mod argocd;
mod flux;
mod operators;
mod reports;
pub mod schemas;
mod streams;

use std::path::PathBuf;
use std::sync::LazyLock;

use itertools::Itertools;
use serde_json::Value;

use crate::support::cluster::{Cluster, install_crd};
use crate::support::*;

fn folder(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("set {variable}")).into()
}

/// The name and text of each YAML file in the folder that `variable` names.
pub fn files(variable: &str) -> Vec<(String, String)> {
    let pattern = folder(variable).join("*.yaml");
    let read = |path: PathBuf| {
        (path.file_stem().unwrap().display().to_string(), std::fs::read_to_string(path).unwrap())
    };
    let files: Vec<_> =
        glob::glob(pattern.to_str().unwrap()).unwrap().map(Result::unwrap).map(read).collect();
    assert!(!files.is_empty(), "{variable} has no files");
    files
}

fn stream(name: &str) -> String {
    std::fs::read_to_string(folder("UNCLOBBER_CORPUS").join(format!("{name}.yaml"))).unwrap()
}

/// Every CRD, by its file's name.
static CRDS: LazyLock<Vec<(String, Value)>> = LazyLock::new(|| {
    let (names, texts): (Vec<_>, Vec<_>) = files("UNCLOBBER_CRDS").into_iter().unzip();
    names.into_iter().zip_eq(read_by_kubectl(texts.join("\n---\n")).unwrap()).collect()
});

/// The files with the CRDs that `objects` need.
pub fn crds_of(objects: &[Value]) -> impl Iterator<Item = &'static str> {
    let defines = |crd: &Value, object: &Value| {
        let group = object["apiVersion"].as_str().unwrap().split('/').next().unwrap();
        crd["spec"]["group"] == group && crd["spec"]["names"]["kind"] == object["kind"]
    };
    CRDS.iter()
        .filter(move |(_, crd)| objects.iter().any(|it| defines(crd, it)))
        .map(|(stem, _)| &**stem)
}

/// What the API server says to `objects` under strict validation, if it rejects any.
fn rejection(cluster: &Cluster, objects: &[Value]) -> Option<String> {
    crds_of(objects).for_each(|stem| assert!(install_crd(stem)));
    let mut objects = objects.to_vec();
    for object in &mut objects {
        object["metadata"].as_object_mut().unwrap().remove("namespace");
    }
    // Only a create is strict all the way down, and a name is checked last.
    let ran = cluster
        .kubectl("create --dry-run=server --validate=strict -f -")
        .on(itertools::join(objects, "\n"));
    let is_complaint =
        |line: &&str| !line.starts_with("Warning:") && !line.contains("(AlreadyExists)");
    let complaints = ran.stderr.lines().filter(is_complaint).sorted().join("\n");
    (!complaints.is_empty()).then_some(complaints)
}

/// Every map in `value` that asks for storage.
fn claims(value: &Value) -> Vec<&Value> {
    let children = value
        .as_object()
        .into_iter()
        .flat_map(|map| map.values())
        .chain(value.as_array().into_iter().flatten());
    let own = Some(value).filter(|value| !value["resources"]["requests"]["storage"].is_null());
    own.into_iter().chain(children.flat_map(claims)).collect()
}
