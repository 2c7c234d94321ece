//! Objects back to text. An untouched document keeps its bytes.

use std::borrow::Cow;

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::{Content, Document, Flaw, READS_AN_EDIT, ReadObjects, Stream, item_by_item};
use crate::findings::{Finding, Id};
use crate::manifest::{Object, Objects};
use crate::support::parallel;
use crate::yaml::{self, BOM, EditMethod, Edited, Syntax};

/// A document on its way out.
struct OutputPart<'a> {
    separator: &'a str,
    chunks: Vec<Cow<'a, str>>,
    method: EditMethod,
}

impl<'a> Stream<'a> {
    /// The output in chunks, most of which are slices of the input.
    pub fn render(
        &self,
        objects: &Objects,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<Cow<'a, str>>> {
        let syntax = self.syntax();
        let first: Vec<_> = objects.ahead_of(None).into_iter().map(Object::value).collect();
        let starts_with_mark =
            self.documents.first().is_some_and(|d| d.place.source.text.starts_with(BOM));
        let mut output = Chunks::new(syntax, if starts_with_mark { BOM } else { "" });
        let cost = |(_, document): &(usize, &Document)| match &document.content {
            Content::Objects(read) if read.tree.is_touched(objects) => {
                document.place.piece.body.len() * READS_AN_EDIT
            }
            _ => 0,
        };
        let numbered: Vec<_> = self.documents.iter().enumerate().collect();
        let rendered = parallel::map(&numbered, cost, |(number, document)| {
            document.render(objects, if *number == 0 { &first } else { &[] }, syntax)
        });
        for (document, parts) in self.documents.iter().zip(rendered) {
            let (place, start) = (document.place, document.place.start());
            for part in parts.map_err(|error| anyhow!("{}: {error}", place.at(start)))? {
                if part.method == EditMethod::Rewritten {
                    let message = "could not be edited in place, so unclobber has written the whole document again";
                    let note = Finding::note(Id::RewrittenDocument, message)
                        .advise("its values are verified, but its comments and quoting are gone");
                    findings.push(place.mark(start, note));
                }
                output.push(part);
            }
        }
        Ok(output.chunks)
    }

    /// JSON if the input is JSON throughout, with no `---`.
    fn syntax(&self) -> Syntax {
        let mut pieces = self.documents.iter().map(|document| document.place.piece);
        let is_json =
            pieces.all(|piece| piece.syntax == Syntax::Json && piece.separator.is_empty());
        if is_json { Syntax::Json } else { Syntax::Yaml }
    }
}

impl<'a> Document<'a> {
    /// This document and the new ones ahead of it, in a stream of `syntax`.
    fn render(
        &self,
        objects: &Objects,
        first: &[&Value],
        syntax: Syntax,
    ) -> Result<Vec<OutputPart<'a>>, yaml::Error> {
        let piece = self.place.piece;
        let (ahead, own) = match &self.content {
            Content::Empty | Content::Unread => (Vec::new(), Some(self.as_it_came())),
            Content::Chatter => (Vec::new(), None),
            Content::Objects(read) => {
                (read.tree.ahead(objects), self.edited(read, objects, syntax)?)
            }
        };
        // With its workload's `# Source:` line, `helm template --show-only` shows a new object.
        let newline = yaml::newline_of(piece.body);
        let model = match (syntax, piece.template()) {
            (Syntax::Json, _) => format!("{}{newline}", piece.body.trim_end()),
            (Syntax::Yaml, Some(template)) => format!("# Source: {template}{newline}"),
            (Syntax::Yaml, None) => newline.into(),
        };
        let separator = if piece.separator.is_empty() { "" } else { separator_for(newline) };
        let new = first.iter().chain(&ahead).map(|value| {
            let chunks = vec![yaml::rewrite(&model, syntax, value)?.into()];
            Ok(OutputPart { separator, chunks, method: EditMethod::InPlace })
        });
        new.chain(own.map(Ok)).collect()
    }

    fn as_it_came(&self) -> OutputPart<'a> {
        self.with_body(vec![self.place.piece.body.into()], EditMethod::InPlace)
    }

    fn with_body(&self, chunks: Vec<Cow<'a, str>>, method: EditMethod) -> OutputPart<'a> {
        OutputPart { separator: self.place.piece.separator, chunks, method }
    }

    fn edited(
        &self,
        read: &ReadObjects,
        objects: &Objects,
        syntax: Syntax,
    ) -> Result<Option<OutputPart<'a>>, yaml::Error> {
        let piece = self.place.piece;
        // Among YAML documents kubectl reads JSON as YAML, which lacks two of its escapes.
        let is_misread = piece.syntax != syntax && yaml::read(piece.body, syntax).is_err();
        let flaw = if is_misread { Some(Flaw::AlmostJson) } else { read.flaw };
        if flaw.is_none() && !read.tree.is_touched(objects) {
            return Ok(Some(self.as_it_came()));
        }
        if flaw.is_none()
            && let Some(chunks) = item_by_item::edit(piece.body, read, objects)
        {
            return Ok(Some(self.with_body(chunks, EditMethod::InPlace)));
        }
        let Some(wanted) = read.tree.value(objects) else { return Ok(None) };
        let Edited { text, method } = match flaw {
            None => yaml::edit(piece.body, piece.syntax, read.tree.as_read(objects), &wanted)?,
            Some(Flaw::Borrows) => yaml::expand_aliases(piece.body, &wanted)?,
            Some(Flaw::AlmostJson) => Edited {
                text: yaml::rewrite(piece.body, Syntax::Yaml, &wanted)?,
                method: EditMethod::InPlace,
            },
        };
        // A copy, since the text has grown by doubling, and all of the output is held at once.
        Ok(Some(self.with_body(vec![text.as_str().to_owned().into()], method)))
    }
}

struct Chunks<'a> {
    chunks: Vec<Cow<'a, str>>,
    syntax: Syntax,
    is_started: bool,
}

impl<'a> Chunks<'a> {
    fn new(syntax: Syntax, start: &'a str) -> Self {
        Self { chunks: vec![start.into()], syntax, is_started: false }
    }

    fn push(&mut self, part: OutputPart<'a>) {
        let newline = yaml::newline_of(&part.chunks[0]);
        if std::mem::replace(&mut self.is_started, true) && self.syntax == Syntax::Yaml {
            if self
                .chunks
                .iter()
                .rfind(|chunk| !chunk.is_empty())
                .is_some_and(|last| !last.ends_with('\n'))
            {
                self.chunks.push(newline.into());
            }
            if !part.separator.starts_with("---") {
                self.chunks.push(separator_for(newline).into());
            }
        }
        self.chunks.push(part.separator.into());
        self.chunks.extend(part.chunks);
    }
}

fn separator_for(newline: &str) -> &'static str {
    if newline == "\n" { "---\n" } else { "---\r\n" }
}
