//! The change set: one transition for each object that the apply touches. It is built once, and is
//! all that guards know of the cluster and the applier.

mod applier;
pub mod live;
#[cfg(test)]
mod tests;
mod transitions;
mod update;
mod views;

pub use applier::deletion_cause::DeletionCause;
pub use applier::pruning::{AppliedRecord, InventoryMode, LabelSelector, Owner, Pruning};
pub use applier::schedule::{Role, Turn};
pub use applier::{Applier, HelmSettings, HelmVerb, HelmVersion, Method, Tool};
pub use live::neighbours::Neighbours;
pub use live::object::{INCOMPLETE, Live, LiveField};
pub use live::query::Query;
pub use live::state::{LiveState, StoredRelease};
pub use live::unknown::{Cause, DoWithout, Known, Unknown, any_is_true};
pub use transitions::change_set::ChangeSet;
pub use transitions::deletions::Deletion;
pub use transitions::dry_run::{DryRun, Write};
pub use transitions::ignoring::{IgnoreRule, IgnoredPath};
pub use transitions::live_view::LiveView;
pub use transitions::reply::{Rejection, Reply};
pub use transitions::transition::{Action, Transition};
pub use update::Update;
pub use update::comparison::FieldChange;
pub use update::live_claim::LiveClaim;
pub use views::diff::{Diff, Loss, ObjectDiff};
pub use views::field_diff::FieldDiff;
pub use views::redactor::{ALWAYS_RECORDED, Wanted};
