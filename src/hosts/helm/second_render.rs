//! Has Helm render the chart again, as a dry run, for what a post-renderer cannot see.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::command_line::CommandLine;
use super::handoff::{self, Request};
use super::private_file::{self, PrivateFile};
use super::{Helm, Major};
use crate::engine::{Chart, Render, Rendered};
use crate::flags::POST_RENDERER;
use crate::manifest::keys;
use crate::stream::Source;

#[derive(Serialize, Deserialize)]
pub struct SecondRender {
    args: Vec<String>,
    hides_hooks: bool,
    /// The copies of piped values.
    inputs: Vec<PathBuf>,
    /// What the first render was given in front of Helm's output.
    #[serde(skip)]
    pub(super) crds: String,
    #[serde(skip)]
    second: OnceCell<Result<Rendered>>,
    #[serde(skip)]
    third: OnceCell<Result<Rendered>>,
}

#[derive(Deserialize)]
struct Release {
    #[serde(default)]
    hooks: Vec<Hook>,
}

#[derive(Deserialize)]
struct Hook {
    manifest: String,
}

impl SecondRender {
    pub(super) fn of(
        major: Major,
        line: &CommandLine,
        post_renderer: &str,
        inputs: &[PrivateFile],
    ) -> Self {
        let hides_hooks = major == Major::Three
            && !line.is_on("--no-hooks")
            && line.plain_words().last().is_none_or(|chart| may_have_hooks(Path::new(chart)));
        let mut line = line.clone().without_diff();
        for flag in ["--dependency-update", "--dry-run", "--hide-secret", "--output", "--debug"] {
            line.remove(flag);
        }
        let args = line.helms(&[
            "--dry-run=server",
            "--output=json",
            "--post-renderer",
            post_renderer,
            "--post-renderer-args",
            POST_RENDERER,
        ]);
        let inputs = inputs.iter().map(|input| input.path.clone()).collect();
        Self {
            args,
            hides_hooks,
            inputs,
            crds: String::new(),
            second: OnceCell::new(),
            third: OnceCell::new(),
        }
    }

    /// Our post-renderer takes the render, and gives Helm no objects back. So it sees the same text
    /// as in the real run, and Helm cannot fail on an object that a rule would have changed.
    fn run(&self) -> Result<Rendered> {
        self.inputs.iter().try_for_each(|input| private_file::rewind(input))?;
        let mut capture = PrivateFile::new()?;
        let helm = Helm::find();
        let output = (helm.command().args(&self.args))
            .env(
                handoff::VARIABLE,
                serde_json::to_string(&<Request>::Capture(capture.path.clone()))?,
            )
            .stdin(Stdio::null())
            .output()
            .with_context(|| helm.cannot_run())?;
        // Helm's own message can quote values.
        ensure!(
            output.status.success(),
            "Helm's dry run failed; try again, or run Helm with --dry-run=server to see why"
        );
        let printed = String::from_utf8_lossy(&output.stdout);
        let json = printed.lines().find(|line| line.starts_with('{')).unwrap_or_default();
        let release: Release =
            serde_json::from_str(json).ok().context("Helm's dry run printed no release")?;
        let hooks = release.hooks.iter().map(|hook| &hook.manifest).join("\n---\n");
        let source = |text| Source { name: "Helm's dry run".into(), text, is_file: false };
        Ok(Rendered {
            manifest: source(self.crds.clone() + &capture.read()?),
            hidden_hooks: source(hooks),
        })
    }
}

impl Chart for SecondRender {
    fn hides_hooks(&self) -> bool {
        self.hides_hooks
    }

    fn render(&self, which: Render) -> Result<&Rendered> {
        let cell = match which {
            Render::Second => &self.second,
            Render::Third => &self.third,
        };
        cell.get_or_init(|| self.run()).as_ref().map_err(|error| anyhow!("{error:#}"))
    }
}

/// Only a folder of plain files can show that it has none.
fn may_have_hooks(chart: &Path) -> bool {
    let may_hold_one = |path: &Path| {
        path.extension().is_some_and(|ending| ending == "tgz")
            || fs::read(path).is_ok_and(|bytes| {
                memchr::memmem::find(&bytes, keys::HELM_HOOK.as_bytes()).is_some()
            })
    };
    let mut files = WalkDir::new(chart).follow_links(true).into_iter();
    !chart.is_dir() || files.any(|file| file.map_or(true, |file| may_hold_one(file.path())))
}
