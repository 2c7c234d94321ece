//! The storage rule on a resource made from each schema of datreeio/CRDs-catalog.
//! `$UNCLOBBER_SCHEMAS` names a checkout of it.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::support::*;

/// One class field, with the schema of each map or list on the way to it.
struct ClassField<'a> {
    steps: Vec<(&'a str, &'a Value)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Result {
    Set,
    Refused,
    Silent,
}

impl<'a> ClassField<'a> {
    fn all(schema: &'a Value, steps: &[(&'a str, &'a Value)], found: &mut Vec<Self>) {
        let fields = schema["properties"].as_object().into_iter().flatten();
        let fields = fields.map(|(key, child)| (key.as_str(), child));
        let others = [("[]", &schema["items"]), ("*", &schema["additionalProperties"])];
        for (key, child) in fields.chain(others).filter(|(_, child)| child.is_object()) {
            let (name, steps) =
                (key.to_lowercase().replace(['_', '-'], ""), [steps, &[(key, schema)]].concat());
            let is_a_class = name.ends_with("storageclass") || name.ends_with("storageclassname");
            match is_a_class && child["type"] == "string" {
                true => found.push(Self { steps }),
                false => Self::all(child, &steps, found),
            }
        }
    }

    fn path(&self) -> String {
        format!("spec.{}", self.steps.iter().map(|step| step.0).join(".")).replace(".[]", "[]")
    }

    /// A `spec` that asks for this one thing, and names `class` for it.
    fn spec(&self, class: Option<&str>) -> Value {
        let mut value = json!(class);
        for (depth, (key, schema)) in self.steps.iter().rev().enumerate() {
            value = match *key {
                "[]" => json!([value]),
                "*" => json!({"one": value}),
                _ => {
                    let mut map = settings(schema, depth == 0);
                    map.extend((!value.is_null()).then(|| (key.to_string(), value)));
                    map.into()
                }
            };
        }
        value
    }
}

/// What switches a block on and, beside the class, what gives it a size.
fn settings(schema: &Value, with_sizes: bool) -> Map<String, Value> {
    let setting = |(key, child): (&String, &Value)| {
        let (name, kind) = (key.to_lowercase(), child["type"].as_str());
        let lasting = child["enum"].as_array().into_iter().flatten().find(|choice| {
            let choice = choice.to_string().to_lowercase();
            choice.contains("persistent") || choice.starts_with("\"pv")
        });
        let is_a_size = ["size", "capacity", "storage"].iter().any(|end| name.ends_with(end));
        let value = match kind {
            _ if lasting.is_some() => lasting?.clone(),
            Some("boolean") if name.ends_with("enabled") || name.ends_with("persistence") => {
                json!(true)
            }
            _ if !with_sizes => return None,
            Some("string") | None if is_a_size && child["enum"].is_null() => json!("10Gi"),
            _ if name == "requests" => json!({"storage": "10Gi"}),
            _ if name == "resources" || name.ends_with("requirements") => {
                let is_of_a_volume =
                    name != "resources" || schema["properties"]["accessModes"].is_object();
                is_of_a_volume.then(|| json!({"requests": {"storage": "10Gi"}}))?
            }
            _ => return None,
        };
        Some((key.clone(), value))
    };
    schema["properties"].as_object().into_iter().flatten().filter_map(setting).collect()
}

/// Each field gets a resource of its own.
fn results(api: &str, kind: &str, fields: &[ClassField], specs: &[Value]) -> Vec<Result> {
    let resource = |(index, spec)| json!({"apiVersion": api, "kind": kind, "metadata": {"name": format!("r{index}")}, "spec": spec});
    let input = specs.iter().enumerate().map(resource).join("\n---\n");
    let plan = unclobber("plan -o json -n shop --storage-class fast --allow-unmatched").on(input);
    let plan: Value = serde_json::from_str(&plan.stdout).expect(&plan.stderr);
    let result = |index: usize| {
        // CloudNativePG prefers the field beside the template.
        let path = fields[index].path().replace("pvcTemplate.storageClassName", "storageClass");
        let pointer = path.replace("[]", ".0").replace('*', "one").replace('.', "/");
        let sets_it =
            |operation: &Value| pointer.starts_with(&operation["path"].as_str().unwrap()[1..]);
        let has = |list: &str, is_it: &dyn Fn(&Value) -> bool| {
            plan[list]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["name"] == format!("r{index}") && is_it(it))
        };
        if has("findings", &|finding| finding["severity"] == "error") {
            Result::Refused
        } else if has("changes", &|change| change["patch"].as_array().unwrap().iter().any(sets_it))
        {
            Result::Set
        } else {
            Result::Silent
        }
    };
    (0..specs.len()).map(result).collect()
}

/// The catalog has kinds in lower case only.
fn spelt(group: &str, kind: &str, rows: &[Value]) -> String {
    let kinds =
        rows.iter().filter(|row| row["group"] == group).filter_map(|row| row["kind"].as_str());
    kinds.into_iter().find(|known| known.eq_ignore_ascii_case(kind)).unwrap_or(kind).into()
}

pub fn survey() {
    let labels = objects(&testdata("operators/catalog-labels.yaml")).remove(0);
    let (rows, pattern) = (catalog_rows(), super::folder("UNCLOBBER_SCHEMAS").join("*/*_v*.json"));
    let (mut volumes, mut lookalikes, mut schemas) = (Vec::new(), Vec::new(), 0);
    for file in glob::glob(pattern.to_str().unwrap()).unwrap().flatten() {
        let group = file.parent().unwrap().file_name().unwrap().to_str().unwrap();
        let (kind, version) = file.file_stem().unwrap().to_str().unwrap().rsplit_once('_').unwrap();
        let schema: Value =
            serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap_or_default();
        let mut fields = Vec::new();
        ClassField::all(&schema["properties"]["spec"], &[], &mut fields);
        schemas += 1;
        if fields.is_empty() {
            continue;
        }
        let name = |field: &ClassField| format!("{group}/{kind} {}", field.path());
        let is_among = |label: &str, field: &ClassField| {
            let mut globs = labels[label].as_array().unwrap().iter().filter_map(Value::as_str);
            globs.any(|it| glob::Pattern::new(it).unwrap().matches(&name(field)))
        };
        let is_a_lookalike = |field: &ClassField| is_among("lookalikes", field);
        let spec = |field: &ClassField| {
            let names_one = is_a_lookalike(field) || is_among("askedForByTheClass", field);
            let mut spec = field.spec(names_one.then_some("cold"));
            json_patch::merge(&mut spec, labels["switches"].get(name(field)).unwrap_or(&json!({})));
            spec
        };
        let specs = fields.iter().map(spec).collect_vec();
        let found =
            results(&format!("{group}/{version}"), &spelt(group, kind, &rows), &fields, &specs);
        for (field, result) in fields.iter().zip(found) {
            let list = if is_a_lookalike(field) { &mut lookalikes } else { &mut volumes };
            list.push((name(field), result));
        }
    }
    let with = |list: &[(String, Result)], result| {
        list.iter().filter(|it| it.1 == result).map(|it| it.0.clone()).unique().collect_vec()
    };
    let [set, refused, missed] =
        [Result::Set, Result::Refused, Result::Silent].map(|it| with(&volumes, it));
    let [touched, stopped, left] =
        [Result::Set, Result::Refused, Result::Silent].map(|it| with(&lookalikes, it));
    println!(
        "{schemas} schemas. Volume classes: {} set, {} refused, {} missed in silence",
        set.len(),
        refused.len(),
        missed.len()
    );
    println!(
        "Lookalikes: {} left, {} touched, {} refused",
        left.len(),
        touched.len(),
        stopped.len()
    );
    println!("Refused:\n{}", refused.join("\n"));
    assert_eq!(
        [missed, touched, stopped].map(|list| list.join("\n")).join("\n---\n"),
        "\n---\n\n---\n"
    );
    assert!(set.len() * 100 >= (set.len() + refused.len()) * 95);
}
