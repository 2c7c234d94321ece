//! `into`: variables refer to a Secret that something else provides.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::draft::metadata_for;
use crate::config::{Provider, RemoteKey};
use crate::findings::{Edit, Finding, Id};
use crate::manifest::{Identity, Kind, Object};

pub const EXTERNAL_SECRET: Kind = Kind::new("external-secrets.io", "ExternalSecret");

/// The value that each key stands for, and the workload that had it first.
#[derive(Default)]
pub struct ProvidedKeys(HashMap<(String, String), (String, Identity)>);

impl ProvidedKeys {
    /// The refusal, if the key for `variable` already stands for another value.
    pub fn take(
        &mut self,
        provider: &Provider,
        workload: &Object,
        variable: &str,
        value: &str,
    ) -> Option<Finding> {
        let namespace = workload.identity.namespace.as_deref().unwrap_or_default();
        let (holder, scope) = match provider {
            Provider::Secret(name) => (format!("Secret {name}"), namespace),
            Provider::ExternalSecret(RemoteKey { store, store_kind, key }) => {
                let scope = if *store_kind == Default::default() { namespace } else { "" };
                (format!("{key} in {store_kind} {store}"), scope)
            }
        };
        let entry = self.0.entry((format!("{scope}/{holder}"), variable.into()));
        let (known, first) = entry.or_insert_with(|| (value.into(), workload.identity.clone()));
        let message =
            format!("{variable} has another value in {first}, and {holder} can hold only one");
        let advice = "give each its own `into`, by `select` or `containers`";
        (known != value).then(|| Finding::error(Id::EnvKeyConflict, message).advise(advice))
    }
}

/// One variable of an ExternalSecret.
pub struct Property<'a> {
    pub secret_key: String,
    pub variable: &'a str,
    pub remote: &'a RemoteKey,
}

/// It makes the Secret `name`. All `properties` are in one store.
pub fn external_secret(workload: &Object, name: &str, properties: &[Property]) -> Option<Edit> {
    let RemoteKey { store, store_kind, .. } = properties.first()?.remote;
    let item = |it: &Property| json!({"secretKey": it.secret_key, "remoteRef": {"key": it.remote.key, "property": it.variable}});
    let value = json!({
        "apiVersion": format!("{}/v1", EXTERNAL_SECRET.group),
        "kind": EXTERNAL_SECRET.name,
        "metadata": metadata_for(workload, name),
        "spec": {
            "secretStoreRef": {"name": **store, "kind": store_kind.to_string()},
            "target": {"name": name},
            "data": Value::from_iter(properties.iter().map(item)),
        },
    });
    Some(Edit::Insert { value, before: Some(workload.id) })
}
