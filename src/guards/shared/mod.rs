//! What several guards know of claims, passwords and their cures.

pub mod claim_fixes;
pub mod claim_ids;
pub mod data_map;
pub mod migration;
pub mod passwords;
pub mod volumes;
