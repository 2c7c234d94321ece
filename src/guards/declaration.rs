//! What a guard says of itself. Fetching, snapshots, the role and `explain` follow from this, so
//! the engine names no guard.

use anyhow::Result;

use super::Judgement;
use crate::catalog::Catalog;
use crate::changeset::{ChangeSet, Known, Loss, Query};
use crate::config::Config;
use crate::findings::{Finding, Id};
use crate::manifest::{Field, FieldPath, Kind, Object, ObjectId, Objects};

pub struct Guard {
    pub id: Id,
    pub stage: Stage,

    pub(super) reads: &'static [Read],
    pub judge: Judge,
    /// Its errors are faults that the API server would find too, so they are reported only once.
    pub foretells_rejections: bool,
    /// Helm or the API server stops at its errors, so `--allow` is no way out.
    pub foretells_a_failure: bool,
    /// An uninstall deletes on purpose, so other guards only warn there.
    pub refuses_an_uninstall: bool,
    /// It can judge an object of which only an earlier render is known.
    pub judges_stand_ins: bool,
    /// Judges what it can when there is no live state.
    pub without_live_state: Option<OfflineJudge>,
    /// Warns when a snapshot is taken that will not serve it.
    pub when_taking_a_snapshot: Option<OfflineJudge>,
    /// Lists the data that the apply destroys, for `diff`. This ignores `--allow`.
    pub losses: Option<Losses>,
}

type OfflineJudge = fn(&Offline) -> Result<Vec<Finding>>;
type Losses = fn(&GuardContext) -> Known<Vec<Loss>>;

/// What a guard sees without live state.
pub struct Offline<'a> {
    pub config: &'a Config,
    pub catalog: &'a Catalog,
    pub objects: &'a Objects,
    pub second_render: Option<&'a Objects>,
    pub output: Output,
}

/// What becomes of a run's manifests.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Applied,
    Previewed,
    /// The run only judges its input.
    None,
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
    /// Fields of each object that the apply touches.
    Touched(&'static [Fields]),
    /// Fields of other objects of a kind, by name.
    Get(Kind<'static>, &'static [Fields]),
    /// Fields of all objects of a kind in a namespace. A snapshot stores the list for the namespace
    /// of each object that the function picks, so that it still serves after values have changed.
    List(Kind<'static>, &'static [Fields], fn(&GuardContext, &Object) -> bool),
    /// The list of the resources of a CRD that is deleted. No role can name those kinds in advance.
    Resources,
    /// The reads of a module that several guards use.
    All(&'static [Read]),
    /// The API server's reply to each change.
    DryRun,
    /// Another render of the chart. The function lists the objects that make it worth the time.
    SecondRender(fn(&GuardContext) -> Known<Vec<ObjectId>>),
}

type Finder = for<'a> fn(&GuardContext<'a>, &'a Object) -> Vec<Field<'a>>;

pub enum Fields {
    At(&'static str),
    Found(Finder),
    /// The guard copies these into the output, so a snapshot cannot store a digest in their place.
    Copied(Finder),
    /// The values of variables that name a folder. A snapshot withholds all other env values.
    Folders(Finder),
}

impl Guard {
    pub const fn new(id: Id, stage: Stage, judge: Judge, reads: &'static [Read]) -> Self {
        Self {
            id,
            stage,

            reads,
            judge,
            foretells_rejections: false,
            foretells_a_failure: false,
            refuses_an_uninstall: false,
            judges_stand_ins: false,
            without_live_state: None,
            when_taking_a_snapshot: None,
            losses: None,
        }
    }

    pub const fn judging_stand_ins(self) -> Self {
        Self { judges_stand_ins: true, ..self }
    }

    pub const fn foretelling_rejections(self) -> Self {
        Self { foretells_rejections: true, ..self }
    }

    pub const fn foretelling_a_failure(self) -> Self {
        Self { foretells_a_failure: true, ..self }
    }

    pub const fn refusing_an_uninstall(self) -> Self {
        Self { refuses_an_uninstall: true, ..self }
    }

    /// With each `Read::All` spelt out.
    pub fn reads(&self) -> Vec<&'static Read> {
        let spelt_out = |read: &'static Read| {
            if let Read::All(reads) = read { reads } else { std::slice::from_ref(read) }
        };
        self.reads.iter().flat_map(spelt_out).collect()
    }

    pub fn reads_dry_runs(&self) -> bool {
        self.reads.iter().any(|read| matches!(read, Read::DryRun))
    }
}

impl Read {
    /// The fields that it reads in an answer to `query`. `None` if it never sends that query.
    pub fn fields_of(&self, query: &Query) -> Option<&'static [Fields]> {
        let Query::Objects { identity, .. } = query else { return None };
        match *self {
            Self::Touched(fields) => (!query.is_list()).then_some(fields),
            Self::Get(kind, fields) => (!query.is_list() && identity.is(kind)).then_some(fields),
            Self::List(kind, fields, _) => (query.is_list() && identity.is(kind)).then_some(fields),
            Self::Resources => (query.is_list() && identity.kind().is_custom()).then_some(&[]),
            Self::All(_) | Self::DryRun | Self::SecondRender(_) => None,
        }
    }
}

impl Fields {
    pub fn find<'a>(&self, context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
        match self {
            Self::At(path) => {
                path.parse::<FieldPath>().expect("a test reads it").fields(&object.root())
            }
            Self::Found(find) | Self::Copied(find) | Self::Folders(find) => find(context, object),
        }
    }
}

pub trait GivenValues {
    /// Whether the user has given this text to the chart as a value. `None` if that is not known.
    fn has(&self, _text: &str) -> Option<bool> {
        None
    }

    /// Each password that the user has given, after its name.
    fn passwords(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

#[derive(Clone, Copy)]
pub struct GuardContext<'a> {
    pub guard: &'a Guard,
    /// For the guard that must know which faults the others report.
    pub all_guards: &'a [Guard],
    /// With the fixes of earlier guards.
    pub objects: &'a Objects,
    pub changes: &'a ChangeSet,
    pub catalog: &'a Catalog,
    pub config: &'a Config,

    /// The hooks that Helm 3 keeps from the filter. They come from the second render.
    pub hidden_hooks: &'a [ObjectId],
    /// The same chart again, after the same rules.
    pub second_render: Option<&'a Objects>,
    /// The hidden hooks, rendered once more. `None` if they cannot hold a generated value.
    pub third_render: Option<&'a Objects>,
    /// The chart may generate values, and there is no way to render it again and find out.
    pub is_rendered_once: bool,
    /// What the input came from.
    pub chart: Option<&'a dyn GivenValues>,
}
