//! Where live state is, and how the output will be applied.

use std::path::PathBuf;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct LiveConfig {
    /// A snapshot, or the output of `kubectl get -o yaml`.
    pub file: Option<PathBuf>,
    /// The kubeconfig context to read from.
    pub context: Option<String>,
    /// How the output will be applied. Required with live state.
    pub applier: Option<ApplierName>,
    /// The Helm release. Required with a Helm applier, and to select by release.
    pub release: Option<String>,
    /// The field manager of a server-side applier.
    pub field_manager: Option<String>,
    /// The server-side applier will force conflicts.
    pub force_conflicts: Option<bool>,
    /// Whether to try the output as a server dry run. Default: auto.
    pub ask_server: Option<AskServer>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AskServer {
    /// With a cluster, wherever it is allowed and can answer
    #[default]
    Auto,
    /// Exit 3 where it is forbidden or cannot answer
    Always,
    /// Send only reads
    Never,
}

/// How the output will be applied.
#[derive(Debug, Clone, Copy, PartialEq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ApplierName {
    /// `kubectl apply`, and Argo CD by default
    Kubectl,
    /// `kubectl apply --server-side`
    ServerSide,
    /// `kubectl replace`
    Replace,
    /// Helm 3, and Helm 4 on a release that Helm 3 made
    Helm,
    /// Helm 4 on a release of its own
    HelmServerSide,
}
