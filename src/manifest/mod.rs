//! Objects, their identity, and the ways to name an object or a place in it.

mod body;
mod field;
mod glob;
mod identity;
pub mod keys;
mod keys_as_typed;
mod kinds;
pub mod mask;
pub mod names;
mod objects;
pub mod patch;
mod pattern;
mod quantity;
mod selector;
mod trace;

pub use field::Field;
pub use glob::Glob;
pub use identity::Identity;
pub use json_patch::jsonptr::{Pointer, PointerBuf};
pub use keys_as_typed::KeysAsTyped;
pub use kinds::Kind;
pub use objects::{Holding, Object, ObjectId, Objects};
pub use pattern::PointerPattern;
pub use quantity::Quantity;
pub use selector::{Scope, Selector};
pub use trace::{ITEM_KEYS, Trace, WITHHELD, is_withheld};
