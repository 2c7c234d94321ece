//! One file a rule. A rule looks at objects and returns changes and findings; it does no I/O.

pub mod env;
mod fold;
pub mod helm_filename;
pub mod interest;
pub mod namespaces;
pub mod patches;
pub mod services;
pub mod storage;
mod tally;

use anyhow::Result;

use crate::manifest::{Object, Objects};
use crate::operators::Operators;
use crate::outcome::Outcome;
pub use tally::{Tally, covering};

/// What a rule may look at.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub objects: &'a Objects,
    pub operators: &'a Operators,
}

/// A rule that takes the objects in turn. Its changes are made as it goes, so that neither they
/// nor the objects that it has opened pile up.
pub trait Sweep: Sized {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome>;

    /// What can only be said after the last object.
    fn finish(self) -> Outcome {
        Outcome::default()
    }
}
