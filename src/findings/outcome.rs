//! What rules and guards return: changes and findings, as plain values.

use json_patch::PatchOperation;
use serde_json::Value;

use super::origin::Origin;
use super::{Finding, Id};
use crate::manifest::{Object, ObjectId};

#[derive(Debug)]
pub struct Change {
    pub id: Id,
    pub origin: Origin,
    /// Never holds Secret data or an env value.
    pub reason: String,
    pub edit: Edit,
}

#[derive(Debug)]
pub enum Edit {
    Patch(ObjectId, Vec<PatchOperation>),
    /// Adds an object ahead of `before`, or of everything.
    Insert {
        value: Value,
        before: Option<ObjectId>,
    },
    Drop(ObjectId),
}

impl Edit {
    pub fn patch(object: &Object, operations: impl IntoIterator<Item = PatchOperation>) -> Self {
        Self::Patch(object.id, operations.into_iter().collect())
    }

    pub fn because(self, id: Id, origin: Origin, reason: impl Into<String>) -> Outcome {
        let change = Change { id, origin, reason: reason.into(), edit: self };
        Outcome { changes: vec![change], findings: Vec::new() }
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
    /// Such as "storage[0]: sets the class of claim data to fast (base.yaml, line 3)".
    pub fn explanation(&self) -> String {
        match self.origin {
            Origin::BuiltIn | Origin::Guard => format!("{}: {}", self.id, self.reason),
            Origin::Flag(flag) => format!("{flag}: {}", self.reason),
            Origin::Config(place) => format!("{}: {} ({place})", self.origin, self.reason),
        }
    }
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
}

impl Outcome {
    pub fn add(&mut self, id: Id, origin: Origin, reason: impl Into<String>, edit: Edit) {
        self.changes.push(Change { id, origin, reason: reason.into(), edit });
    }
}

impl FromIterator<Finding> for Outcome {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self { changes: Vec::new(), findings: findings.into_iter().collect() }
    }
}
