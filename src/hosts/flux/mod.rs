//! Flux's Kustomizations and HelmReleases, and their sources.

pub mod build;
pub mod chart;
pub mod kustomization;
mod post_render;
pub mod release;
pub mod release_spec;
mod settings;
pub mod source;
pub mod upgrade;
mod values;
