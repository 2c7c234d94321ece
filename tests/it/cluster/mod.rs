//! Against a real API server.

mod helm3;
mod helm4;
