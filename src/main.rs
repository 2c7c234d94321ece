//! A result becomes an exit code. `docs/design/architecture.md` is the map of the rest.

mod app;
mod catalog;
#[deny(clippy::disallowed_methods)]
mod changeset;
mod commands;
mod config;
#[deny(clippy::disallowed_methods)]
mod engine;
mod findings;
mod flags;
mod generated;
#[deny(clippy::disallowed_methods)]
mod guards;
mod hosts;
mod input;
mod manifest;
mod masking;
mod report;
mod rules;
mod sources;
mod stream;
mod support;
mod yaml;

use std::process::ExitCode;

use flags::Cli;
use report::Console;
use support::status::Status;

/// A manifest is many small strings and maps, which this allocates faster and packs tighter.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let mut console = Console::default();
    if hosts::helm::hides_stderr() {
        console.bypass_stderr();
    }
    let words: Vec<_> = std::env::args_os().collect();
    let ended = match Cli::from_words(words.clone()) {
        Ok(cli) => app::run(cli, &mut console),
        Err(usage) if usage.use_stderr() => {
            console.log_to(Cli::log_file_among(&words).as_deref()).map(|()| {
                console.say(&usage.to_string());
                Status::BadInput
            })
        }
        Err(help) => help.exit(),
    };
    let status = ended.unwrap_or_else(|error| {
        console.error(&error);
        engine::status_of(&error)
    });
    status.into()
}
