//! Holds a custom resource against a CRD that the API server does not have yet. CEL rules and
//! formats are left out, so whatever is found here the server would reject too.

use serde_json::Value;

use crate::manifest::{Field, Kind, Object, Pointer};

pub struct Violation<'a> {
    pub field: Field<'a>,
    pub problem: SchemaProblem,
}

/// None of these quotes the resource's own value.
#[derive(thiserror::Error, Debug, PartialEq)]
pub enum SchemaProblem {
    #[error("unknown field")]
    Unknown,
    #[error("required value")]
    Missing,
    #[error("must be of type {0}")]
    Type(String),
    #[error("must be one of {0}")]
    Enum(String),
    #[error("must match {0}")]
    Pattern(String),
    #[error("is beyond its {0} of {1}")]
    Bound(&'static str, f64),
}

pub fn defines(crd: &Object, kind: Kind) -> bool {
    let spec = &crd.value()["spec"];
    spec["group"] == kind.group && spec["names"]["kind"] == kind.name
}

/// The schema of one version. It is null if `crd` lacks that version.
pub fn of_version<'a>(crd: &'a Object, version: &str) -> &'a Value {
    let version = crd.root().at("spec.versions").item_named(version);
    version.map_or(&Value::Null, |version| &version.value["schema"]["openAPIV3Schema"])
}

/// Whether `schema` names the field at `pointer`, and does not merely let it pass.
pub fn describes(schema: &Value, pointer: &Pointer) -> bool {
    let found = pointer.tokens().try_fold(schema, |schema, token| {
        let named = schema["properties"].get(&*token.decoded());
        named.or(schema.get("items")).or(schema.get("additionalProperties"))
    });
    found.is_some_and(|schema| schema.is_object())
}

/// `None` if `crd` does not serve the resource's version.
pub fn violations<'a>(crd: &Object, resource: &'a Object) -> Option<Vec<Violation<'a>>> {
    let version = crd.root().at("spec.versions").item_named(resource.version())?.value;
    let mut found = Vec::new();
    check(&version["schema"]["openAPIV3Schema"], &resource.root(), &mut found);
    (version["served"] != false).then_some(found)
}

fn check<'a>(schema: &Value, field: &Field<'a>, found: &mut Vec<Violation<'a>>) {
    if let Some(problem) = problem(schema, field.value) {
        return found.push(Violation { field: field.clone(), problem });
    }
    let is_object = field.pointer.is_root() || schema["x-kubernetes-embedded-resource"] == true;
    let is_exempt = |key: &str| {
        (is_object && matches!(key, "apiVersion" | "kind" | "metadata"))
            || (field.pointer.is_root() && key == "status")
    };
    let required = if field.value.is_object() { schema["required"].as_array() } else { None };
    for key in required.into_iter().flatten().filter_map(Value::as_str) {
        let property = &schema["properties"][key];
        let is_given = field.get(key).is_set() || (field.has(key) && property["nullable"] == true);
        if !is_given && !is_exempt(key) && property["default"].is_null() {
            found.push(Violation { field: field.get(key), problem: SchemaProblem::Missing });
        }
    }
    field.items().for_each(|item| check(&schema["items"], &item, found));
    for (key, child) in field.entries().filter(|(key, child)| child.is_set() && !is_exempt(key)) {
        match schema["properties"].get(key).or(schema.get("additionalProperties")) {
            Some(schema) => check(schema, &child, found),
            None if schema.get("type").is_none() => {}
            None if schema["x-kubernetes-preserve-unknown-fields"] == true => {}
            None => found.push(Violation { field: child, problem: SchemaProblem::Unknown }),
        }
    }
}

fn problem(schema: &Value, value: &Value) -> Option<SchemaProblem> {
    let fits = |name: &&str| match *name {
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "number" => value.is_number(),
        "array" => value.is_array(),
        _ => value.is_object(),
    };
    if let Some(name) = schema["type"].as_str().filter(|name| !value.is_null() && !fits(name)) {
        return Some(SchemaProblem::Type(name.into()));
    }
    if schema["enum"].as_array().is_some_and(|all| value.is_string() && !all.contains(value)) {
        return Some(SchemaProblem::Enum(schema["enum"].to_string()));
    }
    if let Some((pattern, text)) = schema["pattern"].as_str().zip(value.as_str())
        && regex_lite::Regex::new(pattern).is_ok_and(|regex| !regex.is_match(text))
    {
        return Some(SchemaProblem::Pattern(pattern.into()));
    }
    let (size, least, most) = match value {
        Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength"),
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems"),
        _ => (value.as_f64()?, "minimum", "maximum"),
    };
    let bound = |name| Some((name, schema[name].as_f64()?));
    let broken =
        bound(least).filter(|bound| size < bound.1).or(bound(most).filter(|bound| size > bound.1));
    broken.map(|(name, bound)| SchemaProblem::Bound(name, bound))
}
