//! Findings and errors, for people and for scripts.

mod console;
mod text;

pub use console::Console;
