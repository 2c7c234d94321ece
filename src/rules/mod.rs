//! One file a rule. A rule looks at all objects and returns changes and findings; it does no I/O.

pub mod env;
mod fold;
pub mod helm_filename;
pub mod interest;
pub mod namespaces;
pub mod patches;
pub mod services;
pub mod storage;
mod tally;

use crate::manifest::Objects;
use crate::operators::Operators;
pub use tally::{Tally, covering};

/// What a rule may look at.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub objects: &'a Objects,
    pub operators: &'a Operators,
}
