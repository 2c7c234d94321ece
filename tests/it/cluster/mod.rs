//! Against a real API server.

mod catalog;
mod helm3;
mod helm4;
mod namespace_rounds;
mod reading;
pub mod upgrades;
mod wrapper;
