//! Objects, their identity, the ways to name a place in them, and what is said about them.

mod advice;
pub mod digest;
mod field;
mod finding;
mod glob;
mod id;
mod identity;
pub mod keys;
mod kind;
pub mod mask;
mod masker;
pub mod names;
mod objects;
mod origin;
mod outcome;
pub mod pairing;
pub mod patch;
mod path;
mod quantity;
mod secret_shapes;
mod secret_values;
mod trace;

pub use json_patch::jsonptr::{Pointer, PointerBuf};

pub use advice::{Advice, ClusterFlags, Command, Cure, Phase};
pub use field::Field;
pub use finding::{Finding, Position, Severity};
pub use glob::{Glob, Globs};
pub use id::{About, Id};
pub use identity::Identity;
pub use kind::Kind;
pub use masker::{Masker, Secrecy};
pub use objects::{Object, ObjectId, Objects};
pub use origin::{Origin, RulePlace};
pub use outcome::{Change, Edit, Effect, Outcome, Record};
pub use pairing::{ItemKey, USUAL_KEYS};
pub use path::{FieldPath, Found, Step};
pub use quantity::Quantity;
pub use secret_shapes::{could_be_secret, is_secret};
pub use secret_values::SecretValues;
pub use trace::{Trace, Tracer};

/// The `apiVersion` of a config or a snapshot.
pub const API_VERSION: &str = "unclobber/v1";
/// The config's name where none is given.
pub const CONFIG_FILE: &str = "unclobber.yaml";
