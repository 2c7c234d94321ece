//! What applies the output, and by which method.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::manifest::{Kind, Object, keys};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Applier {
    pub tool: Tool,
    /// `None` where Helm 4 will go on as the release began.
    pub method: Option<Method>,
    pub field_manager: String,
    pub force_conflicts: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Method {
    ClientSide,
    ServerSide,
    Replace,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Tool {
    Kubectl,
    ArgoCd,
    Helm { release: String, takes_ownership: bool },
}

impl Applier {
    /// `tool` with its defaults.
    pub fn new(tool: Tool, method: Option<Method>) -> Self {
        let field_manager = match tool {
            Tool::Kubectl => "kubectl",
            Tool::ArgoCd => "argocd-controller",
            Tool::Helm { .. } => "helm",
        };
        Self {
            force_conflicts: tool == Tool::ArgoCd,
            tool,
            method,
            field_manager: field_manager.into(),
        }
    }

    pub(super) fn release(&self) -> Option<&str> {
        if let Tool::Helm { release, .. } = &self.tool { Some(release) } else { None }
    }

    pub(super) fn is_helm(&self) -> bool {
        self.release().is_some()
    }

    /// How Argo CD would apply `object`, if its sync options choose that for it alone.
    pub(super) fn by_sync_options(&self, object: &Object) -> Option<Self> {
        let method = match self.method? {
            // `Replace=false` on an object does not undo the app's.
            method if self.is_helm() || method == Method::Replace => return None,
            _ if object.sync_options().contains("Replace=true") => Method::Replace,
            _ if object.sync_options().contains("ServerSideApply=false") => Method::ClientSide,
            _ if object.sync_options().contains("ServerSideApply=true") => Method::ServerSide,
            _ => return None,
        };
        let argo_cd = if self.tool == Tool::ArgoCd { self } else { &Self::new(Tool::ArgoCd, None) };
        Some(Self { method: Some(method), ..argo_cd.clone() })
    }

    /// Whether it deletes `object` and creates it again, where it would otherwise update it.
    pub(super) fn recreates(&self, object: &Object) -> bool {
        let is_forced = self.method == Some(Method::Replace)
            && object.sync_options().contains("Force=true")
            && !matches!(object.identity.kind(), Kind::NAMESPACE | Kind::CRD);
        match self.tool {
            Tool::Kubectl => false,
            Tool::Helm { .. } => object.annotation(keys::HELM_HOOK).is_some(),
            Tool::ArgoCd => object.is_hook() || is_forced,
        }
    }
}
