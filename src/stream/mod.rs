//! Joins text to objects: which document each object came from, and the text that goes out.

mod item_by_item;
mod load;
mod locate;
mod render;
mod tree;

use std::fmt;

use crate::yaml::{Piece, TextPosition};
pub use load::Parse;
use tree::Tree;

/// Editing a document costs about as much as reading it this many times.
const READS_AN_EDIT: usize = 2;

/// One input, decoded.
#[derive(Default)]
pub struct Source {
    /// A path, or else what it is, such as `stdin`.
    pub name: String,
    pub is_file: bool,
    pub text: String,
}

impl Source {
    /// The text in a form that can stand between two `---` lines. JSON objects in a row cannot.
    pub fn as_yaml(&self) -> String {
        let documents = if self.text.trim_start().starts_with('{') {
            crate::yaml::split(&self.text).ok()
        } else {
            None
        };
        let values: Option<Vec<_>> = documents.and_then(|pieces| {
            pieces.iter().map(|piece| crate::yaml::read(piece.body, piece.syntax).ok()).collect()
        });
        values.map_or(self.text.clone(), |values| {
            itertools::join(
                values.iter().map(|reading| crate::yaml::block(&reading.value)),
                "---\n",
            )
        })
    }
}

/// The documents of all inputs, in order. Their values are in [`crate::manifest::Objects`].
pub struct Stream<'a> {
    documents: Vec<Document<'a>>,
}

struct Document<'a> {
    place: SourcePiece<'a>,
    content: Content,
}

enum Content {
    /// Comments, or nothing.
    Empty,
    /// An object that concerns no rule, and so is neither parsed nor validated.
    Unread,
    /// The lines that Helm prints when it pulls a chart.
    Chatter,
    Objects(ReadObjects),
}

struct ReadObjects {
    tree: Tree,
    /// Where the text can be cut into one piece for each item of a list.
    item_offsets: Vec<usize>,
    flaw: Option<Flaw>,
}

/// Why a document cannot go out as it came, even if no rule changes it.
#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    /// It has aliases to anchors in another document.
    Borrows,
    /// It starts like JSON but is not, so kubectl fails on it.
    AlmostJson,
}

#[derive(Clone, Copy)]
struct SourcePiece<'a> {
    source: &'a Source,
    piece: Piece<'a>,
}

impl SourcePiece<'_> {
    /// Names a byte of this document by its line in the whole input.
    fn at(&self, offset: usize) -> impl fmt::Display {
        let TextPosition { line, column } = TextPosition::of(offset, self.piece.body);
        let line = self.piece.lines_before + line;
        let template = self.piece.template().map(|file| format!(" (from {file})"));
        let (name, template) = (&self.source.name, template.unwrap_or_default());
        format!("{name}, line {line}, column {column}{template}")
    }

    /// The offset of the document's first line that is no comment.
    fn start(&self) -> usize {
        self.piece.body.len() - self.piece.content().len()
    }
}
