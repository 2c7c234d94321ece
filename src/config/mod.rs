//! The config file, and the rules in it.

mod error;
mod load;
mod own_namespace;
mod patch_body;
mod rules;
mod schema;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::apply::ApplierName;
use crate::guards::Allow;
use crate::manifest::names::NamespaceName;
use crate::operators::Row;
pub use patch_body::PatchBody;
pub use rules::{
    Checksum, EnvRule, KeepRule, Keys, NamespaceRule, PatchRule, Rule, ServiceRule, StorageRule,
};
pub use schema::schema;

/// The `apiVersion` of a config or a snapshot.
pub const API_VERSION: &str = "unclobber/v1";
/// The config's name where none is given.
pub const FILE_NAME: &str = "unclobber.yaml";

/// What unclobber changes. Sections run in the order given here; within one, a later rule wins.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// Optional, except under kustomize.
    #[serde(rename = "apiVersion")]
    _api_version: Option<ApiVersion>,
    /// Optional, except under kustomize.
    #[serde(rename = "kind")]
    _kind: Option<ConfigKind>,
    /// Optional, except under kustomize.
    #[serde(rename = "metadata")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    _metadata: Option<IgnoredAny>,
    /// Flags, for kustomize's legacy plugins. kustomize passes them on.
    #[serde(rename = "argsOneLiner")]
    _args_one_liner: Option<String>,

    /// Changes that no other rule makes.
    #[serde(default)]
    pub patches: Vec<PatchRule>,
    /// Labels and annotations for Namespaces.
    #[serde(default)]
    pub namespaces: Vec<NamespaceRule>,
    /// Labels and annotations for Services, also those that an operator will make.
    #[serde(default)]
    pub services: Vec<ServiceRule>,
    /// Storage classes for claims.
    #[serde(default)]
    pub storage: Vec<StorageRule>,
    /// Literal env values to move into Secrets.
    #[serde(default)]
    pub env: Vec<EnvRule>,
    /// Fields to pin to their live values.
    #[serde(default)]
    pub keep: Vec<KeepRule>,
    /// Your own rows for the operator table. They win over the built-in ones.
    #[serde(default)]
    pub operators: Vec<Row>,

    /// The namespace of objects that name none, as `-n`. It is never written into them.
    pub namespace: Option<NamespaceName>,
    /// Live state, for hosts that pass no flags. A flag wins.
    #[serde(default)]
    pub live: LiveConfig,
    /// Guards to switch off, each as `ID` or `ID=KIND/NAME`.
    #[serde(default)]
    pub allow: Vec<Allow>,

    /// `operators` as they were written.
    #[serde(skip)]
    pub written_operators: Vec<serde_json::Value>,
    /// Files of ours, which are no input even if they lie in an input folder.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct LiveConfig {
    /// A snapshot, or the output of `kubectl get -o yaml`.
    pub file: Option<PathBuf>,
    /// The kubeconfig context to read from.
    pub context: Option<String>,
    /// How the output will be applied. Required with live state.
    pub applier: Option<ApplierName>,
    /// The Helm release. Required with a Helm applier.
    pub release: Option<String>,
    /// The field manager of a server-side applier.
    pub field_manager: Option<String>,
    /// The server-side applier will force conflicts.
    #[serde(default)]
    pub force_conflicts: bool,
}

impl Config {
    pub fn rule_count(&self) -> usize {
        self.patches.len()
            + self.namespaces.len()
            + self.services.len()
            + self.storage.len()
            + self.env.len()
            + self.keep.len()
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
enum ApiVersion {
    #[serde(rename = "unclobber/v1")]
    V1,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum ConfigKind {
    Unclobber,
}
