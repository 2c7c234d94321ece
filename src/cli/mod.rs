//! Flags become one checked settings value.

mod args;
mod settings;

pub use args::{Cli, FilterArgs};
pub use settings::Settings;
