//! Has Helm render the chart again, as a dry run, for what a post-renderer cannot see.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use memchr::memmem;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::command_line::{CommandLine, Plugin};
use super::early_render::{EarlyRender, EarlyRun, Texts};
use super::given_values;
use super::line_breaks::LineBreaks;
use super::private_file::{self, PrivateFile};
use super::program::{Helm, Major};
use super::request::{Capture, Request, VARIABLE};
use crate::engine::{Chart, Render, Rendered};
use crate::flags::POST_RENDERER;
use crate::guards::GivenValues;
use crate::manifest::keys;
use crate::stream::Source;

/// An upgrade of a chart with these mostly needs a second render. They decide only when it starts.
const SIGNS_OF_CHANGE: [&str; 6] =
    ["randAlpha", "randAscii", "genCA", "genSelfSigned", "uuidv4", "sha256sum"];

#[derive(Serialize, Deserialize)]
pub struct SecondRender {
    args: Vec<String>,
    hides_hooks: bool,
    /// The copies of piped values.
    inputs: Vec<PathBuf>,
    /// `None` if they are encrypted.
    value_files: Option<Vec<String>>,
    early: Option<EarlyRender>,
    /// What the first render was given in front of Helm's output.
    #[serde(skip)]
    pub(super) crds: String,
    #[serde(skip)]
    pub(super) line_breaks: Option<LineBreaks>,
    #[serde(skip)]
    second: OnceCell<Result<Rendered>>,
    #[serde(skip)]
    third: OnceCell<Result<Rendered>>,
}

#[derive(Deserialize)]
struct PrintedRelease {
    #[serde(default)]
    hooks: Vec<PrintedHook>,
}

#[derive(Deserialize)]
struct PrintedHook {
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
            && may_mention(line, &[keys::HELM_HOOK]);
        let args = line.for_another_render().helms(&[
            "--disable-openapi-validation",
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
            value_files: (!line.uses(Plugin::Secrets)).then(|| given_values::files(line)),
            early: None,
            crds: String::new(),
            line_breaks: None,
            second: OnceCell::new(),
            third: OnceCell::new(),
        }
    }

    /// Starts the second render now, if the filter is likely to ask for it.
    pub(super) fn start_early(
        &mut self,
        line: &CommandLine,
        plugins: Option<OsString>,
        scratch: &Path,
    ) -> Result<Option<EarlyRun>> {
        // Two Helms at once would disturb each other in these files.
        let shares_files = !self.inputs.is_empty()
            || line.uses(Plugin::Secrets)
            || line.is_on("--dependency-update");
        if shares_files || !(self.hides_hooks || may_mention(line, &SIGNS_OF_CHANGE)) {
            return Ok(None);
        }
        let (args, with_hooks) = (self.args.clone(), self.hides_hooks);
        let render = move || dry_run(&args, with_hooks, plugins).ok();
        let (early, running) = EarlyRender::start(scratch, render)?;
        self.early = Some(early);
        Ok(Some(running))
    }

    fn run(&self, early: Option<&EarlyRender>) -> Result<Rendered> {
        self.inputs.iter().try_for_each(|input| private_file::rewind(input))?;
        let mut texts = match early.and_then(EarlyRender::wait) {
            Some(texts) => texts,
            None => dry_run(&self.args, self.hides_hooks, None)?,
        };
        if let Some(line_breaks) = &self.line_breaks {
            line_breaks.restore(&mut texts.manifest)?;
        }
        let source = |text| Source { name: "Helm's dry run".into(), text, is_file: false };
        Ok(Rendered {
            manifest: source(self.crds.clone() + &texts.manifest),
            hidden_hooks: source(texts.hooks),
        })
    }
}

/// Our post-renderer takes the render, and gives Helm no objects back. So it sees the same text
/// as in the real run, and Helm cannot fail on an object that a rule would have changed.
///
/// `plugins` is for the wrapper. The filter has inherited that variable.
fn dry_run(args: &[String], with_hooks: bool, plugins: Option<OsString>) -> Result<Texts> {
    let mut capture = PrivateFile::new()?;
    let request = Capture { path: capture.path.clone(), needs_release: with_hooks };
    let request = serde_json::to_string(&Request::<()>::Capture(request))?;
    let helm = Helm::find();
    let output = (helm.extra_command().args(args))
        .env(VARIABLE, request)
        .envs(plugins.map(|folders| ("HELM_PLUGINS", folders)))
        .output()
        .with_context(|| helm.cannot_run())?;
    // Helm's own message can quote values.
    let failure = "Helm's dry run failed; try again, or run Helm with --dry-run=server to see why";
    let manifest = serde_json::from_str(&capture.read()?).ok().context(failure)?;
    if !with_hooks {
        return Ok(Texts { manifest, hooks: String::new() });
    }
    ensure!(output.status.success(), failure);
    let printed = String::from_utf8_lossy(&output.stdout);
    let json = printed.lines().find(|line| line.starts_with('{')).unwrap_or_default();
    let release: PrintedRelease =
        serde_json::from_str(json).ok().context("Helm's dry run printed no release")?;
    let hooks = release.hooks.iter().map(|hook| &hook.manifest).join("\n---\n");
    Ok(Texts { manifest, hooks })
}

impl GivenValues for SecondRender {
    fn has(&self, text: &str) -> Option<bool> {
        let mut is_given = self
            .args
            .iter()
            .any(|word| word.contains(text) || word.replace('\\', "").contains(text));
        for path in self.value_files.as_ref()? {
            is_given |= given_values::file_has(&fs::read_to_string(path).ok()?, text);
        }
        Some(is_given)
    }

    fn passwords(&self) -> Vec<(String, String)> {
        let files = self.value_files.iter().flatten().flat_map(fs::read_to_string);
        given_values::passwords(&CommandLine::parse(&self.args), files)
    }
}

impl Chart for SecondRender {
    fn hides_hooks(&self) -> bool {
        self.hides_hooks
    }

    fn render(&self, which: Render) -> Result<&Rendered> {
        let (cell, early) = match which {
            Render::Second => (&self.second, self.early.as_ref()),
            Render::Third => (&self.third, None),
        };
        cell.get_or_init(|| self.run(early)).as_ref().map_err(|error| anyhow!("{error:#}"))
    }
}

/// Only a folder of plain files can show that the chart has none of these words.
fn may_mention(line: &CommandLine, words: &[&str]) -> bool {
    let Some(chart) = line.plain_words().pop().map(Path::new).filter(|chart| chart.is_dir()) else {
        return true;
    };
    let may_hold_one = |path: &Path| {
        let holds = |bytes: &[u8], word: &str| memmem::find(bytes, word.as_bytes()).is_some();
        path.extension().is_some_and(|ending| ending == "tgz")
            || fs::read(path).is_ok_and(|bytes| words.iter().any(|word| holds(&bytes, word)))
    };
    let mut files = WalkDir::new(chart).follow_links(true).into_iter();
    files.any(|file| file.map_or(true, |file| may_hold_one(file.path())))
}
