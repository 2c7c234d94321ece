//! Flags and the config become one checked settings value.

mod args;
mod audit;
mod config;
mod live;
mod parse;
mod settings;

pub use args::{
    ArgoCommand, Cli, Command, FilterArgs, HELM_LINK, Host, POST_RENDERER, PluginProgram,
    ReviewArgs, System,
};
pub use audit::AuditArgs;
pub use live::{LiveTarget, allows_from_the_environment};
pub use parse::is_helm_link;
pub use settings::Purpose;
