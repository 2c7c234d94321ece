//! The built-in rows. Each is parsed only once the input has an object of its kind.

use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};

use super::{Api, Row};
use crate::manifest::Kind;
use crate::yaml;

static OPERATORS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/catalog/operators");
static CUSTOM: LazyLock<Vec<Entry>> = LazyLock::new(|| operator_files().flat_map(cut).collect());
static KUBERNETES: LazyLock<Vec<Entry>> = LazyLock::new(|| cut(include_str!("kubernetes.yaml")));

struct Entry {
    kind: &'static str,
    text: &'static str,
    row: OnceLock<Box<Row>>,
}

pub fn operator_files() -> impl Iterator<Item = &'static str> {
    OPERATORS.files().filter_map(include_dir::File::contents_utf8)
}

pub fn built_in_rows() -> impl Iterator<Item = &'static Row> {
    KUBERNETES.iter().chain(&*CUSTOM).map(Entry::row)
}

pub fn row(kind: Kind) -> Option<&'static Row> {
    let entries = if kind.is_custom() { &CUSTOM } else { &KUBERNETES };
    let named = entries.iter().filter(|entry| entry.kind == kind.name);
    named.map(Entry::row).find(|row| row.group == kind.group)
}

pub fn api(kind: Kind) -> Option<&'static Api> {
    if kind.is_custom() { None } else { row(kind)?.api.as_ref() }
}

/// Whether this is one of Kubernetes' own kinds whose pod cannot change once it exists.
pub fn runs_once(kind: Kind) -> bool {
    !kind.is_custom() && row(kind).is_some_and(|row| row.pods.iter().any(|pod| pod.job))
}

/// A file starts with a comment, and a row with `- ` in the first column.
fn cut(file: &'static str) -> Vec<Entry> {
    let entry = |text: &'static str| {
        let kind = text.split_once("kind: ")?.1.split(['\n', ',', '}']).next()?;
        Some(Entry { kind, text, row: OnceLock::new() })
    };
    file.split("\n- ").skip(1).filter_map(entry).collect()
}

impl Entry {
    fn row(&self) -> &Row {
        let parse = || {
            let reading = yaml::read(&format!("  {}", self.text), yaml::Syntax::Yaml).ok()?;
            serde_json::from_value(reading.value).ok()
        };
        self.row.get_or_init(|| parse().expect("a test loads every row"))
    }
}
