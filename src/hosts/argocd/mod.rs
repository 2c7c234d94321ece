//! Argo CD: the renderer of its sources, and the plugin.

pub mod apps;
mod destination;
mod parameters;
mod plugin;
pub mod source;

pub use parameters::{Parameters, announce};
pub use plugin::{KUSTOMIZE_OPTIONS, for_a_snapshot, invocation};
