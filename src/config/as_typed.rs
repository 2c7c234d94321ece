//! How the schema describes a map of labels or annotations.

use std::collections::HashMap;

use schemars::JsonSchema;

/// A map of labels or annotations. Its values are taken as typed, so they need no quotes.
pub type KeysAsTyped = HashMap<String, AsTyped>;

#[derive(JsonSchema)]
#[schemars(inline, extend("type" = ["string", "number", "boolean"]))]
pub struct AsTyped;
