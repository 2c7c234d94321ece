//! Flags and the config become one checked settings value.

mod args;
mod live;
mod parse;
mod settings;

pub use args::{ArgoCommand, Cli, Command, FilterArgs, Host, POST_RENDERER};
pub use live::Target;
