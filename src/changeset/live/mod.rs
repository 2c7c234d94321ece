//! What the cluster holds, and what of that is unknown.

mod index;
pub mod neighbours;
pub mod object;
#[expect(clippy::disallowed_methods, reason = "it has no `Known`")]
pub mod ownership;
pub mod query;
pub mod stand_in;
pub mod state;
#[expect(clippy::disallowed_methods, reason = "it has no `Known`")]
pub mod tracking;
pub mod unknown;
