//! Keeps secrets out of all that unclobber writes.

pub mod digest;
mod finder;
pub mod mask;
pub mod masker;
mod secret_shapes;
mod secret_values;

pub use masker::{Masker, Secrecy};
pub use secret_shapes::{could_be_secret, is_secret};
pub use secret_values::SecretValues;
