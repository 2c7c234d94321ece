//! A result becomes an exit code. `docs/ARCHITECTURE.md` is the map of the rest.

mod cli;
mod commands;
mod config;
mod input;
mod manifest;
mod operators;
mod outcome;
mod pipeline;
mod places;
mod report;
mod rules;
mod stream;
mod suggest;
mod yaml;

use std::process::ExitCode;

use clap::Parser;

use commands::Verdict;
use report::Console;

fn main() -> ExitCode {
    let mut console = Console::default();
    match commands::filter(cli::Cli::parse().filter, &mut console) {
        Ok(Verdict::Done) => ExitCode::SUCCESS,
        Ok(Verdict::Refused) => ExitCode::from(1),
        Err(error) => {
            console.error(&error);
            ExitCode::from(2)
        }
    }
}
