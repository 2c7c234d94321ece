//! The change set: one transition for each object that the apply touches. It is built once, and is
//! all that guards know of the cluster and the applier.

mod applier;
mod comparison;
mod deletion_cause;
mod deletions;
mod diff;
mod dry_run;
mod field_diff;
mod ignoring;
mod index;
mod live;
mod live_claim;
mod live_view;
#[expect(clippy::disallowed_methods, reason = "it has no `Known`")]
mod neighbours;
#[expect(clippy::disallowed_methods, reason = "it has no `Known`")]
mod ownership;
mod patch_request;
mod place;
#[expect(clippy::disallowed_methods, reason = "it writes `UNKNOWN` where it cannot tell")]
mod prediction;
mod pruning;
mod query;
mod redactor;
mod reply;
#[expect(clippy::disallowed_methods, reason = "it has no `Known`")]
mod schedule;
pub mod stand_in;
mod state;
#[cfg(test)]
mod tests;
#[expect(clippy::disallowed_methods, reason = "it has no `Known`")]
pub mod tracking;
mod transition;
mod transitions;
mod unknown;
mod update;

pub use applier::{Applier, Helm, HelmVerb, HelmVersion, Method, Tool};
pub use comparison::FieldChange;
pub use deletion_cause::DeletionCause;
pub use deletions::Deletion;
pub use diff::{Diff, Loss, ObjectDiff};
pub use dry_run::{DryRun, Write};
pub use field_diff::FieldDiff;
pub use ignoring::{IgnoreRule, IgnoredPath};
pub use live::{INCOMPLETE, Live, LiveField};
pub use live_claim::LiveClaim;
pub use live_view::LiveView;
pub use neighbours::Neighbours;
pub use pruning::{Inventory, InventoryMode, LabelSelector, Owner, Pruning};
pub use query::Query;
pub use redactor::{ALWAYS_RECORDED, Wanted};
pub use reply::{Rejection, Reply};
pub use schedule::{Role, Turn};
pub use state::{LiveState, StoredRelease};
pub use transition::{Action, Transition};
pub use transitions::ChangeSet;
pub use unknown::{Cause, DoWithout, Known, Unknown, any_is_true};
pub use update::Update;
