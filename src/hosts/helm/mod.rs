//! Helm 3 and 4: the plugin, and the wrapper that needs none.

mod call;
mod chart_crds;
mod command_line;
mod diff_only;
mod early_render;
mod filtered;
mod flags;
mod given_values;
mod handoff;
mod help;
mod line_breaks;
mod piped_values;
mod plugin;
mod private_file;
mod program;
mod release_target;
mod request;
mod second_render;
mod stored;
mod supervise;
mod wrapper;

pub use given_values::ValuesOfCall;
pub use handoff::{Task, post_render};
pub use plugin::{install, install_link};
pub use program::Helm;
pub use wrapper::wrap;

/// Whether Helm started us as a plugin, and so will drop our stderr.
pub fn hides_stderr() -> bool {
    std::env::var_os("HELM_PLUGIN_NAME").is_some_and(|name| name == plugin::NAME)
}
