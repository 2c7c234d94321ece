//! The fields of a HelmRelease and of its chart's source that we understand.

use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::post_render::{CommonMetadata, PostRenderer};
use super::settings::SettingsHolder;
use super::source::SourceReference;
use crate::manifest::Identity;

/// Helm's limit for a release's name.
const MAX_NAME_BYTES: usize = 53;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HelmRelease {
    pub(super) chart: Option<ChartTemplate>,
    pub(super) chart_ref: Option<SourceReference>,
    release_name: Option<String>,
    target_namespace: Option<String>,
    storage_namespace: Option<String>,
    pub(super) values: Value,
    pub(super) values_from: Vec<ValuesFrom>,
    pub(super) post_renderers: Vec<PostRenderer>,
    pub(super) post_render_strategy: PostRenderStrategy,
    pub(super) common_metadata: CommonMetadata,
    pub(super) install: Install,
    pub(super) upgrade: Upgrade,
    pub(super) uninstall: Uninstall,
    pub(super) suspend: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ChartTemplate {
    pub spec: HelmChart,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HelmChart {
    pub(super) chart: String,
    pub(super) version: String,
    pub(super) source_ref: SourceReference,
    pub(super) reconcile_strategy: ReconcileStrategy,
    pub(super) values_files: Vec<String>,
    pub(super) ignore_missing_values_files: bool,
}

#[derive(Default, PartialEq, Deserialize)]
pub(super) enum ReconcileStrategy {
    #[default]
    ChartVersion,
    Revision,
}

/// A HelmRepository, or an OCIRepository that holds a chart.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct HelmRepository {
    pub(super) url: String,
    pub(super) insecure: bool,
    #[serde(rename = "ref")]
    pub(super) reference: OciReference,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct OciReference {
    pub digest: Option<String>,
    pub semver: Option<String>,
    pub tag: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ValuesFrom {
    pub kind: SettingsHolder,
    pub name: String,
    pub values_key: Option<String>,
    pub target_path: String,
    pub literal: bool,
    pub optional: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum PostRenderStrategy {
    NoHooks,
    #[default]
    Combined,
    Separate,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Install {
    pub crds: Option<CrdPolicy>,
    #[serde(rename = "skipCRDs")]
    pub skip_crds: bool,
    pub disable_hooks: bool,
    pub disable_schema_validation: bool,
    pub disable_take_ownership: bool,
    pub server_side_apply: Option<bool>,
    pub remediation: Remediation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Upgrade {
    pub crds: Option<CrdPolicy>,
    pub chart_name_change_strategy: NameChange,
    pub disable_hooks: bool,
    pub disable_schema_validation: bool,
    pub disable_take_ownership: bool,
    pub force: bool,
    pub preserve_values: bool,
    pub server_side_apply: ServerSideApply,
    pub remediation: Remediation,
}

/// Each of its fields is in the table of harmless ones.
#[derive(Default, Deserialize)]
pub(super) struct Uninstall {}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Remediation {
    retries: i64,
    remediate_last_failure: bool,
    pub strategy: Remedy,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Remedy {
    #[default]
    Rollback,
    Uninstall,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) enum CrdPolicy {
    Skip,
    Create,
    CreateReplace,
}

#[derive(Default, PartialEq, Deserialize)]
pub(super) enum NameChange {
    InPlaceUpdate,
    #[default]
    Reinstall,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ServerSideApply {
    Enabled,
    Disabled,
    #[default]
    Auto,
}

/// Where a release is. Flux uninstalls a release if any of this changes.
#[derive(Clone, PartialEq)]
pub struct Target {
    pub name: String,
    pub namespace: String,
    pub storage: String,
}

impl Remediation {
    pub fn is_on(&self) -> bool {
        self.retries != 0 || self.remediate_last_failure
    }
}

impl HelmRelease {
    pub fn target(&self, own: &Identity) -> Target {
        let or_own =
            |name: &Option<String>| name.clone().or(own.namespace.clone()).unwrap_or_default();
        let name = match (&self.release_name, &self.target_namespace) {
            (Some(name), _) => name.clone(),
            (None, Some(namespace)) => format!("{namespace}-{}", own.name),
            (None, None) => own.name.clone(),
        };
        Target {
            name: shortened(name),
            namespace: or_own(&self.target_namespace),
            storage: or_own(&self.storage_namespace),
        }
    }

    pub(super) fn crd_policy(&self, is_installed: bool) -> CrdPolicy {
        let of_an_install =
            if self.install.skip_crds { CrdPolicy::Skip } else { CrdPolicy::Create };
        if is_installed {
            self.upgrade.crds.unwrap_or(CrdPolicy::Skip)
        } else {
            self.install.crds.unwrap_or(of_an_install)
        }
    }
}

impl Target {
    /// Where the release of a live HelmRelease runs. Its `spec` may already name another place.
    pub fn of_record(record: &Value) -> anyhow::Result<Option<Self>> {
        if record.is_null() {
            return Ok(None);
        }
        let named = crate::hosts::gitops::fields::read::<HelmRelease>(record)?
            .spec
            .target(&Identity::of(record)?);
        let (status, last) = (&record["status"], &record["status"]["history"][0]);
        let or = |value: &Value, named: String| value.as_str().map_or(named, String::from);
        Ok(Some(Self {
            name: or(&last["name"], named.name),
            namespace: or(&last["namespace"], named.namespace),
            storage: or(&status["storageNamespace"], named.storage),
        }))
    }
}

fn shortened(name: String) -> String {
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    format!(
        "{}-{}",
        &name[..name.floor_char_boundary(40)],
        &hex::encode(Sha256::digest(&name))[..12]
    )
}
