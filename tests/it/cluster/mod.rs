//! Against a real API server.

mod helm3;
