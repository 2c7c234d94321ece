//! The one-way flow of a run: read, rules, fetch, change set, guards, ask the server, edit, verify.

mod ask_server;
mod failure;
mod flow;
mod gaps;
mod guard_runner;
mod hazards;
mod live_reader;
mod rule_runner;
mod run;
mod second_render;
mod settings;
mod snapshots;

pub use failure::{Unchecked, status_of};
pub use run::Run;
pub use settings::{Chart, Edits, Render, Rendered, Settings};
