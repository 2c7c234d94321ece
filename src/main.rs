//! A result becomes an exit code. `docs/design/architecture.md` is the map of the rest.

mod app;
mod audit;
mod catalog;
mod changeset;
mod config;
mod engine;
mod environment;
mod export;
mod flags;
mod generated;
mod gitops;
mod guards;
mod hosts;
mod input;
mod manifest;
mod parallel;
mod report;
mod rules;
mod scaffold;
mod sources;
mod stream;
mod suggest;
mod wording;
mod yaml;

use std::process::ExitCode;

use app::Verdict;
use flags::Cli;
use report::Console;

/// A manifest is many small strings and maps, which this allocates faster and packs tighter.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let mut console = Console::default();
    if hosts::helm::hides_stderr() {
        console.bypass_stderr();
    }
    let words: Vec<_> = std::env::args_os().collect();
    let verdict = match Cli::from_words(words.clone()) {
        Ok(cli) => app::run(cli, &mut console),
        Err(usage) if usage.use_stderr() => {
            console.log_to(Cli::log_file_among(&words).as_deref()).map(|()| {
                console.say(&usage.to_string());
                Verdict::Status(2)
            })
        }
        Err(help) => help.exit(),
    };
    ExitCode::from(match verdict {
        Ok(Verdict::Done) => 0,
        Ok(Verdict::Refused) => 1,
        Ok(Verdict::Status(status)) => status,
        Err(error) => {
            console.error(&error);
            let is_unknown =
                error.is::<sources::Unreadable>() || engine::Unchecked::is_cause_of(&error);
            if is_unknown { 3 } else { 2 }
        }
    })
}
