//! Runs a kubeconfig's credential plugin. kube would run it three times, and wait for ever.

use std::process::Stdio;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{AuthInfo, ExecConfig};
use serde::Deserialize;
use serde_json::json;
use tokio::process::Command;

use crate::yaml;

/// It has no `Debug`, so that it cannot be printed.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
}

/// None of these quotes what the plugin printed.
#[derive(Debug, thiserror::Error)]
pub enum LoginError {
    #[error("cannot be run: {0}")]
    Start(std::io::Error),
    #[error("failed ({0})")]
    Status(std::process::ExitStatus),
    #[error("gave no answer in {} s; log in first, or raise --request-timeout", .0.as_secs())]
    Timeout(Duration),
    #[error("printed no credential")]
    NoCredential,
}

impl Credential {
    /// Our stdin holds manifests, so the plugin is never interactive.
    pub async fn from_plugin(plugin: &ExecConfig, timeout: Duration) -> Result<Self, LoginError> {
        let mut spec = json!({"interactive": false});
        if plugin.provide_cluster_info {
            spec["cluster"] = json!(plugin.cluster);
        }
        let info =
            json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec});
        let variables =
            plugin.env.iter().flatten().filter_map(|it| it.get("name").zip(it.get("value")));
        let child = Command::new(plugin.command.as_deref().unwrap_or_default())
            .args(plugin.args.iter().flatten())
            .envs(variables)
            .env("KUBERNETES_EXEC_INFO", info.to_string())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(LoginError::Start)?;
        let output = tokio::time::timeout(timeout, child.wait_with_output()).await;
        let output =
            output.map_err(|_| LoginError::Timeout(timeout))?.map_err(LoginError::Start)?;
        if !output.status.success() {
            return Err(LoginError::Status(output.status));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        ([yaml::Syntax::Json, yaml::Syntax::Yaml].into_iter())
            .find_map(|syntax| {
                Self::deserialize(&yaml::read(&text, syntax).ok()?.value["status"]).ok()
            })
            .filter(|it| it.token.is_some() || it.client_certificate_data.is_some())
            .ok_or(LoginError::NoCredential)
    }

    pub fn apply_to(&self, user: &mut AuthInfo) {
        let encoded = |pem: &Option<String>| pem.as_ref().map(|pem| BASE64_STANDARD.encode(pem));
        user.token = self.token.as_deref().map(Into::into);
        if self.client_certificate_data.is_some() {
            user.client_certificate_data = encoded(&self.client_certificate_data);
            user.client_key_data = encoded(&self.client_key_data).map(Into::into);
        }
    }
}
