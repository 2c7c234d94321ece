//! The commands that do not deploy.

pub mod audit;
pub mod export;
pub mod scaffold;
