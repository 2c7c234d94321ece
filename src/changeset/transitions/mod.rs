//! What the apply does to each object, and to all of them together.

pub mod change_set;
pub mod deletions;
pub mod dry_run;
pub mod ignoring;
pub mod live_view;
mod patch_request;
pub mod reply;
pub mod transition;
