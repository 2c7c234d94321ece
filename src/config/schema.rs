//! The config's JSON Schema, for editors.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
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

/// Labels or annotations. Their values are taken as typed, so they need no quotes.
pub struct KeysAsTyped;

impl JsonSchema for KeysAsTyped {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "KeysAsTyped".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "additionalProperties": {"type": ["string", "number", "boolean"]}})
    }
}
