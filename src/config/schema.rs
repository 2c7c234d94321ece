//! The config's JSON Schema, for editors.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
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
