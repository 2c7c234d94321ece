//! `--diff-only`: Helm renders as a dry run, and the filter leaves a diff in place of its output.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::command_line::{CommandLine, Plugin, Verb};
use super::handoff::FailureFile;
use super::supervise;
use crate::report::{Console, DiffRequest, Format, stdout};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DiffOnly {
    pub request: DiffRequest,
    result: PathBuf,
}

impl DiffOnly {
    /// Takes our two flags out of `line`.
    pub(super) fn take_from(line: &mut CommandLine, folder: &Path) -> Result<Option<Self>> {
        let detailed_exitcode = line.is_on("--detailed-exitcode");
        let Some(name) = line.value("--diff-only") else {
            ensure!(
                !detailed_exitcode || line.uses(Plugin::Diff),
                "--detailed-exitcode needs --diff-only"
            );
            return Ok(None);
        };
        ensure!(
            matches!(line.verb(), Some(Verb::Install | Verb::Upgrade)) && !line.uses(Plugin::Diff),
            "--diff-only is for `install` and `upgrade`"
        );
        let format =
            Format::from_str(if name == "true" { "text" } else { name }, false).map_err(|_| {
                anyhow!("--diff-only takes text, json, markdown or github, and not `{name}`")
            })?;
        ["--diff-only", "--detailed-exitcode", "--dry-run"]
            .into_iter()
            .for_each(|flag| line.remove(flag));
        let request = DiffRequest { format, palette: stdout::palette(), detailed_exitcode };
        Ok(Some(Self { request, result: folder.join("diff") }))
    }

    pub fn deliver(&self, text: &str, status: u8) -> Result<()> {
        Ok(fs::write(&self.result, serde_json::to_vec(&(text, status))?)?)
    }

    /// Helm's own words matter only if it never reached the filter, or the filter failed.
    pub(super) fn run(
        &self,
        helm: &mut Command,
        relay: &Path,
        failure: &FailureFile,
        console: &Console,
    ) -> Result<u8> {
        let said = self.result.with_extension("stderr");
        supervise::run(helm.stdout(Stdio::null()).stderr(File::create(&said)?), None)?;
        let diagnostics = fs::read_to_string(relay)?;
        console.say(&diagnostics);
        if let Ok(result) = fs::read(&self.result) {
            let (text, status): (String, u8) = serde_json::from_slice(&result)?;
            return stdout::print(&[text]).map(|()| status);
        }
        if diagnostics.is_empty() {
            console.say(&String::from_utf8_lossy(&fs::read(said)?));
        }
        Ok(if failure.read().is_some() { 3 } else { 2 })
    }
}
