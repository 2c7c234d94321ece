//! Where diagnostics go: stderr or what stands in for it, and the log file.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::detail::Detail;
use super::palette::{Palette, printable};
use super::text;
use crate::findings::{Finding, Record};
use crate::manifest::Objects;
use crate::masking::{Masker, SecretValues};
use crate::support::environment;

#[derive(Default)]
pub struct Console {
    /// Takes the place of a stderr that Helm would drop.
    stand_in: Option<File>,
    log: Option<File>,
    pub detail: Detail,
    /// No message shows these.
    secrets: RefCell<SecretValues>,
}

impl Console {
    /// Writes to the terminal, if there is one, in place of stderr.
    pub fn bypass_stderr(&mut self) {
        let terminal = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };
        self.stand_in = File::options().write(true).open(terminal).ok();
    }

    /// Writes to the file that `unclobber helm` shows, in place of stderr.
    pub fn relay_to(&mut self, path: &Path) -> Result<()> {
        self.stand_in = Some(append_to(path)?);
        Ok(())
    }

    /// Also appends to the file that `flag` or the environment names, if either does.
    pub fn log_to(&mut self, flag: Option<&Path>) -> Result<()> {
        let path = flag.map(PathBuf::from).or_else(|| environment::path("UNCLOBBER_LOG_FILE"));
        self.log = path.as_deref().map(append_to).transpose()?;
        Ok(())
    }

    pub fn findings(&self, findings: &[Finding]) {
        self.write(&text::findings(findings, Palette::Plain, self.detail));
    }

    pub fn changes(&self, records: &[Record], objects: &Objects) {
        self.write(&records.iter().map(|record| text::change(record, objects)).collect::<String>());
    }

    /// Shows what a long run is doing, on one line of a terminal. An empty `step` clears the line.
    pub fn progress(&self, step: &str) {
        if io::stderr().is_terminal() {
            eprint!("\r{step:60}\r");
        }
    }

    pub fn learn(&self, secrets: SecretValues) {
        self.secrets.borrow_mut().extend(secrets);
    }

    pub fn masker(&self) -> Masker<'static> {
        Masker::new(self.secrets.borrow().clone(), &[])
    }

    /// Passes on what another program has said.
    pub fn quote(&self, message: &str) {
        if !message.is_empty() {
            self.say(&self.masker().quotation(message));
        }
    }

    pub fn error(&self, error: &anyhow::Error) {
        self.say(&format!("error: {error:#}"));
    }

    pub fn say(&self, message: &str) {
        let message = self.masker().sentence(message);
        self.write(&String::from_iter(message.lines().map(|line| printable(line) + "\n")));
    }

    /// A diagnostic that cannot be written has nowhere to be reported.
    fn write(&self, text: &str) {
        let _ = match self.stand_in.as_ref() {
            Some(mut stand_in) => stand_in.write_all(text.as_bytes()),
            None => io::stderr().write_all(text.as_bytes()),
        };
        if let Some(mut log) = self.log.as_ref() {
            let _ = log.write_all(text.as_bytes());
        }
    }
}

fn append_to(path: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(path);
    file.with_context(|| format!("cannot open the log file {}", path.display()))
}
