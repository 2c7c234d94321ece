//! Argo CD's Applications and ApplicationSets.

pub mod application;
pub mod generators;
mod installation;
pub mod set;
pub mod sources;
pub mod spec;
mod templates;
