//! Flags become one checked settings value.

mod args;
mod live;
mod parse;
mod settings;

pub use args::{ArgoCommand, Cli, Command, FilterArgs, Host};
pub use settings::{Caller, Purpose, Settings};
