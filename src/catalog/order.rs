//! The order in which kinds are applied.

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
