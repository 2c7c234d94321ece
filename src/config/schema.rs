//! The config's JSON Schema, for editors.

use std::collections::HashMap;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use super::Config;

/// Draft 7, which every YAML language server reads.
pub fn schema() -> String {
    let unwrap_lines = |schema: &mut Schema| {
        if let Some(Value::String(description)) = schema.get_mut("description") {
            *description = description.replace('\n', " ");
        }
    };
    let generator =
        SchemaSettings::draft07().with_transform(RecursiveTransform(unwrap_lines)).into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Config>().as_value())
}

/// A map of labels or annotations. Its values are taken as typed, so they need no quotes.
pub type KeysAsTyped = HashMap<String, AsTyped>;

#[derive(JsonSchema)]
#[schemars(inline, extend("type" = ["string", "number", "boolean"]))]
pub struct AsTyped;
