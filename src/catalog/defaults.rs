//! What the API server stores for an object: without unset fields, and with its defaults.
//!
//! Fixed defaults are in the table of types. This file adds those that depend on other fields.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::types::{Type, TypeForm};

type JsonMap = Map<String, Value>;

/// List items keep their positions.
pub fn as_stored(value: &mut Value, its_type: Type) {
    match value {
        _ if its_type.form() == TypeForm::JsonSchema => drop_unset_keywords(value),
        _ if its_type.form() == TypeForm::Unknown => {}
        Value::Array(items) => items.iter_mut().for_each(|item| as_stored(item, its_type.item())),
        Value::Object(fields) => {
            fields.retain(|key, value| {
                let is_blank_entry = its_type.form() == TypeForm::Map && !value.is_null();
                is_blank_entry || !(its_type.field(key).is_unset(value) || its_type.prunes(key))
            });
            fill_in_defaults(fields, its_type);
            for (key, child) in fields {
                as_stored(child, its_type.field(key));
            }
        }
        _ => {}
    }
}

fn fill_in_defaults(fields: &mut JsonMap, its_type: Type) {
    let missing = its_type.defaults().into_iter().filter(|(key, _)| !fields.contains_key(*key));
    let defaults = missing.filter_map(|(key, usual)| {
        Some((key.to_owned(), default_beside(fields, its_type.name(), key, usual)?))
    });
    fields.extend(Vec::from_iter(defaults));
    derive(fields, its_type.name());
}

/// The default of `key`, where the other `fields` of the struct change or cancel the `usual` one.
fn default_beside(fields: &JsonMap, name: &str, key: &str, usual: &Value) -> Option<Value> {
    let text = |key| fields.get(key).and_then(Value::as_str);
    let has = |key| fields.contains_key(key);
    let has_default = match (name, key) {
        ("DeploymentStrategy" | "DaemonSetUpdateStrategy", "rollingUpdate") => {
            text("type").is_none_or(|strategy| strategy == "RollingUpdate")
        }
        ("StatefulSetUpdateStrategy", "rollingUpdate") => !has("type"),
        ("Volume", "emptyDir") => fields.keys().all(|key| key == "name"),
        ("JobSpec", "completions") => !has("parallelism"),
        ("ServiceSpec", "internalTrafficPolicy") => text("type") != Some("ExternalName"),
        _ => true,
    };
    has_default.then(|| match (name, key) {
        (_, "imagePullPolicy") if text("image").is_some_and(is_latest) => "Always".into(),
        ("JobSpec", "backoffLimit") if has("backoffLimitPerIndex") => i32::MAX.into(),
        ("JobSpec", "podReplacementPolicy") if has("podFailurePolicy") => "Failed".into(),
        ("ServicePort", "targetPort") => fields.get("port").unwrap_or(usual).clone(),
        ("NetworkPolicySpec", "policyTypes") if has("egress") => json!(["Ingress", "Egress"]),
        ("CustomResourceDefinitionSpec", "conversion") => json!({"strategy": "None"}),
        _ => usual.clone(),
    })
}

fn is_latest(image: &str) -> bool {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let tag = name.rsplit('/').next().and_then(|last| last.split_once(':'));
    tag.map_or(digest.is_empty(), |(_, tag)| tag == "latest")
}

/// Fills in the fields that have a default only beside certain other fields.
fn derive(fields: &mut JsonMap, name: &str) {
    let text = |key| fields.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    match name {
        "PodSpec" => {
            let account =
                fields.get("serviceAccountName").or(fields.get("serviceAccount")).cloned();
            for alias in ["serviceAccountName", "serviceAccount"] {
                fields.extend(account.clone().map(|account| (alias.into(), account)));
            }
        }
        "Subject" if matches!(&*text("kind"), "User" | "Group") => {
            fields.entry("apiGroup").or_insert("rbac.authorization.k8s.io".into());
        }
        "CustomResourceDefinitionNames" => {
            let kind = text("kind");
            fields.entry("singular").or_insert(kind.to_lowercase().into());
            fields.entry("listKind").or_insert(format!("{kind}List").into());
        }
        "LimitRangeItem" if text("type") == "Container" => {
            copy_missing(fields, "max", "default");
            copy_missing(fields, "default", "defaultRequest");
            copy_missing(fields, "min", "defaultRequest");
        }
        "Pod" => fields.get_mut("spec").into_iter().for_each(derive_for_a_bare_pod),
        "PersistentVolumeClaim" => _ = fields.shift_remove("status"),
        "ServiceSpec" => derive_for_a_service(fields),
        "Secret" => move_text_into_data(fields),
        _ => {}
    }
}

/// Copies each key of the map `from` that the map `to` lacks.
fn copy_missing(fields: &mut JsonMap, from: &str, to: &str) {
    let Some(Value::Object(source)) = fields.get(from).cloned() else { return };
    let Value::Object(target) = fields.entry(to).or_insert(json!({})) else { return };
    for (key, value) in source {
        target.entry(key).or_insert(value);
    }
}

fn derive_for_a_bare_pod(spec: &mut Value) {
    let uses_host_network = spec["hostNetwork"] == true;
    for list in ["containers", "initContainers"] {
        for container in spec.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(Value::Object(resources)) = container.get_mut("resources") {
                copy_missing(resources, "limits", "requests");
            }
            let ports =
                container.get_mut("ports").and_then(Value::as_array_mut).into_iter().flatten();
            for port in ports.filter_map(Value::as_object_mut).filter(|_| uses_host_network) {
                let number = port.get("containerPort").cloned().unwrap_or_default();
                port.entry("hostPort").or_insert(number);
            }
        }
    }
}

fn derive_for_a_service(spec: &mut JsonMap) {
    if is_reached_from_outside(spec) {
        spec.entry("externalTrafficPolicy").or_insert("Cluster".into());
    }
    if spec["type"] == "LoadBalancer" {
        spec.entry("allocateLoadBalancerNodePorts").or_insert(true.into());
    }
    let timeout =
        spec.get("sessionAffinityConfig").map(|config| &config["clientIP"]["timeoutSeconds"]);
    if spec["sessionAffinity"] == "None" {
        spec.shift_remove("sessionAffinityConfig");
    } else if spec["sessionAffinity"] == "ClientIP" && timeout.is_none_or(Value::is_null) {
        spec.insert("sessionAffinityConfig".into(), json!({"clientIP": {"timeoutSeconds": 10800}}));
    }
}

pub(super) fn is_reached_from_outside(service_spec: &JsonMap) -> bool {
    match service_spec.get("type").and_then(Value::as_str) {
        Some("NodePort" | "LoadBalancer") => true,
        Some("ClusterIP") => service_spec.contains_key("externalIPs"),
        _ => false,
    }
}

fn move_text_into_data(secret: &mut JsonMap) {
    let Some(Value::Object(texts)) = secret.shift_remove("stringData") else { return };
    let Value::Object(data) = secret.entry("data").or_insert(json!({})) else { return };
    for (key, text) in texts {
        data.insert(key, BASE64_STANDARD.encode(text.as_str().unwrap_or_default()).into());
    }
}

/// The schema in a CRD is stored without the keywords that are false or empty.
fn drop_unset_keywords(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    keywords.retain(|keyword, value| match (&**keyword, &*value) {
        (_, Value::Null) => false,
        ("default" | "example" | "additionalProperties" | "items" | "not", _) => true,
        ("x-kubernetes-preserve-unknown-fields", _) => true,
        _ => ![json!(false), json!(""), json!([]), json!({})].contains(value),
    });
    for (keyword, value) in keywords {
        match (&**keyword, value) {
            ("properties", Value::Object(all)) => all.values_mut().for_each(drop_unset_keywords),
            ("allOf" | "anyOf" | "oneOf", Value::Array(all)) => {
                all.iter_mut().for_each(drop_unset_keywords)
            }
            ("items" | "additionalProperties" | "not", one) => drop_unset_keywords(one),
            _ => {}
        }
    }
}
