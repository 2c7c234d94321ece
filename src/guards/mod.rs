//! One file a hazard. A guard looks at the change set, and returns the harm that applying it would
//! do, with the fix if there is one. It does no I/O.

mod context;
mod data;
mod declaration;
mod fields;
mod hazard;
mod rejections;
mod secrets;
mod shared;
#[cfg(test)]
mod tests;

use include_dir::{Dir, File, include_dir};
use itertools::Itertools;

use crate::findings::Id;
pub use data::pruned_state::ID as PRUNED_STATE;
pub use data::still_in_use::ID as STILL_IN_USE;
pub use data::unknown_class::ID as UNKNOWN_CLASS;
use data::{
    bound_claim, claim_template, data_version, foreign_deletion, leftover_claim, lost_protection,
    moved_mount, orphaned_claim, pruned_state, still_in_use, unknown_class,
};
pub use declaration::{
    Fields, GivenValues, Guard, GuardContext, Judge, Offline, Output, Read, Stage,
};
use fields::{autoscaled_replicas, injected_ca, lost_address, lost_metadata, overwritten_field};
pub use hazard::{Blocked, Hazard, Judgement};
pub use rejections::immutable_field::ID as IMMUTABLE_FIELD;
use rejections::{
    duplicate_object, field_conflict, foreign_namespace, foreign_object, helm_limit,
    immutable_field, invalid_object, not_as_rendered, server_rejects,
};
pub use secrets::kept_value::spellings;
pub use secrets::regenerated_value::ID as REGENERATED_VALUE;
pub use secrets::regenerated_value::blind::replaced_at_each_sync;
use secrets::{env_source, foreign_secret, kept_value, lost_key, regenerated_value, stale_pods};
use shared::claim_ids::{CLAIM_TEMPLATE, LEFTOVER_CLAIM};
pub use shared::data_map::USER_KINDS;
pub use shared::migration::retain_volumes;
pub use shared::passwords::{passwords_read, save_command};

/// To allow one of these for an object says that its claims are to get another class.
pub const OF_CLASSES: [Id; 3] = [bound_claim::ID, CLAIM_TEMPLATE, LEFTOVER_CLAIM];

/// In order: each sees the fixes of those before it.
pub const GUARDS: &[Guard] = &[
    regenerated_value::GUARD,
    regenerated_value::old_data::GUARD,
    kept_value::GUARD,
    lost_protection::GUARD,
    lost_metadata::OF_NAMESPACES,
    lost_metadata::OF_OTHERS,
    // It must see the class that was asked for, before the live one is put back.
    leftover_claim::GUARD,
    claim_template::GUARD,
    bound_claim::GUARD,
    autoscaled_replicas::GUARD,
    injected_ca::GUARD,
    env_source::GUARD,
    overwritten_field::GUARD,
    duplicate_object::GUARD,
    invalid_object::GUARD,
    unknown_class::GUARD,
    immutable_field::GUARD,
    foreign_secret::GUARD,
    foreign_namespace::GUARD,
    foreign_object::GUARD,
    helm_limit::OF_THE_RELEASE,
    helm_limit::OF_OBJECTS,
    not_as_rendered::GUARD,
    pruned_state::OF_DELETIONS,
    pruned_state::OF_SCALING,
    pruned_state::by_operators::GUARD,
    pruned_state::released_volume::GUARD,
    pruned_state::ON_FAILURE,
    foreign_deletion::GUARD,
    orphaned_claim::GUARD,
    orphaned_claim::leftovers::GUARD,
    moved_mount::GUARD,
    data_version::GUARD,
    lost_key::GUARD,
    regenerated_value::unused_setting::GUARD,
    regenerated_value::blind::GUARD,
    lost_address::GUARD,
    still_in_use::GUARD,
    still_in_use::repointed::GUARD,
    stale_pods::GUARD,
    field_conflict::GUARD,
    server_rejects::OF_CHANGES,
    server_rejects::OF_DELETIONS,
];

/// In Markdown, which the tests run.
pub fn example(id: Id) -> &'static str {
    static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/guards/examples");
    let file = EXAMPLES.get_file(format!("{id}.md"));
    file.and_then(File::contents_utf8).expect("a test explains every guard")
}

pub fn ids() -> Vec<Id> {
    GUARDS.iter().map(|guard| guard.id).unique().collect()
}

/// The ids that `--allow` takes.
pub fn allowable_ids() -> Vec<Id> {
    [ids(), Id::OF_AUDIT.into(), vec![Id::NotChecked]].concat()
}
