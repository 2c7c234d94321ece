//! What can be asked about the cluster.

use std::fmt;

use crate::catalog::is_cluster_scoped;
use crate::manifest::{Identity, Kind, Object};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Query {
    /// A name of `*` is every object of that kind in the namespace, which may be `*` too.
    Objects { identity: Identity, version: String },
    /// The CRD of a custom kind.
    Definition { group: String, kind: String, version: String },
    /// Without a namespace it is looked for in all, and must be in at most one.
    Release {
        name: String,
        namespace: Option<String>,
        /// The last revision, whether or not it was deployed.
        is_latest: bool,
    },
}

impl Query {
    /// The live version of `object`.
    pub fn of(object: &Object) -> Self {
        Self::Objects { identity: object.identity.clone(), version: object.version().into() }
    }

    pub fn definition_of(resource: &Object) -> Self {
        let Identity { group, kind, .. } = resource.identity.clone();
        Self::Definition { group, kind, version: resource.version().into() }
    }

    /// In the namespace of `neighbour`, if `kind` has one.
    pub fn beside(neighbour: &Identity, kind: Kind, name: &str) -> Self {
        let namespace = if is_cluster_scoped(kind) { None } else { neighbour.namespace.as_deref() };
        Self::Objects { identity: Identity::new(kind, namespace, name), version: "v1".into() }
    }

    pub fn under(mut self, other: &str) -> Self {
        if let Self::Objects { version, .. } = &mut self {
            *version = other.into();
        }
        self
    }

    pub fn identity(&self) -> Option<&Identity> {
        if let Self::Objects { identity, .. } = self { Some(identity) } else { None }
    }

    /// Whether an object of this identity would be in the answer.
    pub fn asks_for(&self, object: &Identity) -> bool {
        self.identity().is_some_and(|asked| {
            asked.kind() == object.kind()
                && (asked.name == "*" || asked.name == object.name)
                && (asked.namespace.as_deref() == Some("*") || asked.namespace == object.namespace)
        })
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::Objects { identity, .. } if identity.name == "*")
    }
}

/// Snapshots store this text, so it never changes.
impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (kind, namespace, name) = match self {
            Self::Objects { identity, .. } => {
                (identity.kind().to_string(), &identity.namespace, &identity.name)
            }
            Self::Definition { group, kind, .. } => {
                return write!(formatter, "the CRD of {kind}.{group}");
            }
            Self::Release { name, namespace, .. } => ("release".into(), namespace, name),
        };
        match namespace {
            Some(namespace) => write!(formatter, "{kind} {namespace}/{name}"),
            None => write!(formatter, "{kind} {name}"),
        }
    }
}
