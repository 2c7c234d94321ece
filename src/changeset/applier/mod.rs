//! What applies the output, and by which method.

pub mod deletion_cause;
pub mod pruning;
#[expect(clippy::disallowed_methods, reason = "it has no `Known`")]
pub mod schedule;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Pruning;
use crate::manifest::{Kind, Object, keys};

/// The field managers that write whole manifests, where the others edit an object.
const APPLIERS: [&str; 11] = [
    "kustomize-controller",
    "helm-controller",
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
    /// What else it deletes once that leaves the render.
    #[serde(skip)]
    pub pruning: Option<Pruning>,
    /// It is a controller that adds tracking labels or annotations of its own.
    pub adds_marks: bool,
    /// It deletes an object whose update is invalid, and creates it again.
    pub recreates_on_rejection: bool,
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
    /// Flux's kustomize-controller.
    Flux,
    Helm(HelmSettings),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HelmSettings {
    pub release: String,
    pub verb: HelmVerb,
    pub takes_ownership: bool,
    pub skips_hooks: bool,
    /// Where its records are, if that is not the release's namespace.
    pub storage_namespace: Option<String>,
    /// Only `unclobber helm` knows this.
    pub version: Option<HelmVersion>,
    /// Helm 4 goes on server-side if the release began so, since no flag says otherwise.
    pub inherits_its_method: bool,
    /// `--atomic` or `--rollback-on-failure`.
    pub undoes_a_failure: bool,
    /// Flux can update what a chart has in `crds/`. Helm itself never does.
    pub updates_crds: bool,
}

/// Major, minor and patch.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct HelmVersion(pub u32, pub u32, pub u32);

impl HelmSettings {
    pub fn is_version(&self, major: u32) -> bool {
        self.version.is_some_and(|version| version.0 == major)
    }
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
            Tool::Flux => "kustomize-controller",
            Tool::Helm(_) => "helm",
        };
        Self {
            force_conflicts: matches!(tool, Tool::ArgoCd | Tool::Flux),
            adds_marks: matches!(tool, Tool::ArgoCd | Tool::Flux),
            recreates_on_rejection: false,
            pruning: None,
            tool,
            method,
            field_manager: field_manager.into(),
            app: None,
        }
    }

    pub(in crate::changeset) fn helm(&self) -> Option<&HelmSettings> {
        if let Tool::Helm(helm) = &self.tool { Some(helm) } else { None }
    }

    pub fn release(&self) -> Option<&str> {
        self.helm().map(|helm| &*helm.release)
    }

    pub fn verb(&self) -> Option<HelmVerb> {
        self.helm().map(|helm| helm.verb)
    }

    /// A controller uninstalls as a side effect of a change in Git, which its author may not foresee.
    pub fn is_told_to_uninstall(&self) -> bool {
        self.verb() == Some(HelmVerb::Uninstall) && !self.adds_marks
    }

    pub(in crate::changeset) fn is_helm(&self) -> bool {
        self.helm().is_some()
    }

    /// Whether `manager` stands for this applier, now or under another of its methods.
    pub(in crate::changeset) fn is_own(&self, manager: &str) -> bool {
        manager == self.field_manager || APPLIERS.contains(&manager)
    }

    /// How Argo CD would apply `object`, if its sync options choose that for it alone.
    pub(in crate::changeset) fn by_sync_options(
        &self,
        object: &Object,
        live: Option<&Object>,
    ) -> Option<Self> {
        let method = match self.method? {
            // `Replace=false` on an object does not undo the app's.
            method if self.is_helm() || self.tool == Tool::Flux || method == Method::Replace => {
                return None;
            }
            _ if has_sync_option(object, live, "Replace=true") => Method::Replace,
            _ if object.sync_options().contains("ServerSideApply=false") => Method::ClientSide,
            _ if object.sync_options().contains("ServerSideApply=true") => Method::ServerSide,
            _ => return None,
        };
        let argo_cd = if self.tool == Tool::ArgoCd { self } else { &Self::new(Tool::ArgoCd, None) };
        Some(Self { method: Some(method), ..argo_cd.clone() })
    }

    /// Whether Argo CD deletes `object` and creates it again, in place of a replace.
    pub(in crate::changeset) fn forces(&self, object: &Object, live: Option<&Object>) -> bool {
        self.tool == Tool::ArgoCd
            && self.method == Some(Method::Replace)
            && has_sync_option(object, live, "Force=true")
            && !matches!(object.identity.kind(), Kind::NAMESPACE | Kind::CRD)
    }

    /// Whether it deletes `object` and creates it again, if the server rejects the update as invalid.
    pub fn may_recreate(&self, object: &Object, live: Option<&Object>) -> bool {
        let is_a_binding = !object.identity.kind().is_custom() && object.root().has("roleRef");
        match self.tool {
            Tool::ArgoCd if is_a_binding => true,
            Tool::ArgoCd => {
                self.method == Some(Method::ClientSide)
                    && has_sync_option(object, live, "Force=true")
            }
            Tool::Flux => {
                let mut versions = [Some(object), live].into_iter().flatten();
                self.recreates_on_rejection
                    || versions.any(|it| it.has_mark(keys::FLUX_FORCE, "enabled"))
            }
            Tool::Kubectl | Tool::Helm(_) => false,
        }
    }

    /// Whether `key` is a label or annotation that the controller adds to this live object.
    pub(in crate::changeset) fn is_own_mark(&self, key: &str, live: &Object) -> bool {
        let is_tracked_by_label =
            self.tool == Tool::ArgoCd && live.annotation(keys::ARGO_TRACKING_ID).is_none();
        let is_a_tracking_key = key.ends_with(".toolkit.fluxcd.io/name")
            || key.ends_with(".toolkit.fluxcd.io/namespace")
            || matches!(key, keys::ARGO_TRACKING_ID | keys::ARGO_INSTANCE);
        let is_of_the_set =
            matches!(self.pruning, Some(Pruning::ApplySet(_))) && key == keys::APPLY_SET_PART_OF;
        is_of_the_set
            || self.adds_marks
                && (is_a_tracking_key || (key == keys::INSTANCE && is_tracked_by_label))
    }
}

/// Argo CD takes `Replace` and `Force` from the live object too.
fn has_sync_option(object: &Object, live: Option<&Object>, option: &str) -> bool {
    [Some(object), live].into_iter().flatten().any(|object| object.sync_options().contains(option))
}
