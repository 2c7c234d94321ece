//! `--diff-only`: Helm renders as a dry run, and the filter leaves a diff for the wrapper.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::command_line::{CommandLine, Plugin, Verb};
use super::request::FailureFile;
use super::supervise::Supervisor;
use crate::hosts::Invocation;
use crate::report::{Console, DiffRequest, DiffResult, Format, stdout};
use crate::support::status::Status;

/// Makes the diff of one invocation.
pub type MakeDiff = fn(&Invocation, DiffRequest, &Console) -> Result<DiffResult>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DiffOnly {
    pub request: DiffRequest,
    /// The CRDs that Helm would install first, and that its dry run leaves out.
    pub(super) crds: Option<PathBuf>,
    pub(super) result: PathBuf,
}

impl DiffOnly {
    /// Takes our two flags out of `line`. Under `helm diff upgrade` we take that plugin's place.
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
            line.verb() != Some(Verb::Template),
            "--diff-only is for `install`, `upgrade`, `rollback` and `uninstall`"
        );
        let format =
            Format::from_str(if name == "true" { "text" } else { name }, false).map_err(|_| {
                anyhow!(
                    "--diff-only takes text, json, markdown, github or script, and not `{name}`"
                )
            })?;
        *line = line.clone().without_diff();
        ["--diff-only", "--detailed-exitcode", "--dry-run", "--hide-secret", "--output"]
            .into_iter()
            .for_each(|flag| line.remove(flag));
        Ok(Some(Self::new(DiffRequest::new(format, detailed_exitcode), folder)))
    }

    pub(super) fn new(request: DiffRequest, folder: &Path) -> Self {
        Self { request, crds: None, result: folder.join("diff") }
    }

    /// Helm goes on with the filter's output, so that it fails where the real command would. It
    /// would also fail on each kind of a CRD that it has not installed, so then it gets nothing.
    pub fn deliver(&self, diff: DiffResult) -> Result<()> {
        fs::write(&self.result, serde_json::to_vec(&(diff.report, diff.status))?)?;
        let output = if self.crds.is_none() { diff.output } else { None };
        stdout::print(&[output.as_deref().unwrap_or("# unclobber has made its diff\n")])
    }

    /// The diff, if there is one, and the exit status.
    pub(super) fn run(
        &self,
        helm: &mut Command,
        relay: &Path,
        failure: &FailureFile,
        supervisor: &Supervisor,
        console: &Console,
    ) -> Result<(String, Status)> {
        let said = self.result.with_extension("stderr");
        let helms_status =
            supervisor.try_out(helm.stdout(Stdio::null()).stderr(File::create(&said)?))?;
        if let Some(stopped) = supervisor.stopped() {
            return Ok((String::new(), stopped));
        }
        let show_helms_words =
            || fs::read(&said).map(|words| console.quote(&String::from_utf8_lossy(&words)));
        let diagnostics = fs::read_to_string(relay)?;
        console.say(&diagnostics);
        let Ok(result) = fs::read(&self.result) else {
            if diagnostics.is_empty() {
                show_helms_words()?;
            }
            return Ok((String::new(), failure.read().unwrap_or(Status::BadInput)));
        };
        let (report, status): (String, Status) = serde_json::from_slice(&result)?;
        if helms_status == Status::Done {
            return Ok((report, status));
        }
        show_helms_words()?;
        Ok((report, Status::Refused))
    }
}
