//! The part of a row that only Kubernetes' own kinds have: how the API server treats them.

use serde::Deserialize;

use super::Condition;
use crate::manifest::FieldPath;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Api {
    pub cluster_scoped: bool,
    /// An HPA can set its `spec.replicas`.
    pub scalable: bool,
    /// What is lost when it is deleted.
    pub holds: Option<String>,
    pub ca_bundle: Option<CaBundleRow>,
    /// Claims have guards of their own.
    pub immutable: Vec<Immutable>,
}

#[serde_with::apply(Vec => #[serde(default)])]
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaBundleRow {
    /// The maps that a CA injector writes a `caBundle` into.
    pub r#in: FieldPath,
    pub unless: Vec<Condition>,
}

/// A field that no update may change. Conditions are on the live object.
#[serde_with::apply(Vec => #[serde(default)])]
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Immutable {
    pub path: FieldPath,
    pub when: Vec<Condition>,
    pub default: Option<String>,
    pub filled: Option<Filled>,
    /// Keys below `path` that may change, if all of `except_when` hold.
    pub except: Vec<String>,
    pub except_when: Vec<Condition>,
}

/// What the server puts into a field where a manifest is silent.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Filled {
    /// Defaults, here and there.
    Parts,
    /// What it held before.
    Allocated,
}
