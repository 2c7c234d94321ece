//! Where diagnostics go: stderr, and the log file.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::text;
use crate::manifest::Objects;
use crate::outcome::{Finding, Record};

#[derive(Default)]
pub struct Console {
    log: Option<File>,
}

impl Console {
    /// Also appends to the file that `flag` or the environment names, if either does.
    pub fn log_to(&mut self, flag: Option<&Path>) -> Result<()> {
        let from_env = || {
            std::env::var_os("UNCLOBBER_LOG_FILE")
                .filter(|path| !path.is_empty())
                .map(PathBuf::from)
        };
        if let Some(path) = flag.map(PathBuf::from).or_else(from_env) {
            let file = File::options().create(true).append(true).open(&path);
            self.log =
                Some(file.with_context(|| format!("cannot open the log file {}", path.display()))?);
        }
        Ok(())
    }

    pub fn findings(&self, findings: &[Finding]) {
        self.write(&findings.iter().map(text::finding).collect::<String>());
    }

    pub fn changes(&self, records: &[Record], objects: &Objects) {
        self.write(&records.iter().map(|record| text::change(record, objects)).collect::<String>());
    }

    pub fn error(&self, error: &anyhow::Error) {
        self.say(&format!("error: {error:#}"));
    }

    pub fn say(&self, message: &str) {
        self.write(
            &message
                .lines()
                .flat_map(|line| [text::printable(line), "\n".into()])
                .collect::<String>(),
        );
    }

    /// A diagnostic that cannot be written has nowhere to be reported.
    fn write(&self, text: &str) {
        let _ = io::stderr().write_all(text.as_bytes());
        if let Some(mut log) = self.log.as_ref() {
            let _ = log.write_all(text.as_bytes());
        }
    }
}
