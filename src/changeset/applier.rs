//! What applies the output, and by which method.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::manifest::{Kind, Object};

/// The field managers that write whole manifests, where the others edit an object.
const APPLIERS: [&str; 9] = [
    "helm",
    "kubectl",
    "kubectl-client-side-apply",
    "kubectl-create",
    "kubectl-replace",
    "kubectl-last-applied",
    "before-first-apply",
    "argocd-controller",
    "argocd-application-controller",
];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Applier {
    pub tool: Tool,
    /// `None` where Helm 4 will go on as the release began.
    pub method: Option<Method>,
    pub field_manager: String,
    pub force_conflicts: bool,
    /// The Argo CD app whose objects are pruned once they leave the render.
    pub app: Option<String>,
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
    Helm(Helm),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Helm {
    pub release: String,
    pub verb: HelmVerb,
    pub takes_ownership: bool,
    pub skips_hooks: bool,
    /// Only `unclobber helm` knows this.
    pub is_version_3: bool,
    /// `--atomic` or `--rollback-on-failure`.
    pub undoes_a_failure: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum HelmVerb {
    /// It starts from no release, whatever the history holds.
    Install,
    /// Or an install, if there is no release.
    #[default]
    Upgrade,
    Rollback,
    Uninstall,
}

impl Applier {
    /// `tool` with its defaults.
    pub fn new(tool: Tool, method: Option<Method>) -> Self {
        let field_manager = match tool {
            Tool::Kubectl => "kubectl",
            Tool::ArgoCd => "argocd-controller",
            Tool::Helm(_) => "helm",
        };
        Self {
            force_conflicts: tool == Tool::ArgoCd,
            tool,
            method,
            field_manager: field_manager.into(),
            app: None,
        }
    }

    pub(super) fn helm(&self) -> Option<&Helm> {
        if let Tool::Helm(helm) = &self.tool { Some(helm) } else { None }
    }

    pub fn release(&self) -> Option<&str> {
        self.helm().map(|helm| &*helm.release)
    }

    pub fn verb(&self) -> Option<HelmVerb> {
        self.helm().map(|helm| helm.verb)
    }

    pub(super) fn is_helm(&self) -> bool {
        self.helm().is_some()
    }

    /// Whether `manager` stands for this applier, now or under another of its methods.
    pub(super) fn is_own(&self, manager: &str) -> bool {
        manager == self.field_manager || APPLIERS.contains(&manager)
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

    /// Whether Argo CD deletes `object` and creates it again, in place of a replace.
    pub(super) fn forces(&self, object: &Object) -> bool {
        self.tool == Tool::ArgoCd
            && self.method == Some(Method::Replace)
            && object.sync_options().contains("Force=true")
            && !matches!(object.identity.kind(), Kind::NAMESPACE | Kind::CRD)
    }
}
