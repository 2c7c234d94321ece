//! What the API server does to an update, given the object that it has. It keeps what it has
//! allocated, such as a Service's addresses, and drops what no longer applies.

use serde_json::{Map, Value};

use super::defaults::is_reached_from_outside;
use crate::manifest::{ItemKey, Kind};

type JsonMap = Map<String, Value>;

/// Both objects have their defaults.
pub fn settle_update(kind: Kind, before: &Value, after: &mut Value) {
    let (Some(before), Some(Value::Object(after))) =
        (before["spec"].as_object(), after.get_mut("spec"))
    else {
        return;
    };
    match kind {
        Kind::SERVICE => settle_service(before, after),
        Kind::NAMESPACE => {
            after.shift_remove("finalizers");
            keep(before, after, "finalizers");
        }
        Kind::PVC => mirror_data_source(after),
        _ => {}
    }
}

/// Whether a controller puts this finalizer back as soon as it is gone.
pub fn is_restored(finalizer: &Value) -> bool {
    finalizer == "kubernetes.io/pvc-protection" || finalizer == "kubernetes.io/pv-protection"
}

/// A field of a Service's spec that the Service needs only in some settings.
struct Conditional {
    key: &'static str,
    is_needed: fn(&JsonMap) -> bool,
    /// The server keeps its value where an update leaves it out.
    is_kept: bool,
}

const CONDITIONAL: [Conditional; 9] = [
    Conditional { key: "clusterIP", is_needed: has_address, is_kept: true },
    Conditional { key: "clusterIPs", is_needed: has_address, is_kept: true },
    Conditional { key: "ipFamilies", is_needed: has_address, is_kept: true },
    Conditional { key: "ipFamilyPolicy", is_needed: has_address, is_kept: true },
    Conditional { key: "internalTrafficPolicy", is_needed: has_address, is_kept: false },
    Conditional { key: "healthCheckNodePort", is_needed: has_health_check, is_kept: true },
    Conditional { key: "allocateLoadBalancerNodePorts", is_needed: is_balanced, is_kept: false },
    Conditional { key: "loadBalancerClass", is_needed: is_balanced, is_kept: false },
    Conditional {
        key: "externalTrafficPolicy",
        is_needed: is_reached_from_outside,
        is_kept: false,
    },
];

fn settle_service(before: &JsonMap, after: &mut JsonMap) {
    for Conditional { key, is_needed, is_kept } in CONDITIONAL {
        if is_kept && is_needed(after) {
            keep(before, after, key);
        } else if is_needed(before) && !is_needed(after) && before.get(key) == after.get(key) {
            after.shift_remove(key);
        }
    }
    let (had_node_ports, keeps_node_ports) = (has_node_ports(before), has_node_ports(after));
    let allocates = after.get("allocateLoadBalancerNodePorts").is_none_or(|flag| *flag != false);
    let (Some(Value::Array(old_ports)), Some(Value::Array(ports))) =
        (before.get("ports"), after.get_mut("ports"))
    else {
        return;
    };
    let partners = ItemKey::Fields(vec!["name"]).pair(&*ports, old_ports);
    for (port, partner) in ports.iter_mut().zip(partners) {
        let old_port = partner.and_then(|position| old_ports[position].as_object());
        let (Some(port), Some(old_port)) = (port.as_object_mut(), old_port) else { continue };
        if keeps_node_ports && allocates {
            keep(old_port, port, "nodePort");
        } else if had_node_ports
            && !keeps_node_ports
            && port.get("nodePort") == old_port.get("nodePort")
        {
            port.shift_remove("nodePort");
        }
    }
}

fn is_of_type(spec: &JsonMap, name: &str) -> bool {
    spec.get("type").is_some_and(|own| own == name)
}

fn has_address(spec: &JsonMap) -> bool {
    !is_of_type(spec, "ExternalName")
}

fn is_balanced(spec: &JsonMap) -> bool {
    is_of_type(spec, "LoadBalancer")
}

fn has_node_ports(spec: &JsonMap) -> bool {
    is_balanced(spec) || is_of_type(spec, "NodePort")
}

fn has_health_check(spec: &JsonMap) -> bool {
    is_balanced(spec) && spec.get("externalTrafficPolicy").is_some_and(|policy| policy == "Local")
}

fn keep(before: &JsonMap, after: &mut JsonMap, key: &str) {
    if let Some(value) = before.get(key) {
        after.entry(key).or_insert_with(|| value.clone());
    }
}

fn mirror_data_source(spec: &mut JsonMap) {
    let source = spec.get("dataSourceRef").or(spec.get("dataSource"));
    let Some(source) = source.filter(|source| source["namespace"].is_null()).cloned() else {
        return;
    };
    for key in ["dataSource", "dataSourceRef"] {
        spec.entry(key).or_insert_with(|| source.clone());
    }
}
