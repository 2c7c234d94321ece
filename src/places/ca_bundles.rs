//! The fields that a CA injector writes to.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::manifest::{Field, Object};

/// Only where the object has the client config that a bundle would belong to.
pub fn ca_bundles(object: &Object) -> Vec<Field<'_>> {
    let root = object.root();
    let kind = object.identity.kind();
    let holders = match (kind.group, kind.name) {
        ("admissionregistration.k8s.io", _) => {
            root.get("webhooks").items().map(|hook| hook.get("clientConfig")).collect()
        }
        ("apiextensions.k8s.io", _) => vec![root.at("spec.conversion.webhook.clientConfig")],
        // The server takes a bundle or this, never both.
        ("apiregistration.k8s.io", _) if root.value["spec"]["insecureSkipTLSVerify"] != true => {
            vec![root.get("spec")]
        }
        _ => Vec::new(),
    };
    holders.iter().filter(|holder| holder.is_set()).map(|holder| holder.get("caBundle")).collect()
}

pub fn holds_certificate(bundle: &Value) -> bool {
    let pem = bundle
        .as_str()
        .and_then(|text| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok());
    pem.is_some_and(|pem| memchr::memmem::find(&pem, b"-----BEGIN CERTIFICATE-----").is_some())
}
