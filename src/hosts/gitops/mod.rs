//! What the gate's code for Argo CD and for Flux shares.

pub mod case;
pub mod cluster;
pub mod context;
pub mod failure;
pub mod fields;
pub mod files;
pub mod inventory;
pub mod output;
pub mod resource;
pub mod scope;
pub mod world;
