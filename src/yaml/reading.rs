//! What reading a document gives, and the state that it needs.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use super::Problem;
use super::scalar::Scalar;

#[derive(Debug, Default)]
pub struct Reading {
    pub value: Value,
    pub dropped: Vec<Dropped>,
    pub anchors: Anchors,
    /// Where each item of a top-level block list `items` starts, and where the list ends.
    pub item_offsets: Vec<usize>,
}

/// Text that kubectl ignores without a word.
#[derive(Debug, PartialEq)]
pub enum Dropped {
    DuplicateKey {
        key: String,
        offset: usize,
    },
    /// Lines indented less than the document's first.
    Tail {
        offset: usize,
    },
}

#[derive(Debug, Default)]
pub struct Anchors(pub(super) HashMap<String, Node>);

impl Anchors {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, later: Self) {
        self.0.extend(later.0);
    }
}

/// How much memory anchors and aliases have taken, over all documents of a run.
#[derive(Default)]
pub struct AliasBudget(AtomicUsize);

impl AliasBudget {
    const MIB: usize = 128;

    pub(super) fn spend(&self, bytes: usize) -> Result<(), Problem> {
        let spent = self.0.fetch_add(bytes, Ordering::Relaxed) + bytes;
        if spent > Self::MIB << 20 { Err(Problem::AliasBudget(Self::MIB)) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub budget: &'a AliasBudget,
    /// Anchors of earlier documents, which Helm 4 leaves aliases to when it unwraps a List.
    pub earlier: &'a Anchors,
}

#[derive(Debug, Clone)]
pub struct Node {
    pub(super) content: NodeContent,
    pub(super) bytes: usize,
    pub(super) depth: usize,
}

#[derive(Debug, Clone)]
pub(super) enum NodeContent {
    Scalar(Scalar),
    /// An unquoted `<<`.
    Merge,
    Collection(Value),
}

impl NodeContent {
    pub(super) fn into_value(self) -> Result<Value, Problem> {
        match self {
            Self::Scalar(scalar) => scalar.into_value(),
            Self::Merge => Ok("<<".into()),
            Self::Collection(value) => Ok(value),
        }
    }
}
