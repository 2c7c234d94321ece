//! Against a real API server.

mod catalog;
pub mod database_versions;
mod dry_run;
mod fleet;
mod generated;
mod helm3;
mod helm4;
mod helm_verbs;
mod namespace_rounds;
pub mod one_field;
pub mod optional_fields;
mod reading;
pub mod simulation;
mod storage_steps;

pub mod upgrades;
mod wrapper;
