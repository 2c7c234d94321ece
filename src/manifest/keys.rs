//! Label and annotation keys that mean something to us or to a host.
//!
//! Those under `unclobber/` live on in clusters, so their names and formats never change.

pub const ENV_CHECKSUM: &str = "unclobber/env-checksum";
pub const RESTART_CHECKSUM: &str = "unclobber/restart-checksum";
/// On a Secret or a ConfigMap that pods read at start: when each key last changed, as `a=1,b=3`.
pub const KEY_REVISIONS: &str = "unclobber/key-revisions";
/// On a Secret that we made: the `Kind.group` of the workload that it serves.
pub const ENV_OF: &str = "unclobber/env-of";
/// Beside keys that were copied from the cluster: the keys that were not.
pub const RENDERED_KEYS: &str = "unclobber/rendered-keys";
/// Set by users, to let an object past an exported policy.
pub const ALLOW_DELETE: &str = "unclobber/allow-delete";

/// Set by users on a Secret of which they have a copy, for `audit`.
pub const SAVED: &str = "unclobber/saved";

pub const HELM_HOOK: &str = "helm.sh/hook";
pub const HELM_HOOK_WEIGHT: &str = "helm.sh/hook-weight";
pub const HELM_HOOK_DELETE_POLICY: &str = "helm.sh/hook-delete-policy";
pub const HELM_RESOURCE_POLICY: &str = "helm.sh/resource-policy";
pub const HELM_RELEASE_NAME: &str = "meta.helm.sh/release-name";
pub const HELM_RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
pub const HELM_FILENAME: &str = "postrenderer.helm.sh/postrender-filename";

pub const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
pub const ARGO_HOOK_DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
pub const ARGO_SYNC_WAVE: &str = "argocd.argoproj.io/sync-wave";
pub const ARGO_SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
pub const ARGO_TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
pub const ARGO_INSTANCE: &str = "argocd.argoproj.io/instance";

pub const FLUX_NAME: &str = "kustomize.toolkit.fluxcd.io/name";
pub const FLUX_NAMESPACE: &str = "kustomize.toolkit.fluxcd.io/namespace";
pub const FLUX_RECONCILE: &str = "kustomize.toolkit.fluxcd.io/reconcile";
pub const FLUX_APPLY: &str = "kustomize.toolkit.fluxcd.io/ssa";
pub const FLUX_FORCE: &str = "kustomize.toolkit.fluxcd.io/force";
pub const APPLY_SET_ID: &str = "applyset.kubernetes.io/id";
pub const APPLY_SET_PART_OF: &str = "applyset.kubernetes.io/part-of";
pub const INSTANCE: &str = "app.kubernetes.io/instance";
pub const FLUX_PRUNE: &str = "kustomize.toolkit.fluxcd.io/prune";

pub const HOOKS: [&str; 2] = [HELM_HOOK, ARGO_HOOK];
/// Annotations in which controllers count revisions.
pub const COUNTERS: [&str; 2] =
    ["deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"];
pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";
/// The names that an object had before kustomize added a prefix or suffix.
pub const PREVIOUS_NAMES: &str = "internal.config.kubernetes.io/previousNames";
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub const BETA_STORAGE_CLASS: &str = "volume.beta.kubernetes.io/storage-class";

/// Whether a host attached `key` to find this one document again. Such a key is never copied.
pub fn tracks_document(key: &str) -> bool {
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    key == HELM_FILENAME
        || matches!(
            domain,
            "config.kubernetes.io"
                | "internal.config.kubernetes.io"
                | "config.k8s.io"
                | "kustomize.config.k8s.io"
        )
}

/// Whether `key` is a tool's record about one object, which means nothing on another object or
/// in another tool's hands.
pub fn is_bookkeeping(key: &str) -> bool {
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    tracks_document(key)
        || key.starts_with(HELM_HOOK)
        || COUNTERS.contains(&key)
        || matches!(
            key,
            LAST_APPLIED
                | "kubernetes.io/metadata.name"
                | ARGO_TRACKING_ID
                | ARGO_INSTANCE
                | "argocd.argoproj.io/installation-id"
                | "manifestival"
        )
        || matches!(
            domain,
            "unclobber"
                | "meta.helm.sh"
                | "kapp.k14s.io"
                | "applyset.kubernetes.io"
                | "kustomize.toolkit.fluxcd.io"
                | "helm.toolkit.fluxcd.io"
        )
}

pub fn annotation<'a>(object: &'a serde_json::Value, key: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][key].as_str()
}
