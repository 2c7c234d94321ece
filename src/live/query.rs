//! What a guard can ask about the cluster.

use std::fmt;

use anyhow::anyhow;

use crate::manifest::{Identity, Kind, Object};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Query {
    Get {
        identity: Identity,
        version: String,
    },
    /// All objects like `pattern`, whose name is `*`.
    List {
        pattern: Identity,
        version: &'static str,
    },
    /// Without a namespace it is looked for in all, and must be in at most one.
    Release {
        name: String,
        namespace: Option<String>,
    },
}

impl Query {
    /// The live version of `object`.
    pub fn of(object: &Object) -> Self {
        let (_, version) =
            Kind::group_and_version(object.value()["apiVersion"].as_str().unwrap_or_default());
        Self::Get { identity: object.identity.clone(), version: version.into() }
    }

    /// An object of the core group.
    pub fn core(identity: Identity) -> Self {
        Self::Get { identity, version: "v1".into() }
    }

    pub fn claims_beside(object: &Object) -> Self {
        Self::List { pattern: object.identity.neighbour(Kind::PVC, "*"), version: "v1" }
    }

    pub fn autoscalers_beside(object: &Object) -> Self {
        Self::List { pattern: object.identity.neighbour(Kind::AUTOSCALER, "*"), version: "v2" }
    }

    pub fn storage_classes() -> Self {
        Self::List { pattern: Identity::new(Kind::STORAGE_CLASS, None, "*"), version: "v1" }
    }
}

/// Snapshots store this text, so it never changes.
impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (kind, namespace, name) = match self {
            Self::Get { identity, .. } | Self::List { pattern: identity, .. } => {
                (identity.kind().to_string(), &identity.namespace, &identity.name)
            }
            Self::Release { name, namespace } => ("release".into(), namespace, name),
        };
        match namespace {
            Some(namespace) => write!(formatter, "{kind} {namespace}/{name}"),
            None => write!(formatter, "{kind} {name}"),
        }
    }
}

pub fn unknown_namespace(identity: &Identity) -> anyhow::Error {
    anyhow!(
        "{identity} names no namespace, and live state is never read from a guessed one; pass -n NAMESPACE"
    )
}
