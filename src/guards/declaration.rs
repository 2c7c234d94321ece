//! What a guard says of itself. Fetching, snapshots, the role and `explain` follow from it.

use super::{GuardContext, Judgement};
use crate::changeset::{Query, Revision};
use crate::manifest::{Field, FieldPath, Id, Kind, Object};

pub struct Guard {
    pub id: Id,
    pub stage: Stage,
    /// What an older snapshot or role cannot show it is a note, and no failure.
    pub since: Revision,
    pub reads: &'static [Read],
    pub judge: Judge,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// It may fix objects, and so runs before checksums are made.
    Fix,
    /// It needs no live state.
    Input,
    /// It judges the objects as they will go out.
    Output,
}

pub enum Judge {
    EachObject(fn(&GuardContext, &Object) -> Judgement),
    Whole(fn(&GuardContext) -> Judgement),
}

pub enum Read {
    /// Of each object that the apply touches.
    Touched(&'static [Fields]),
    /// Of other objects of a kind, by name.
    Get(Kind<'static>, &'static [Fields]),
    /// Of all objects of a kind, in one object's namespace. A snapshot lists them beside each
    /// object that the function picks, so that it still serves once values have changed.
    List(Kind<'static>, &'static [Fields], fn(&GuardContext, &Object) -> bool),
    /// The API server's reply to each object that changes.
    DryRun,
}

pub enum Fields {
    At(&'static str),
    /// What they are, in words, and how to find them.
    Found(&'static str, for<'a> fn(&GuardContext<'a>, &'a Object) -> Vec<Field<'a>>),
}

impl Guard {
    pub const fn new(id: Id, stage: Stage, judge: Judge, reads: &'static [Read]) -> Self {
        Self { id, stage, since: 1, reads, judge }
    }
}

impl Read {
    /// The fields that it reads in an answer to `query`; `None` if it never asks that.
    pub fn fields_of(&self, query: &Query) -> Option<&'static [Fields]> {
        let Query::Objects { identity, .. } = query else { return None };
        match *self {
            Self::Touched(fields) => (!query.is_list()).then_some(fields),
            Self::Get(kind, fields) => (!query.is_list() && identity.is(kind)).then_some(fields),
            Self::List(kind, fields, _) => (query.is_list() && identity.is(kind)).then_some(fields),
            Self::DryRun => None,
        }
    }
}

impl Fields {
    pub fn find<'a>(&self, context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
        match self {
            Self::At(path) => {
                path.parse::<FieldPath>().expect("a test reads it").fields(&object.root())
            }
            Self::Found(_, find) => find(context, object),
        }
    }
}
