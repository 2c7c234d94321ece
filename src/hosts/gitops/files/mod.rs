//! The files of the checkout, which is not trusted. A renderer gets a copy of those that it needs,
//! and no others. So an app whose files are the same in two commits renders the same.

mod checkouts;
mod git;
mod inputs;
mod tree;

pub use checkouts::{Checkouts, CommitSide};
pub use inputs::Inputs;
pub use tree::{Entry, FileTree, join};
