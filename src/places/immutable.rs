//! The fields that the API server lets no update change. Claims have guards of their own.

use crate::manifest::Object;

#[derive(Clone, Copy)]
pub struct Immutable {
    pub path: &'static str,
    pub filling: Filling,
}

/// What the server puts into the field where a manifest is silent.
#[derive(Clone, Copy, PartialEq)]
pub enum Filling {
    Nothing,
    Default(&'static str),
    /// Defaults, here and there.
    Parts,
    /// What it held before.
    Allocated,
}

/// Those of `live`, since a Secret or ConfigMap says itself whether it is immutable.
pub fn immutable_fields(live: &Object) -> Vec<Immutable> {
    use Filling::{Allocated, Default, Nothing, Parts};
    let kind = live.identity.kind();
    let is_frozen = live.value()["immutable"] == true;
    let fields: &[(&str, Filling)] = match (kind.group, kind.name) {
        ("apps", "Deployment" | "DaemonSet" | "ReplicaSet") => &[("spec.selector", Nothing)],
        ("apps", "StatefulSet") => &[
            ("spec.selector", Nothing),
            ("spec.serviceName", Nothing),
            ("spec.podManagementPolicy", Default("OrderedReady")),
        ],
        ("batch", "Job") => &[
            ("spec.selector", Parts),
            ("spec.template", Parts),
            ("spec.completionMode", Default("NonIndexed")),
        ],
        ("", "Pod") => &[("spec", Parts)],
        ("", "Service") => &[("spec.clusterIP", Allocated)],
        ("", "Secret") if is_frozen => {
            &[("type", Default("Opaque")), ("immutable", Nothing), ("data", Nothing)]
        }
        ("", "Secret") => &[("type", Default("Opaque"))],
        ("", "ConfigMap") if is_frozen => {
            &[("immutable", Nothing), ("data", Nothing), ("binaryData", Nothing)]
        }
        ("", "PersistentVolumeClaim") => &[
            ("spec.accessModes", Nothing),
            ("spec.selector", Nothing),
            ("spec.volumeMode", Default("Filesystem")),
        ],
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => {
            &[("roleRef", Parts)]
        }
        ("storage.k8s.io", "StorageClass") => &[
            ("provisioner", Nothing),
            ("parameters", Nothing),
            ("reclaimPolicy", Default("Delete")),
            ("volumeBindingMode", Default("Immediate")),
        ],
        _ => &[],
    };
    fields.iter().map(|&(path, filling)| Immutable { path, filling }).collect()
}
