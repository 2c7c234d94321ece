//! What applying an object would do to the one in the cluster, for each applier.

mod ownership;
mod update;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Deserialize;

pub use ownership::{Manager, managers};
pub use update::{Conflict, Fate, Update};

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

#[derive(Debug, Clone)]
pub struct Applier {
    /// `None` where Helm 4 will go on as the release began.
    pub method: Option<Method>,
    pub tool: Tool,
    pub field_manager: String,
    pub force_conflicts: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, Deserialize)]
pub enum Method {
    ClientSide,
    ServerSide,
    Replace,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Tool {
    Kubectl,
    /// It applies as kubectl does, but makes Helm's hooks anew.
    ArgoCd,
    Helm {
        release: String,
        takes_ownership: bool,
    },
}

impl ApplierName {
    pub fn method(self) -> Method {
        match self {
            Self::Kubectl | Self::Helm => Method::ClientSide,
            Self::ServerSide | Self::HelmServerSide => Method::ServerSide,
            Self::Replace => Method::Replace,
        }
    }

    pub fn is_helm(self) -> bool {
        matches!(self, Self::Helm | Self::HelmServerSide)
    }
}

impl Applier {
    pub fn release(&self) -> Option<&str> {
        if let Tool::Helm { release, .. } = &self.tool { Some(release) } else { None }
    }

    pub fn is_helm(&self) -> bool {
        self.release().is_some()
    }
}
