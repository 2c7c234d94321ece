//! The secrets among the values that Helm is given. A chart can quote them in an error.

use std::fs;

use super::command_line::CommandLine;
use crate::manifest::Field;
use crate::masking::{SecretValues, is_secret};
use crate::yaml;

#[derive(Default)]
pub struct ValuesOfCall(pub SecretValues);

impl ValuesOfCall {
    /// Helm itself reports a file that cannot be read.
    pub(super) fn of(line: &CommandLine) -> Self {
        let mut given = Self::default();
        for flag in ["--set", "--set-string", "--set-literal", "--set-json"] {
            let pairs = line.values(flag).into_iter().flat_map(|all| all.split(',').chain([all]));
            pairs.for_each(|pair| given.learn_pair(pair));
        }
        let files = line.values("--values").into_iter().flat_map(|names| names.split(','));
        files.flat_map(fs::read_to_string).for_each(|text| given.learn_file(&text));
        given
    }

    /// Takes `auth.password=VALUE`.
    pub fn learn_pair(&mut self, pair: &str) {
        if let Some((path, value)) = pair.split_once('=') {
            self.0.learn_setting(path.rsplit('.').next().unwrap_or(path), value);
        }
    }

    pub fn learn_file(&mut self, text: &str) {
        let pieces = yaml::split(text).into_iter().flatten();
        for reading in pieces.flat_map(|piece| yaml::read(piece.body, piece.syntax)) {
            self.0.learn_settings(&reading.value);
        }
    }
}

/// The files that `line` takes values from.
pub(super) fn files(line: &CommandLine) -> Vec<String> {
    let items = |flag| line.values(flag).into_iter().flat_map(|all| all.split(','));
    let by_key = items("--set-file").filter_map(|pair| Some(pair.split_once('=')?.1));
    items("--values").chain(by_key).map(Into::into).collect()
}

/// Whether one of those files has `value`, however YAML spells it.
pub(super) fn file_has(file: &str, value: &str) -> bool {
    let pieces = yaml::split(file).into_iter().flatten();
    let mut readings = pieces.flat_map(|piece| yaml::read(piece.body, piece.syntax));
    file.contains(value)
        || readings
            .any(|it| Field::root(&it.value).descendants().any(|field| field.str() == Some(value)))
}

/// Each password that `line` or one of its `files` sets, after its key.
pub(super) fn passwords(
    line: &CommandLine,
    files: impl Iterator<Item = String>,
) -> Vec<(String, String)> {
    let pairs = ["--set", "--set-string"].into_iter().flat_map(|flag| line.values(flag));
    let pairs = pairs.filter(|all| !all.contains('\\')).flat_map(|all| all.split(','));
    let pairs = pairs.filter_map(|pair| pair.split_once('='));
    let mut found: Vec<_> =
        pairs.map(|(path, value)| (path.to_owned(), value.to_owned())).collect();
    for file in files {
        let pieces = yaml::split(&file).into_iter().flatten();
        for reading in pieces.flat_map(|piece| yaml::read(piece.body, piece.syntax)) {
            let fields = Field::root(&reading.value).descendants();
            found.extend(fields.filter_map(|field| Some((field.key(), field.str()?.to_owned()))));
        }
    }
    found.retain(|(name, value)| {
        name.to_lowercase().ends_with("password") && is_secret(name, value)
    });
    found
}
