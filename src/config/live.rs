//! Where live state is, and how the output will be applied.

use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_with::DeserializeFromStr;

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
    /// How old the snapshot may be, such as `12h` or `7d`.
    pub max_age: Option<MaxAge>,
}

#[derive(Debug, Clone, Copy, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct MaxAge(SignedDuration);

impl MaxAge {
    pub fn admits(self, time: Timestamp) -> bool {
        Timestamp::now().duration_since(time) <= self.0
    }
}

impl FromStr for MaxAge {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let duration = |span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours());
        let age = text.parse().and_then(duration).ok().filter(SignedDuration::is_positive);
        age.map(Self).ok_or(format!("`{text}` is not an age; write it as `30m`, `12h` or `7d`"))
    }
}

impl std::fmt::Display for MaxAge {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:#}", self.0)
    }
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
