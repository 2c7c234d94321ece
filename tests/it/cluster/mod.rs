//! Against a real API server.

mod catalog;
mod dry_run;
mod helm3;
mod helm4;
mod namespace_rounds;
pub mod one_field;
mod reading;
pub mod upgrades;
mod wrapper;
