//! The part of a row that only Kubernetes' own kinds have: how the API server treats them.

use serde::Deserialize;

use super::{Condition, NameTemplate};
use crate::manifest::FieldPath;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Api {
    /// An HPA can set its `spec.replicas`.
    pub scalable: bool,
    /// What is lost when it is deleted.
    pub holds: Option<String>,
    pub ca_bundle: Option<CaBundleRow>,
    /// A field manager that puts its fields back at once, so that overwriting them loses nothing.
    pub restored_by: Option<String>,
    /// Claims have guards of their own.
    pub immutable: Vec<Immutable>,
    /// A change to its pod template replaces its pods.
    pub rolls: bool,
    /// It can be deleted and created again while its pods go on running.
    pub orphans: bool,
    /// How to have it created again without harm, where that takes more than deleting it.
    pub recreate: Option<String>,
    /// Words in the rejections of other objects that this one can end, once it has been applied.
    pub settles: Vec<NameTemplate>,
    /// The same, for what it holds now and gives up.
    pub frees: Vec<NameTemplate>,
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
    /// These must hold before the update and after it.
    pub r#while: Vec<Condition>,
    pub unless: Vec<Condition>,
    pub permits: Option<Permits>,
    /// It may change to the value of this other field.
    pub in_tandem_with: Option<FieldPath>,
    /// Keys below `path` that may change, if all of `except_when` hold.
    pub except: Vec<String>,
    pub except_when: Vec<Condition>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Permits {
    /// Setting it, or an item of it, where there is none.
    Adding,
    /// Also leaving it out, since the server keeps what it has allocated.
    AddingOrOmitting,
}
