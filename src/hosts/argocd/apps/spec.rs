//! The fields of an Application that we understand.

use serde::Deserialize;
use serde_json::Value;

use crate::hosts::argocd::source::{DirectorySettings, HelmSettings, KustomizeSettings};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Application {
    pub project: String,
    pub destination: DestinationSpec,
    pub source: Option<AppSource>,
    pub sources: Vec<AppSource>,
    pub sync_policy: SyncPolicy,
    pub ignore_differences: Vec<IgnoreDifferences>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DestinationSpec {
    pub name: String,
    pub server: String,
    pub namespace: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AppSource {
    #[serde(rename = "repoURL")]
    pub url: String,
    pub target_revision: String,
    pub path: String,
    pub chart: String,
    /// The name under which the value files of other sources find this one.
    #[serde(rename = "ref")]
    pub reference: String,
    pub helm: HelmSettings,
    pub kustomize: KustomizeSettings,
    pub directory: DirectorySettings,
    pub plugin: Option<PluginSettings>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PluginSettings {
    pub name: String,
    /// The plugin gets them as they are.
    pub parameters: Vec<Value>,
    pub env: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncPolicy {
    pub automated: Option<Automated>,
    pub sync_options: Vec<String>,
    /// With this, Argo CD keeps the app's Namespace.
    pub managed_namespace_metadata: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Automated {
    pub enabled: Option<bool>,
    pub prune: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IgnoreDifferences {
    pub group: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    pub json_pointers: Vec<String>,
    pub jq_path_expressions: Vec<String>,
    pub managed_fields_managers: Vec<String>,
}

impl SyncPolicy {
    pub fn has(&self, option: &str) -> bool {
        self.sync_options.iter().any(|own| own == option)
    }

    /// Whoever syncs by hand may well prune.
    pub fn prunes(&self) -> bool {
        self.automated.as_ref().is_none_or(|it| it.prune || it.enabled == Some(false))
    }
}
