//! The two ways in which a document can be written.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Syntax {
    Yaml,
    Json,
}
