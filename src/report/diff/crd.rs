//! Nobody reads a CRD's schema. What matters is its versions, and the fields that it loses.

use itertools::Itertools;
use serde_json::Value;

use crate::changeset::{FieldDiff, ObjectDiff};
use crate::manifest::{Field, Kind, Pointer};
use crate::report::detail::Detail;
use crate::report::palette::{Line, Tone};
use crate::report::words::{count, some_of};

/// Whether the field is a part of a schema, or holds one.
pub fn is_schema(object: &ObjectDiff, field: &FieldDiff) -> bool {
    let key = |depth: usize| field.path.get(depth).map(|token| token.decoded().into_owned());
    let is_in_versions = field.path.starts_with(Pointer::from_static("/spec/versions"));
    object.identity.is(Kind::CRD)
        && (field.path.is_root() || (is_in_versions && key(3).is_none_or(|key| key == "schema")))
}

pub fn summary(fields: &[&FieldDiff]) -> Vec<Line> {
    let (mut lines, mut inside) = (Vec::new(), Vec::new());
    for &field in fields {
        let [before, after] =
            [field.before.as_ref().unwrap_or(&Value::Null), &field.after].map(version_names);
        match field.path.count() {
            0 => lines.push((Tone::Added, format!("+ versions: {after}"))),
            1..=3 if after.is_empty() => lines.push((Tone::Removed, format!("- version {before}"))),
            1..=3 if before.is_empty() => lines.push((Tone::Added, format!("+ version {after}"))),
            1..=3 => lines.push((Tone::Context, format!("~ versions: {before} → {after}"))),
            _ => inside.push(field),
        }
    }
    let lost = inside.iter().copied().flat_map(lost_properties).collect_vec();
    if !lost.is_empty() {
        lines.push((
            Tone::Removed,
            format!("- the schema loses {}", some_of(lost, Detail::Grouped)),
        ));
    }
    if !inside.is_empty() {
        lines.push((Tone::Reason, format!("  # {} in the schema", count(inside.len(), "change"))));
    }
    lines
}

/// Of a whole CRD, of its list of versions, or of one version.
fn version_names(value: &Value) -> String {
    let versions = Field::root(value.pointer("/spec/versions").unwrap_or(value));
    versions
        .items()
        .chain([versions.clone()])
        .filter_map(|version| version.get("name").str())
        .join(", ")
}

/// Such as `v1 spec.replicas`.
fn lost_properties(field: &FieldDiff) -> Vec<String> {
    let (Some(before), Value::Null) = (&field.before, &field.after) else { return Vec::new() };
    let version = field.label.split(['[', ']']).nth(1).unwrap_or_default();
    let (mut steps, mut names, mut is_a_property) =
        (field.path.tokens().map(|token| token.decoded().into_owned()), Vec::new(), false);
    while let Some(step) = steps.next() {
        is_a_property = step == "properties";
        if is_a_property {
            let Some(name) = steps.next() else {
                let full_name = |(name, _): (&str, _)| {
                    format!(
                        "{version} {}",
                        names.iter().map(String::as_str).chain([name]).join(".")
                    )
                };
                return Field::root(before).entries().map(full_name).collect();
            };
            names.push(name);
        }
    }
    Vec::from_iter(is_a_property.then(|| format!("{version} {}", names.join("."))))
}
