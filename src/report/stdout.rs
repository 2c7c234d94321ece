//! The one write to stdout.

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Context, Result};

use super::palette::Palette;

/// A reader that has had enough is no error.
pub fn print(chunks: &[impl AsRef<str>]) -> Result<()> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let written = chunks.iter().try_for_each(|chunk| stdout.write_all(chunk.as_ref().as_bytes()));
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

pub fn palette() -> Palette {
    let is_unwanted =
        anstyle_query::no_color() || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    let is_possible = || {
        io::stdout().is_terminal() && anstyle_query::windows::enable_ansi_colors() != Some(false)
    };
    if !is_unwanted && is_possible() { Palette::Colour } else { Palette::Plain }
}
