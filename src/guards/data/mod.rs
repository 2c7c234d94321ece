//! Guards of volumes, and of the data on them.

pub mod bound_claim;
pub mod claim_template;
pub mod data_version;
pub mod foreign_deletion;
pub mod leftover_claim;
pub mod lost_protection;
pub mod moved_mount;
pub mod orphaned_claim;
pub mod pruned_state;
pub mod still_in_use;
pub mod unknown_class;
