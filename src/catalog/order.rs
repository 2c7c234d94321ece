//! The order in which kinds are applied, and the kinds that kubectl prunes.

use crate::manifest::Kind;

/// Helm's order. Argo CD's differs only in details.
const ORDER: [&str; 33] = [
    "PriorityClass",
    "Namespace",
    "NetworkPolicy",
    "ResourceQuota",
    "LimitRange",
    "PodSecurityPolicy",
    "PodDisruptionBudget",
    "ServiceAccount",
    "Secret",
    "ConfigMap",
    "StorageClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "CustomResourceDefinition",
    "ClusterRole",
    "ClusterRoleBinding",
    "Role",
    "RoleBinding",
    "Service",
    "DaemonSet",
    "Pod",
    "ReplicationController",
    "ReplicaSet",
    "Deployment",
    "HorizontalPodAutoscaler",
    "StatefulSet",
    "Job",
    "CronJob",
    "IngressClass",
    "Ingress",
    "APIService",
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
];

/// The lower comes first. Kinds that are not listed come last, in the order of their names.
pub fn install_rank(kind: Kind) -> (usize, String) {
    (ORDER.iter().position(|listed| *listed == kind.name).unwrap_or(ORDER.len()), kind.name.into())
}

/// Whether `kubectl apply --prune --selector` looks at this kind, when it has no `--prune-allowlist`.
pub fn is_pruned_by_selector(kind: Kind) -> bool {
    let kinds = [
        "ConfigMap",
        "CronJob",
        "DaemonSet",
        "Deployment",
        "Endpoints",
        "Ingress",
        "Job",
        "Namespace",
        "PersistentVolume",
        "PersistentVolumeClaim",
        "Pod",
        "ReplicaSet",
        "ReplicationController",
        "Secret",
        "Service",
        "StatefulSet",
    ];
    !kind.is_custom() && kinds.contains(&kind.name)
}
