//! What rules and guards return: changes and findings, as plain values.

use std::fmt;

use json_patch::PatchOperation;
use serde_json::Value;
use strum::{Display, IntoStaticStr};

use crate::manifest::{Field, Identity, Object, ObjectId, PointerBuf};

/// The stable name of a kind of change or finding. Scripts depend on these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Id {
    // Reading and writing
    DuplicateKey,
    DroppedText,
    HelmPreamble,
    ExpandedAlias,
    MixedJson,
    RewrittenDocument,
    HelmFilename,
    RespeltValue,
    // Changes by rules
    Patch,
    NamespaceKeys,
    MergedNamespace,
    CreatedNamespace,
    ServiceKeys,
    StorageClass,
    LiftedEnv,
    EnvChecksum,
    // What rules leave or refuse
    UnmatchedRule,
    PatchFailed,
    NoSuchField,
    SharedField,
    StaticClaim,
    NoClassToInherit,
    AmbiguousClass,
    EnvReference,
    EnvDuplicate,
    EnvNotText,
    EnvInJob,
    EnvFile,
    SecretNameTaken,
    SecretTooLarge,
    // Guards
    KeptValue,
    LostMetadata,
    ClaimTemplate,
    BoundClaim,
    LeftoverClaim,
    UnknownClass,
    AutoscaledReplicas,
    InjectedCa,
    EnvSource,
    ImmutableField,
    ForeignSecret,
    ForeignNamespace,
    PrunedState,
    FieldConflict,
    DuplicateObject,
    InvalidObject,
    EmptyLiveFile,
}

/// A rule, as its author would look for it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Origin {
    /// Something that is done with or without a rule.
    #[default]
    BuiltIn,
    Config {
        section: &'static str,
        index: usize,
    },
    Flag(&'static str),
    Guard,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BuiltIn => formatter.write_str("built-in"),
            Self::Config { section, index } => write!(formatter, "{section}[{index}]"),
            Self::Flag(flag) => formatter.write_str(flag),
            Self::Guard => formatter.write_str("guard"),
        }
    }
}

#[derive(Debug)]
pub struct Change {
    pub id: Id,
    pub origin: Origin,
    /// Never holds Secret data or an env value.
    pub reason: String,
    pub action: Action,
}

#[derive(Debug)]
pub enum Action {
    Patch(ObjectId, Vec<PatchOperation>),
    /// Adds an object ahead of `before`, or of everything.
    Insert {
        value: Value,
        before: Option<ObjectId>,
    },
    Drop(ObjectId),
}

impl Action {
    pub fn patch(object: &Object, operations: impl IntoIterator<Item = PatchOperation>) -> Self {
        Self::Patch(object.id, operations.into_iter().collect())
    }

    pub fn because(self, id: Id, origin: Origin, reason: impl Into<String>) -> Change {
        Change { id, origin, reason: reason.into(), action: self }
    }
}

/// A change that was made.
#[derive(Debug)]
pub struct Record {
    pub id: Id,
    pub origin: Origin,
    pub reason: String,
    pub object: ObjectId,
    pub effect: Effect,
}

#[derive(Debug)]
pub enum Effect {
    Patched(Vec<PatchOperation>),
    Added(Value),
    Dropped,
}

impl Record {
    /// Such as "storage[0]: sets the class of claim data to fast".
    pub fn explanation(&self) -> String {
        match self.origin {
            Origin::BuiltIn | Origin::Guard => format!("{}: {}", self.id, self.reason),
            rule => format!("{rule}: {}", self.reason),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// No part of a finding ever holds Secret data, an env value or a checksum.
#[derive(Debug, Clone)]
pub struct Finding {
    pub id: Id,
    pub severity: Severity,
    pub object: Option<Identity>,
    pub path: PointerBuf,
    pub message: String,
    /// The ways out.
    pub advice: Vec<String>,
}

impl Finding {
    pub fn note(id: Id, message: impl Into<String>) -> Self {
        Self::new(id, Severity::Note, message)
    }

    pub fn warning(id: Id, message: impl Into<String>) -> Self {
        Self::new(id, Severity::Warning, message)
    }

    pub fn error(id: Id, message: impl Into<String>) -> Self {
        Self::new(id, Severity::Error, message)
    }

    pub fn new(id: Id, severity: Severity, message: impl Into<String>) -> Self {
        let (object, path, advice) = Default::default();
        Self { id, severity, object, path, message: message.into(), advice }
    }

    pub fn on(self, object: &Object) -> Self {
        Self { object: Some(object.identity.clone()), ..self }
    }

    pub fn at(self, object: &Object, field: &Field) -> Self {
        Self { path: field.pointer.clone(), ..self.on(object) }
    }

    pub fn advise(mut self, advice: impl Into<String>) -> Self {
        self.advice.push(advice.into());
        self
    }
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
}

impl FromIterator<Finding> for Outcome {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self { changes: Vec::new(), findings: findings.into_iter().collect() }
    }
}

impl From<Change> for Outcome {
    fn from(change: Change) -> Self {
        Self { changes: vec![change], findings: Vec::new() }
    }
}
