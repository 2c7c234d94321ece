//! How a patch treats the lists and maps of Kubernetes' own kinds.

use serde_json::Value;

use crate::manifest::{Kind, Pointer};

const BY_NAME: &str = "containers initContainers ephemeralContainers env volumes resourceClaims \
    schedulingGates webhooks matchConditions drivers";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Merge {
    /// It is replaced whole, as is every list of a custom resource.
    Atomic,
    /// A list of scalars, which is joined with the live one.
    Set,
    /// Items are matched by this key.
    By(&'static str),
}

/// The list at `pointer`, which is in no atomic list.
pub fn merge_of(kind: Kind, pointer: &Pointer) -> Merge {
    let Some((parent, key)) = pointer.split_back().filter(|_| !kind.is_custom()) else {
        return Merge::Atomic;
    };
    let holder = parent.parent().map_or("", Pointer::as_str);
    match key.encoded() {
        "finalizers" if parent.as_str().ends_with("/metadata") => Merge::Set,
        "podCIDRs" => Merge::Set,
        "ownerReferences" => Merge::By("uid"),
        "ports" if kind == Kind::SERVICE => Merge::By("port"),
        "ports" if holder.ends_with("ontainers") => Merge::By("containerPort"),
        "volumeMounts" => Merge::By("mountPath"),
        "volumeDevices" => Merge::By("devicePath"),
        "hostAliases" => Merge::By("ip"),
        "topologySpreadConstraints" => Merge::By("topologyKey"),
        "secrets" if parent.is_root() => Merge::By("name"),
        "imagePullSecrets" if !parent.is_root() => Merge::By("name"),
        "variables" if kind.name.starts_with("Validating") => Merge::By("name"),
        key if BY_NAME.split(' ').any(|name| name == key) => Merge::By("name"),
        _ => Merge::Atomic,
    }
}

/// What server-side apply tells items apart by, beside their merge key, and its default.
pub fn second_key(merge_key: &str) -> Option<(&'static str, Value)> {
    match merge_key {
        "port" | "containerPort" => Some(("protocol", "TCP".into())),
        "topologyKey" => Some(("whenUnsatisfiable", Value::Null)),
        _ => None,
    }
}

/// Whether a patch to the map at `pointer` clears the keys that it does not name.
pub fn retains_keys(kind: Kind, pointer: &Pointer) -> bool {
    let list = pointer.parent().map_or("", Pointer::as_str);
    (kind == Kind::DEPLOYMENT && pointer == "/spec/strategy")
        || (!kind.is_custom() && (list.ends_with("/volumes") || list.ends_with("/resourceClaims")))
}

/// Whether a patch replaces the map at `pointer` whole.
pub fn is_replaced(kind: Kind, pointer: &Pointer) -> bool {
    kind.name == "PodDisruptionBudget" && !kind.is_custom() && pointer == "/spec/selector"
}
