//! An app: one of Argo CD's or Flux's resources that deploy something.

use serde_json::Value;

use super::failure::Failure;
use crate::changeset::Query;
use crate::manifest::{Field, Identity, Kind, Object};

#[derive(Clone, Copy, PartialEq)]
pub enum AppKind {
    Application,
    ApplicationSet,
    Kustomization,
    HelmRelease,
    /// Of the Flux Operator. We cannot render it.
    ResourceSet,
}

impl AppKind {
    pub fn of(kind: Kind) -> Option<Self> {
        match (kind.group, kind.name) {
            ("argoproj.io", "Application") => Some(Self::Application),
            ("argoproj.io", "ApplicationSet") => Some(Self::ApplicationSet),
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(Self::Kustomization),
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(Self::HelmRelease),
            ("fluxcd.controlplane.io", "ResourceSet") => Some(Self::ResourceSet),
            _ => None,
        }
    }
}

/// A cluster, as the apps name it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Destination {
    /// The one that runs the controller.
    #[default]
    Home,
    Other(String),
}

impl Destination {
    pub fn named(name: &str) -> Self {
        match name.trim_end_matches('/').trim_end_matches(":443") {
            "in-cluster" | "https://kubernetes.default.svc" => Self::Home,
            other => Self::Other(other.into()),
        }
    }
}

/// What makes two resources the same app.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AppKey {
    pub identity: Identity,
    /// The cluster that holds the resource itself.
    pub cluster: Destination,
}

#[derive(Clone, PartialEq)]
pub struct Resource {
    pub key: AppKey,
    pub kind: AppKind,
    pub value: Value,
    /// The app that renders it. `None` if only a file has it.
    pub parent: Option<AppKey>,
    /// What is wrong with the way in which it is defined.
    pub flaw: Option<Failure>,
}

impl Resource {
    pub fn of(object: &Object, cluster: &Destination) -> Option<Self> {
        Self::new(object.identity.clone(), object.value().clone(), cluster)
    }

    /// As a cluster has it.
    pub fn live(value: Value, cluster: &Destination) -> Option<Self> {
        Self::new(Identity::of(&value).ok()?, value, cluster)
    }

    fn new(identity: Identity, value: Value, cluster: &Destination) -> Option<Self> {
        let kind = AppKind::of(identity.kind())?;
        Some(Self {
            key: AppKey { identity, cluster: cluster.clone() },
            kind,
            value,
            parent: None,
            flaw: None,
        })
    }

    pub fn identity(&self) -> &Identity {
        &self.key.identity
    }

    pub fn root(&self) -> Field<'_> {
        Field::root(&self.value)
    }

    /// How to read its live version.
    pub fn query(&self) -> Query {
        let version =
            Kind::group_and_version(self.value["apiVersion"].as_str().unwrap_or_default()).1;
        Query::Objects { identity: self.identity().clone(), version: version.into() }
    }

    /// The cluster that it deploys to.
    pub fn destination(&self) -> Destination {
        let spec = self.root().get("spec");
        let names = [
            "destination.server",
            "destination.name",
            "kubeConfig.secretRef.name",
            "kubeConfig.configMapRef.name",
        ];
        let name =
            names.iter().filter_map(|path| spec.at(path).str()).find(|name| !name.is_empty());
        match name.map(Destination::named) {
            Some(other @ Destination::Other(_)) => other,
            _ if spec.get("kubeConfig").is_set() => Destination::Other("of its kubeConfig".into()),
            _ => self.key.cluster.clone(),
        }
    }

    /// The namespace of the objects that name none.
    pub fn target_namespace(&self) -> Option<&str> {
        let spec = self.root().get("spec");
        let named = spec.at("destination.namespace").str().or(spec.get("targetNamespace").str());
        let named = named.filter(|name| !name.is_empty());
        match self.kind {
            AppKind::Application | AppKind::Kustomization => named,
            _ => named.or(self.identity().namespace.as_deref()),
        }
    }
}
