//! The user's own Helm.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};

use crate::changeset::HelmVersion;
use crate::flags::is_helm_link;
use crate::masking::Masker;
use crate::support::environment;
use crate::support::process::{self, Failed};

/// The user's own Helm.
pub struct Helm(OsString);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Major {
    Three,
    Four,
}

impl From<HelmVersion> for Major {
    fn from(version: HelmVersion) -> Self {
        if version.0 == 3 { Self::Three } else { Self::Four }
    }
}

impl Helm {
    pub fn find() -> Self {
        let named = environment::path("HELM_BIN").filter(|path| !is_helm_link(path));
        Self(named.map_or_else(|| "helm".into(), Into::into))
    }

    pub fn program(&self) -> &std::ffi::OsStr {
        &self.0
    }

    pub fn command(&self) -> Command {
        Command::new(&self.0)
    }

    /// For a short call that the user has not asked for. Less garbage collection saves it a quarter
    /// of its time.
    pub(super) fn extra_command(&self) -> Command {
        let mut command = self.command();
        command.env("GOGC", std::env::var_os("GOGC").unwrap_or("400".into())).stdin(Stdio::null());
        command
    }

    pub(super) fn cannot_run(&self) -> String {
        format!("cannot run {}; put Helm on PATH, or name it in $HELM_BIN", self.0.display())
    }

    /// What Helm prints for `args`.
    pub(super) fn ask(
        &self,
        args: impl IntoIterator<Item: AsRef<std::ffi::OsStr>>,
    ) -> Result<String> {
        match process::run(self.extra_command().args(args), "") {
            Ok(printed) => printed.text(),
            Err(error) => match error.downcast::<Failed>() {
                Ok(helm) => bail!("Helm failed: {}", Masker::default().quotation(&helm.stderr)),
                Err(error) => {
                    Err(anyhow!(error.root_cause().to_string()).context(self.cannot_run()))
                }
            },
        }
    }

    pub(super) fn version(&self) -> Result<HelmVersion> {
        let printed = self.ask(["version", "--short"])?;
        let parts = printed.trim().trim_start_matches('v').split(['.', '+', '-']);
        let mut numbers = parts.map_while(|part| part.parse().ok());
        // A Helm that was built from source prints no patch number.
        let major = numbers.next().context("`helm version --short` printed no version")?;
        Ok(HelmVersion(major, numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)))
    }
}
