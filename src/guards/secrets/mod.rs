//! Guards of passwords, keys and other values that must stay as they are.

pub mod env_source;
pub mod foreign_secret;
pub mod kept_value;
pub mod lost_key;
pub mod regenerated_value;
pub mod stale_pods;
