//! Changes a document's text until it reads as the wanted value.
//!
//! The editor is told no paths. Each round it reads the text, and fixes what still differs:
//! so an edit that leaks through an anchor is undone at the alias in the next round, and the
//! last round is the proof that the result is right.

use std::borrow::Cow;

use memchr::memmem;
use serde_json::Value;

use super::reconcile::{Layout, Merges, Reconciler};
use super::syntax::Syntax;
use super::{Error, Problem, contain, emit, json, line_edit, newline_of, read};

/// Enough for a chain of anchors that alias one another.
const ROUNDS: usize = 8;

#[derive(Debug)]
pub struct Edited {
    pub text: String,
    pub method: EditMethod,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EditMethod {
    InPlace,
    /// Written anew from the value, without its comments and quoting.
    Rewritten,
}

/// `current` is what `text` reads as. A caller who knows that spares a parse.
pub fn edit(
    text: &str,
    syntax: Syntax,
    current: Option<&Value>,
    wanted: &Value,
) -> Result<Edited, Error> {
    let in_place = match syntax {
        Syntax::Yaml => edit_in_place(text, current, wanted),
        Syntax::Json => {
            reformat(text, wanted).or_else(|| converge(text, syntax, Layout::Json, wanted))
        }
    };
    match in_place {
        Some(text) => Ok(Edited { text, method: EditMethod::InPlace }),
        None => Ok(Edited { text: rewrite(text, syntax, wanted)?, method: EditMethod::Rewritten }),
    }
}

pub fn edit_in_place(text: &str, current: Option<&Value>, wanted: &Value) -> Option<String> {
    let read_again = || read(text, Syntax::Yaml).ok().map(|reading| Cow::Owned(reading.value));
    (current.map(Cow::Borrowed).or_else(read_again))
        .and_then(|current| edit_lines(text, current, wanted))
        .or_else(|| edit_whole(text, wanted))
}

/// The quick way. It takes one round, so it gives up where an edit leaks through an anchor.
pub(super) fn edit_lines(text: &str, current: Cow<Value>, wanted: &Value) -> Option<String> {
    let edited =
        contain::panics(|| line_edit::edit(&with_last_line_ended(text), &current, wanted))??;
    // The proof needs as much memory again.
    drop(current);
    (read(&edited, Syntax::Yaml).ok()?.value == *wanted && is_one_document(&edited))
        .then_some(edited)
}

pub(super) fn edit_whole(text: &str, wanted: &Value) -> Option<String> {
    let attempt = |layout| converge(text, Syntax::Yaml, layout, wanted);
    attempt(Layout::Block).or_else(|| attempt(Layout::Inline))
}

/// Writes `wanted` anew, with the line endings and opening comments of `model`.
pub fn rewrite(model: &str, syntax: Syntax, wanted: &Value) -> Result<String, Error> {
    let text = match syntax {
        Syntax::Json => json::format_like(model, wanted),
        Syntax::Yaml => {
            let is_one_line = |text: &str| !text.trim_end().contains(emit::needs_escape);
            let is_comment =
                |line: &&str| line.starts_with('#') && line.ends_with('\n') && is_one_line(line);
            let comments: String = model.split_inclusive('\n').take_while(is_comment).collect();
            comments + &emit::block(wanted).replace('\n', newline_of(model))
        }
    };
    match read(&text, syntax) {
        Ok(reading) if reading.value == *wanted => Ok(text),
        Err(error @ Error { problem: Problem::TooDeep, .. }) => Err(error),
        _ => Err(Problem::Unverified.at(0)),
    }
}

/// Replaces the aliases to earlier documents, so that the text stands alone.
pub fn expand_aliases(text: &str, wanted: &Value) -> Result<Edited, Error> {
    let detached = contain::panics(|| super::syntax_tree::null_foreign_aliases(text)).flatten();
    match detached.and_then(|text| edit_in_place(&text, None, wanted)) {
        Some(text) => Ok(Edited { text, method: EditMethod::InPlace }),
        None => {
            Ok(Edited { text: rewrite(text, Syntax::Yaml, wanted)?, method: EditMethod::Rewritten })
        }
    }
}

/// JSON that a program wrote is best edited by writing it the same way again.
fn reformat(text: &str, wanted: &Value) -> Option<String> {
    let current = read(text, Syntax::Json).ok()?.value;
    (json::format_like(text, &current) == text).then(|| rewrite(text, Syntax::Json, wanted).ok())?
}

fn converge(text: &str, syntax: Syntax, layout: Layout, wanted: &Value) -> Option<String> {
    let mut text = with_last_line_ended(text).into_owned();
    for round in 0..ROUNDS {
        let current = read(&text, syntax).ok()?.value;
        if current == *wanted {
            return is_one_document(&text).then_some(text);
        }
        let merges = if round < ROUNDS / 2 { Merges::Keep } else { Merges::Expand };
        text = contain::panics(|| Reconciler::run(&text, layout, merges, &current, wanted))??;
    }
    None
}

fn with_last_line_ended(text: &str) -> Cow<'_, str> {
    if text.ends_with('\n') { text.into() } else { format!("{text}{}", newline_of(text)).into() }
}

/// The editor may turn a lone CR into a newline, and so make a separator.
fn is_one_document(text: &str) -> bool {
    memmem::find(text.as_bytes(), b"\n---").is_none()
}
