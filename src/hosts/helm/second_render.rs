//! Has Helm render the chart again, as a dry run, for what a post-renderer cannot see.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::command_line::CommandLine;
use super::{Helm, Major};
use crate::engine::Chart;
use crate::input;
use crate::manifest::keys;
use crate::stream::Source;

#[derive(Serialize, Deserialize)]
pub struct SecondRender {
    args: Vec<String>,
    hides_hooks: bool,
    #[serde(skip)]
    rendered: OnceCell<Result<Source>>,
}

#[derive(Deserialize)]
struct Release {
    #[serde(default)]
    manifest: String,
    #[serde(default)]
    hooks: Vec<Self>,
}

impl SecondRender {
    pub(super) fn of(major: Major, line: &CommandLine) -> Self {
        let hides_hooks = major == Major::Three
            && !line.is_on("--no-hooks")
            && line.plain_words().last().is_none_or(|chart| may_have_hooks(Path::new(chart)));
        let mut line = line.clone().without_diff();
        for flag in ["--dependency-update", "--dry-run", "--hide-secret", "--output", "--debug"] {
            line.remove(flag);
        }
        let args = line.helms(&["--dry-run=server", "--output=json"]);
        Self { args, hides_hooks, rendered: OnceCell::new() }
    }

    fn run(&self) -> Result<Source> {
        // Helm's own message can quote values, and the real run will give it anyway.
        let printed = Helm::find().ask(&self.args).map_err(|_| anyhow!("Helm's dry run failed"))?;
        let json = printed.lines().find(|line| line.starts_with('{')).unwrap_or_default();
        let release: Release =
            serde_json::from_str(json).ok().context("Helm's dry run printed no release")?;
        let text =
            [&release].into_iter().chain(&release.hooks).map(|it| &it.manifest).join("\n---\n");
        Ok(Source { name: "Helm's dry run".into(), text, is_file: false })
    }
}

impl Chart for SecondRender {
    fn hides_hooks(&self) -> bool {
        self.hides_hooks
    }

    fn render(&self) -> Result<&[Source]> {
        let rendered = self.rendered.get_or_init(|| self.run()).as_ref();
        rendered.map(std::slice::from_ref).map_err(|error| anyhow!("{error:#}"))
    }
}

/// Only a folder of plain files can show that it has none.
fn may_have_hooks(chart: &Path) -> bool {
    let may_hold_one = |path: &Path| {
        path.extension().is_some_and(|ending| ending == "tgz")
            || fs::read(path)
                .is_ok_and(|it| memchr::memmem::find(&it, keys::HELM_HOOK.as_bytes()).is_some())
    };
    let mut files = WalkDir::new(chart).follow_links(true).into_iter();
    !chart.is_dir() || files.any(|file| file.map_or(true, |file| may_hold_one(file.path())))
}

/// Copies values from stdin and from pipes into `folder`, since those can be read only once.
pub(super) fn save_piped_values(line: &mut CommandLine, folder: &Path) -> Result<()> {
    let mut count = 0;
    let mut save = |name: &str| {
        let text = match name {
            "-" => input::read_stdin()?.text,
            _ if fs::metadata(name).is_ok_and(|it| !it.is_file() && !it.is_dir()) => {
                input::read_file(Path::new(name))?.text
            }
            _ => return Ok(name.to_owned()),
        };
        count += 1;
        let copy = folder.join(format!("values-{count}.yaml"));
        fs::write(&copy, text).map(|()| copy.display().to_string()).map_err(anyhow::Error::from)
    };
    line.replace_values("--values", |names| {
        Ok(names.split(',').map(&mut save).collect::<Result<Vec<_>>>()?.join(","))
    })
}
