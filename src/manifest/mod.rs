//! Objects, their identity, and the ways to name a place in them.

mod field;
mod glob;
mod identity;
pub mod keys;
mod kind;
pub mod names;
mod objects;
pub mod pairing;
pub mod patch;
mod path;
mod quantity;
mod trace;

pub use json_patch::jsonptr::{Pointer, PointerBuf};

pub use field::Field;
pub use glob::{Glob, Globs};
pub use identity::Identity;
pub use kind::Kind;
pub use objects::{Object, ObjectId, Objects};
pub use pairing::{ItemKey, USUAL_KEYS};
pub use path::{FieldPath, Found, Step};
pub use quantity::Quantity;
pub use trace::{Trace, Tracer};

/// The `apiVersion` of a config or a snapshot.
pub const API_VERSION: &str = "unclobber/v1";
/// The config's name where none is given.
pub const CONFIG_FILE: &str = "unclobber.yaml";
