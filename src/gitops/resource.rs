//! Finds Argo CD's and Flux's resources in files and in renders.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;
use walkdir::WalkDir;

use super::Gate;
use crate::input;
use crate::manifest::{Field, Finding, Id, Identity, Kind, keys};

#[derive(Clone, Copy, PartialEq)]
pub enum Controller {
    Application,
    ApplicationSet,
    Kustomization,
    HelmRelease,
}

impl Controller {
    pub fn of(kind: Kind) -> Option<Self> {
        match (kind.group, kind.name) {
            ("argoproj.io", "Application") => Some(Self::Application),
            ("argoproj.io", "ApplicationSet") => Some(Self::ApplicationSet),
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(Self::Kustomization),
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(Self::HelmRelease),
            _ => None,
        }
    }

    /// The version to ask for first. The server may have the resource under another.
    pub fn version(self) -> &'static str {
        match self {
            Self::Application | Self::ApplicationSet => "v1alpha1",
            Self::Kustomization => "v1",
            Self::HelmRelease => "v2",
        }
    }
}

/// The ConfigMaps, Secrets and Flux sources that are applied with a resource. They outrank the live ones.
pub type Settings = Arc<HashMap<Identity, Value>>;

pub struct Resource {
    pub identity: Identity,
    pub controller: Controller,
    value: Value,
    /// The change deletes it, and this is its live version.
    pub is_deleted: bool,
    pub settings: Settings,
    /// The values of Secrets that its parent has substituted into it.
    pub secret_values: Vec<String>,
}

impl Resource {
    pub fn new(value: Value, default_namespace: Option<&str>, settings: Settings) -> Option<Self> {
        let identity = identity_of(&value, default_namespace)?;
        let controller = Controller::of(identity.kind())?;
        Some(Self {
            identity,
            controller,
            value,
            is_deleted: false,
            settings,
            secret_values: Vec::new(),
        })
    }

    pub fn deleted(live: Value) -> Option<Self> {
        Some(Self { is_deleted: true, ..Self::new(live, None, Settings::default())? })
    }

    pub fn root(&self) -> Field<'_> {
        Field::root(&self.value)
    }

    pub fn spec(&self) -> Field<'_> {
        self.root().get("spec")
    }

    pub fn title(&self) -> String {
        format!("{}{}", self.identity, if self.is_deleted { ", which is deleted" } else { "" })
    }

    /// Two resources with the same fingerprint deploy the same.
    pub fn fingerprint(&self) -> (Identity, bool, Value, Vec<(Identity, Value)>) {
        let text = self.spec().value.to_string();
        let named = self.settings.iter().filter(|(identity, _)| text.contains(&identity.name));
        let mut named = Vec::from_iter(
            named.map(|(identity, value)| (identity.clone(), value["data"].clone())),
        );
        named.sort_by(|one, other| one.0.cmp(&other.0));
        (self.identity.clone(), self.is_deleted, self.spec().value.clone(), named)
    }

    pub fn not_checked(&self, why: impl Into<String>) -> Finding {
        Finding::note(Id::NotChecked, why).about(&self.identity)
    }

    /// An object that it refers to: as the same change has it, or else as the cluster has it.
    pub fn setting(&self, gate: &Gate, identity: &Identity) -> Result<Option<Value>> {
        self.settings
            .get(identity)
            .cloned()
            .map_or_else(|| gate.get(identity, "v1"), |value| Ok(Some(value)))
    }
}

fn identity_of(value: &Value, default_namespace: Option<&str>) -> Option<Identity> {
    let identity = Identity::of(value).ok()?;
    Some(Identity {
        namespace: identity.namespace.or(default_namespace.map(Into::into)),
        ..identity
    })
}

/// The resources among `objects`. Each can see the settings beside it, and those of its parent.
pub fn among<'a>(
    objects: impl Iterator<Item = &'a Value> + Clone,
    default_namespace: Option<&str>,
    inherited: &Settings,
    secret_values: &[String],
) -> Vec<Resource> {
    let is_a_resource = |value: &&Value| {
        Identity::of(value).is_ok_and(|identity| Controller::of(identity.kind()).is_some())
    };
    let resources = Vec::from_iter(
        objects
            .clone()
            .filter(is_a_resource)
            .filter(|value| keys::HOOKS.iter().all(|key| keys::annotation(value, key).is_none())),
    );
    if resources.is_empty() {
        return Vec::new();
    }
    let setting = |value: &Value| {
        let identity = identity_of(value, default_namespace)?;
        let is_a_setting = matches!(identity.kind(), Kind::CONFIG_MAP | Kind::SECRET)
            || identity.group == "source.toolkit.fluxcd.io";
        // Only Flux can decrypt what SOPS has encrypted.
        (is_a_setting && value["sops"].is_null()).then(|| (identity, value.clone()))
    };
    let settings: Settings = Arc::new(
        HashMap::clone(inherited).into_iter().chain(objects.filter_map(setting)).collect(),
    );
    let resource = |value: &Value| {
        Some(Resource {
            secret_values: secret_values.into(),
            ..Resource::new(value.clone(), default_namespace, settings.clone())?
        })
    };
    resources.into_iter().filter_map(resource).collect()
}

/// A folder may hold charts, values and patches too, so only the files that have such resources are read.
pub fn read(paths: &[PathBuf], default_namespace: Option<&str>) -> Result<Vec<Resource>> {
    let mut values = Vec::new();
    for path in paths {
        let is_entered = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || !(entry.file_name().as_encoded_bytes().starts_with(b".")
                    || entry.path().join("Chart.yaml").exists())
        };
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_entered) {
            let entry = entry.with_context(|| format!("cannot read {}", path.display()))?;
            let is_yaml = entry
                .path()
                .extension()
                .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending == *known));
            let is_a_kustomization =
                input::KUSTOMIZATIONS.iter().any(|name| entry.file_name() == *name)
                    && entry.depth() > 0;
            if entry.path().is_dir() || !(is_yaml || entry.depth() == 0) {
                continue;
            }
            let source = input::read_file(entry.path())?;
            let has_resources = ["argoproj.io/v1", "toolkit.fluxcd.io/v"]
                .iter()
                .any(|api| source.text.contains(api));
            match input::objects_of(&[source], None) {
                Ok(objects) => values.extend(objects.iter().map(|object| object.value().clone())),
                Err(error) if entry.depth() == 0 || (has_resources && !is_a_kustomization) => {
                    return Err(error);
                }
                Err(_) => {}
            }
        }
    }
    // A patch for a resource names no source.
    let is_whole = |resource: &Resource| {
        ["source", "sources", "generators", "sourceRef", "chartRef"]
            .iter()
            .any(|key| resource.spec().has(key))
            || resource.spec().at("chart.spec.sourceRef").is_set()
    };
    Ok(among(values.iter(), default_namespace, &Settings::default(), &[])
        .into_iter()
        .filter(is_whole)
        .collect())
}
