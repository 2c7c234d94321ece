//! The format of the operator table, for the built-in files and users alike.

use serde::Deserialize;

use super::condition::Condition;
use super::template::Template;
use super::{FieldPath, Found};
use crate::manifest::Kind;

/// What is known about one kind of custom resource.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Row {
    /// The API group, such as `minio.min.io`.
    pub group: String,
    /// The kind, such as `Tenant`.
    pub kind: String,
    /// Storage fields that the general rule misses, or that have conditions.
    #[serde(default)]
    pub claims: Vec<ClaimRow>,
    /// Paths at and below which nothing is a claim, whatever it looks like.
    #[serde(default)]
    pub not_claims: Vec<FieldPath>,
    /// The Services that the operator makes, and the fields that reach them.
    #[serde(default)]
    pub services: Vec<ServiceRow>,
    /// The fields that reach the Namespace, for an operator that rewrites its own.
    pub namespace: Option<NamespaceRow>,
    /// For an operator that takes its variables from a file in a Secret.
    pub env_file: Option<EnvFileRow>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ClaimRow {
    /// The field that names the storage class. It is set only where its parent exists.
    pub class: FieldPath,
    /// The claim's name, for a storage rule's `claim`.
    pub name: Option<Template>,
    /// Conditions that must all hold: `PATH` (set, and not false) or `PATH=VALUE`.
    #[serde(default)]
    pub when: Vec<Condition>,
    /// Conditions of which none may hold.
    #[serde(default)]
    pub unless: Vec<Condition>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ServiceRow {
    /// The Services' names. `{PATH}` is a field's value, and `{#PATH}` each number below it.
    pub names: Vec<Template>,
    /// A list with one item for each Service, by `name`. `labels` and `annotations` are then
    /// paths inside an item, and a missing item is added.
    pub list: Option<FieldPath>,
    /// The map that becomes the Services' labels.
    pub labels: Option<FieldPath>,
    /// The map that becomes the Services' annotations.
    pub annotations: Option<FieldPath>,
    /// Conditions that must all hold: `PATH` (set, and not false) or `PATH=VALUE`.
    #[serde(default)]
    pub when: Vec<Condition>,
    /// Conditions of which none may hold.
    #[serde(default)]
    pub unless: Vec<Condition>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamespaceRow {
    /// The map that becomes the Namespace's labels.
    pub labels: FieldPath,
    /// The map that becomes the Namespace's annotations.
    pub annotations: FieldPath,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnvFileRow {
    /// The list of variables.
    pub env: FieldPath,
    /// The field that names the Secret.
    pub secret: FieldPath,
    /// The Secret's key that holds `export NAME="value"` lines.
    pub key: String,
    /// The annotations whose change restarts the pods.
    pub annotations: FieldPath,
    /// Variables that the operator reads only from the list.
    #[serde(default)]
    pub stay: Vec<String>,
}

impl Row {
    pub fn kind(&self) -> Kind<'_> {
        Kind::new(&self.group, &self.kind)
    }

    /// This row, with all that `base` says about other fields.
    pub fn over(mut self, mut base: Self) -> Self {
        base.not_claims
            .retain(|path| !self.claims.iter().any(|claim| claim.class.starts_with(path)));
        self.not_claims.extend(base.not_claims);
        for known in base.claims {
            match self.claims.iter_mut().find(|claim| claim.class == known.class) {
                Some(claim) => *claim = claim.clone().over(known),
                None => self.claims.push(known),
            }
        }
        base.services.retain(|known| !self.services.iter().any(|service| service.replaces(known)));
        self.services.extend(base.services);
        Self {
            namespace: self.namespace.or(base.namespace),
            env_file: self.env_file.or(base.env_file),
            ..self
        }
    }
}

impl ClaimRow {
    pub fn applies(&self, place: &Found) -> bool {
        Condition::all_hold(&self.when, &self.unless, place)
    }

    fn over(self, base: Self) -> Self {
        let has_conditions = !self.when.is_empty() || !self.unless.is_empty();
        let (when, unless) =
            if has_conditions { (self.when, self.unless) } else { (base.when, base.unless) };
        Self { class: self.class, name: self.name.or(base.name), when, unless }
    }
}

impl ServiceRow {
    pub fn applies(&self, place: &Found) -> bool {
        Condition::all_hold(&self.when, &self.unless, place)
    }

    fn replaces(&self, other: &Self) -> bool {
        self.names == other.names
            || (&self.list, &self.labels, &self.annotations)
                == (&other.list, &other.labels, &other.annotations)
    }
}
