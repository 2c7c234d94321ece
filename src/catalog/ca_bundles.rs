//! The fields that a CA injector writes to.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::{Condition, api};
use crate::manifest::{Field, Object};

/// Only where the object has the client config that a bundle would belong to.
pub fn ca_bundles(object: &Object) -> Vec<Field<'_>> {
    let row = api(object.identity.kind()).and_then(|api| api.ca_bundle.as_ref());
    let Some(row) = row else { return Vec::new() };
    (row.r#in.find(&object.root()).iter())
        .filter(|place| place.field.is_set() && Condition::all_hold(&[], &row.unless, place))
        .map(|place| place.field.get("caBundle"))
        .collect()
}

pub fn holds_certificate(bundle: &Value) -> bool {
    let pem = bundle
        .as_str()
        .and_then(|text| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok());
    pem.is_some_and(|pem| memchr::memmem::find(&pem, b"-----BEGIN CERTIFICATE-----").is_some())
}
