//! Under a post-renderer, Helm 4 cuts the last line break off a document. A `|` block at its end
//! then arrives as `|-`. Only a render with no post-renderer shows which of the two the chart has.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::command_line::CommandLine;
use super::program::Helm;
use super::{chart_crds, private_file};
use crate::engine::Unchecked;
use crate::manifest::{Field, Identity, PointerBuf, keys};
use crate::yaml::{self, Piece};

/// The flags of `install` and `upgrade` that decide a render, beside those that locate the chart.
const RENDERING: [&str; 9] = [
    "--values",
    "--set",
    "--set-string",
    "--set-file",
    "--set-json",
    "--set-literal",
    "--namespace",
    "--api-versions",
    "--kube-version",
];

#[derive(Clone, Serialize, Deserialize)]
pub struct LineBreaks {
    /// The same command as a server dry run, if it may use the cluster.
    dry_run: Option<Vec<String>>,
    /// That fails on a kind that is not installed yet, or on an object that a rule would drop.
    template: Vec<String>,
    /// The copies of piped values.
    inputs: Vec<PathBuf>,
    /// The last field of each object, where it ends in a line break.
    #[serde(skip)]
    whole: OnceCell<HashSet<(Identity, PointerBuf)>>,
}

impl LineBreaks {
    /// `line` has no flag for a dry run or an output format.
    pub(super) fn of(line: &CommandLine, uses_cluster: bool, inputs: Vec<PathBuf>) -> Self {
        let more = ["--dry-run=server", "--output=json", "--disable-openapi-validation"];
        let plugins = line.plugins().into_iter();
        let arguments = line.plain_words().into_iter().skip(1).map(String::from);
        let flags = RENDERING.iter().chain(&chart_crds::LOCATING).flat_map(|name| {
            line.values(name).into_iter().map(move |value| format!("{name}={value}"))
        });
        let template = plugins.chain(["template".into()]).chain(arguments).chain(flags).collect();
        let dry_run = uses_cluster.then(|| line.helms(&more));
        Self { dry_run, template, inputs, whole: OnceCell::new() }
    }

    /// Gives each document of `render` its last line break back.
    pub fn restore(&self, render: &mut String) -> Result<()> {
        let mut cuts = Vec::new();
        for piece in yaml::split(render).into_iter().flatten() {
            for at in strip_indicators(piece.body) {
                if self.is_cut_at(&piece, at)? {
                    cuts.push(piece.offset + at);
                }
            }
        }
        cuts.into_iter().rev().for_each(|at| _ = render.remove(at));
        Ok(())
    }

    /// Whether the `-` at this byte is Helm's, and not the chart's.
    fn is_cut_at(&self, piece: &Piece, at: usize) -> Result<bool> {
        let mended = [&piece.body[..at], &piece.body[at + 1..], "\n"].concat();
        let read = |text| yaml::read(text, piece.syntax).ok().map(|reading| reading.value);
        let Some((cut, mended)) = read(piece.body).zip(read(&mended)) else { return Ok(false) };
        let gains_a_line_break = |field: &Field| {
            let old = Field::root(&cut).follow(&field.pointer).str();
            old.is_some() && field.str().and_then(|new| new.strip_suffix('\n')) == old
        };
        let field = Field::root(&mended).descendants().find(gains_a_line_break);
        let Some((field, identity)) = field.zip(Identity::of(&cut).ok()) else { return Ok(false) };
        Ok(self.whole()?.contains(&(identity, field.pointer)))
    }

    fn whole(&self) -> Result<&HashSet<(Identity, PointerBuf)>> {
        if let Some(whole) = self.whole.get() {
            return Ok(whole);
        }
        let render = self.plain_render().map_err(|_may_quote_values| {
            let purpose = "to see which files end in a line break";
            let advice = "try again, or run `helm template` to see why";
            Unchecked(format!("cannot render the chart with no post-renderer, {purpose}; {advice}"))
        })?;
        let pieces = yaml::split(&render).into_iter().flatten();
        let values =
            pieces.flat_map(|piece| yaml::read(&format!("{}\n", piece.body), piece.syntax));
        let last_field = |object: Value| {
            let last = Field::root(&object).descendants().last()?;
            last.str()?.strip_suffix('\n')?;
            Some((Identity::of(&object).ok()?, last.pointer))
        };
        Ok(self.whole.get_or_init(|| values.filter_map(|read| last_field(read.value)).collect()))
    }

    fn plain_render(&self) -> Result<String> {
        let ask = |words: &[String]| {
            self.inputs.iter().try_for_each(|input| private_file::rewind(input))?;
            Helm::find().ask(words)
        };
        let Some(Ok(printed)) = self.dry_run.as_deref().map(ask) else {
            return ask(&self.template);
        };
        let json = printed.lines().find(|line| line.starts_with('{')).unwrap_or_default();
        let release: Value = serde_json::from_str(json)?;
        Ok(release["manifest"].as_str().context("Helm printed no manifest")?.into())
    }
}

/// Where `document` has the `-` of a `|-` or `>-` whose block may go on to its end.
fn strip_indicators(document: &str) -> Vec<usize> {
    let (mut found, mut least_indent, mut end) = (Vec::new(), usize::MAX, document.len());
    for line in document.split_inclusive('\n').rev() {
        end -= line.len();
        let (text, content) = (line.trim_end(), line.trim());
        let is_helms_own = least_indent == usize::MAX
            && (content.starts_with(keys::HELM_FILENAME) || content == "annotations:");
        if content.is_empty() || is_helms_own {
            continue;
        }
        let indent = text.len() - content.len();
        let header = text.strip_suffix('-').map(|rest| rest.trim_end_matches(char::is_numeric));
        if indent < least_indent && header.is_some_and(|header| header.ends_with(['|', '>'])) {
            found.push(end + text.len() - 1);
        }
        least_indent = least_indent.min(indent);
    }
    found.reverse();
    found
}
