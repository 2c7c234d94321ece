//! Against a real API server.

mod helm3;
mod helm4;
mod matrix;
mod namespace_rounds;
mod reading;
mod wrapper;
