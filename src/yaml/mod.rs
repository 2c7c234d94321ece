//! The only code that sees YAML text: it splits, reads, edits and verifies.
//!
//! Text means here what it means to kubectl. Nothing in this module knows the rest of the
//! crate, so the fuzz targets can include it as it is.

mod compose;
mod contain;
mod decode;
mod edit;
mod emit;
mod error;
mod flow_lines;
mod json;
mod line_edit;
mod locate;
mod outline;
mod paste;
mod read;
mod reading;
mod reconcile;
mod repair;
mod scalar;
mod sniff;
mod spans;
mod split;
mod syntax;
mod syntax_tree;
#[cfg(test)]
mod tests;

pub use decode::{BOM, decode};
pub use edit::{EditMethod, Edited, edit, edit_in_place, expand_aliases, rewrite};
pub use emit::{block, comment, inline};
pub use error::{Error, Problem, TextPosition};
pub use locate::locate;
pub use paste::{NO_BREAK_SPACE, stray_characters};
pub use read::{read, read_as_typed};
pub use reading::{AliasBudget, Anchors, Dropped, Reader, Reading};
pub use sniff::{may_hold, may_use_anchors, sniff};
pub use spans::{Spanned, spanned};
pub use split::{Piece, split};
pub use syntax::Syntax;

/// How deep maps and lists may nest.
pub const MAX_DEPTH: usize = 1000;

/// The line ending that `text` uses.
pub fn newline_of(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((line, _)) if line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
