//! What is said about objects: findings, their advice, and the changes of rules.

mod advice;
mod finding;
mod id;
mod origin;
mod outcome;

pub use advice::{Advice, ClusterFlags, Command, Cure, Phase};
pub use finding::{Finding, Position, Severity};
pub use id::{About, Id};
pub use origin::{Origin, RulePlace};
pub use outcome::{Change, Edit, Effect, Outcome, Record};
