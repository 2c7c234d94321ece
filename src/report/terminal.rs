//! A question for the person at the terminal, whatever has become of stdin and stdout.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};

use anyhow::{Result, ensure};

const INPUT: &str = if cfg!(windows) { "CONIN$" } else { "/dev/tty" };
const OUTPUT: &str = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };

pub fn require() -> Result<()> {
    let is_watched = io::stdin().is_terminal() || io::stderr().is_terminal();
    ensure!(
        is_watched && File::open(INPUT).is_ok(),
        "--confirm needs a terminal; in a pipeline, review with --diff-only, and then deploy without --confirm"
    );
    Ok(())
}

/// Shows `report`, and says whether the answer to `question` is yes.
pub fn confirms(report: &str, question: &str) -> Result<bool> {
    write!(File::options().write(true).open(OUTPUT)?, "{report}\n{question} [y/N] ")?;
    let mut answer = String::new();
    BufReader::new(File::open(INPUT)?).read_line(&mut answer)?;
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}
