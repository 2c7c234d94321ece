//! What is said about an input: errors, warnings and notes.

use strum::Display;

use super::{Advice, ClusterFlags, Id, Origin};
use crate::manifest::{Field, Identity, Object, ObjectId, PointerBuf};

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
    /// The same object in the input, if it is there.
    pub object_id: Option<ObjectId>,
    pub path: PointerBuf,
    pub position: Box<Position>,
    /// The rule that it is about.
    pub rule: Origin,
    pub message: String,
    /// The ways out.
    pub advice: Vec<Advice>,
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
        Self {
            id,
            severity,
            object: None,
            object_id: None,
            path: PointerBuf::root(),
            position: Box::default(),
            rule: Origin::BuiltIn,
            message: message.into(),
            advice: Vec::new(),
        }
    }

    pub fn on(self, object: &Object) -> Self {
        Self { object_id: Some(object.id), ..self.about(&object.identity) }
    }

    pub fn about(self, identity: &Identity) -> Self {
        Self { object: Some(identity.clone()), ..self }
    }

    pub fn at(self, object: &Object, field: &Field) -> Self {
        Self { path: field.pointer.clone(), ..self.on(object) }
    }

    pub fn by(self, rule: Origin) -> Self {
        Self { rule, ..self }
    }

    pub fn advise(mut self, advice: impl Into<Advice>) -> Self {
        self.advice.push(advice.into());
        self
    }

    pub fn advise_all(self, advice: impl IntoIterator<Item = Advice>) -> Self {
        advice.into_iter().fold(self, Self::advise)
    }

    pub fn send_commands_to(&mut self, cluster: &ClusterFlags) {
        self.advice.iter_mut().for_each(|advice| advice.send_to(cluster));
    }
}

/// Where in the input a finding is.
#[derive(Debug, Clone, Default)]
pub struct Position {
    /// `None` for stdin, and for what a host rendered.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// The Helm template that made the document.
    pub template: Option<String>,
}
