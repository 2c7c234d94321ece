//! The change set as a diff, and as a snapshot.

pub mod diff;
pub mod field_diff;
pub mod redactor;
