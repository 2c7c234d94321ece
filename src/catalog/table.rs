//! The built-in rows. The build turns each into JSON, which is parsed only once it is needed.

use std::sync::OnceLock;

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;

use super::{Api, Row};
use crate::manifest::Kind;

static OPERATORS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/catalog/operators");
static ENTRIES: &[Entry] = &include!(concat!(env!("OUT_DIR"), "/catalog.rs"));
static ROWS: [OnceLock<Box<Row>>; ENTRIES.len()] = [const { OnceLock::new() }; _];
static APIS: [OnceLock<Box<Api>>; ENTRIES.len()] = [const { OnceLock::new() }; _];

struct Entry {
    kind: Kind<'static>,
    is_cluster_scoped: bool,
    row: &'static str,
    api: Option<&'static str>,
}

pub fn operator_files() -> impl Iterator<Item = &'static str> {
    OPERATORS.files().filter_map(include_dir::File::contents_utf8)
}

pub fn known_kinds() -> impl Iterator<Item = Kind<'static>> {
    ENTRIES.iter().map(|entry| entry.kind)
}

pub fn row(kind: Kind) -> Option<&'static Row> {
    index(kind).map(|index| parsed(&ROWS[index], ENTRIES[index].row))
}

pub fn api(kind: Kind) -> Option<&'static Api> {
    index(kind).and_then(|index| Some(parsed(&APIS[index], ENTRIES[index].api?)))
}

/// A custom kind counts as namespaced: the answer must not depend on whether the stream happens
/// to hold its CRD.
pub fn is_cluster_scoped(kind: Kind) -> bool {
    index(kind).is_some_and(|index| ENTRIES[index].is_cluster_scoped)
}

/// Whether this is one of Kubernetes' own kinds whose pod cannot change once it exists.
pub fn runs_once(kind: Kind) -> bool {
    !kind.is_custom() && row(kind).is_some_and(|row| row.pods.iter().any(|pod| pod.job))
}

fn index(kind: Kind) -> Option<usize> {
    ENTRIES
        .binary_search_by_key(&(kind.name, kind.group), |entry| (entry.kind.name, entry.kind.group))
        .ok()
}

fn parsed<T: DeserializeOwned>(cell: &'static OnceLock<Box<T>>, json: &str) -> &'static T {
    cell.get_or_init(|| serde_json::from_str(json).expect("a test loads every row"))
}
