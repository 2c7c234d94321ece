//! Sets, changes and drops each optional scalar field, and compares `diff --ask-server never` with
//! what the real apply does. The fields come from the server's own OpenAPI documents. A struct that
//! several kinds share, such as `Container`, is tested once.

use std::collections::{BTreeMap, HashSet};

use itertools::{Itertools, iproduct};
use serde::Deserialize;
use serde_json::{Value, json};

use super::upgrades::case::APPLIERS;
use crate::support::applier::Applier;
use crate::support::cluster::Cluster;
use crate::support::*;

/// `testdata/optional-fields.yaml`, which explains each key.
#[derive(Deserialize)]
struct Plan {
    objects: Vec<Value>,
    always: BTreeMap<String, Value>,
    beside: BTreeMap<String, Vec<Value>>,
    elsewhere: BTreeMap<String, Value>,
    values: BTreeMap<String, Vec<Value>>,
    untested: BTreeMap<String, String>,
    disagreements: BTreeMap<String, String>,
}

/// One optional field, such as `Probe.timeoutSeconds`.
struct Optional {
    name: String,
    /// From the object down to the field. A list stands for its first item.
    steps: Vec<(String, Value)>,
    object: Value,
}

struct Change {
    what: String,
    name: String,
    before: Value,
    after: Value,
}

#[test]
#[ignore = "needs scripts/test"]
fn the_prediction_is_what_the_server_does() {
    compare(|field, applier| field % 15 == 3 * applier);
}

/// `is_picked` takes the numbers of a field and of an applier.
pub fn compare(is_picked: fn(usize, usize) -> bool) {
    let plan: Plan = serde_yaml::from_str(&testdata("optional-fields.yaml")).unwrap();
    let cluster = Cluster::new().with_classes();
    let schemas = Schemas::of(&cluster, &plan);
    let mut fields = Vec::new();
    for object in &plan.objects {
        schemas.collect(&schemas.of_kind(object), &[], object, &mut fields);
    }
    let fields = fields.into_iter().unique_by(|field| field.name.clone());
    let fields = fields.filter(|field| !plan.untested.contains_key(&field.name)).enumerate();
    let fields = fields
        .filter(|(number, _)| (0..APPLIERS.len()).any(|applier| is_picked(*number, applier)))
        .collect_vec();
    let (versions, mut wrong) = valid_versions(&cluster, &schemas, &fields);
    // The server gives out the lowest ports last, so no other Service gets one of these by chance.
    let mut free_node_ports = 30003..30060;
    for (position, applier) in APPLIERS.into_iter().enumerate() {
        let mut changes = Vec::new();
        for ((number, field), versions) in
            fields.iter().zip(&versions).filter(|((number, _), _)| is_picked(*number, position))
        {
            for (verb, from, to) in
                [("set", 0, 1), ("change", 1, 2), ("drop", 1, 0), ("drop", 2, 0)]
            {
                let Some((before, after)) = versions.get(from).zip(versions.get(to)) else {
                    continue;
                };
                let name = format!("f{number}-{verb}-{from}x");
                let what = format!("{applier} {verb} {}", field.name);
                let (mut before, mut after) = (named(before, &name), named(after, &name));
                // A node port can be in only one Service of the cluster.
                for planned in ["odePort\":30001", "odePort\":30002"] {
                    if json!([before, after]).to_string().contains(planned) {
                        let own = format!("odePort\":{}", free_node_ports.next().unwrap());
                        before = replaced(&before, planned, &own);
                        after = replaced(&after, planned, &own);
                    }
                }
                changes.push(Change { what, before, after, name });
            }
        }
        wrong.extend(changes.chunks(400).flat_map(|changes| disagreements(applier, changes)));
    }
    wrong.retain(|line| {
        !plan.disagreements.keys().any(|listed| line.split(':').next().unwrap().contains(listed))
    });
    assert!(wrong.is_empty(), "{} fields:\n{}", fields.len(), wrong.join("\n"));
}

fn disagreements(applier: &str, changes: &[Change]) -> Vec<String> {
    let cluster = Cluster::new();
    let real = Applier { cluster: &cluster, name: applier, is_strict: false };
    let before = stream(changes.iter().map(|change| &change.before));
    let after = stream(changes.iter().map(|change| &change.after));
    real.apply(&before).unwrap();
    let old_state = diff::state(real, &after);
    // A fix would make the diff one of another manifest.
    let fixing =
        ["lost-metadata", "claim-template", "bound-claim", "overwritten-field", "env-source"];
    let allow = fixing.iter().map(|id| format!("--allow {id}")).join(" ");
    let report = real
        .unclobber("diff --context local --ask-server never -o json")
        .args(&allow)
        .on(&after)
        .stdout;
    let errors = real.apply(&after).err().unwrap_or_default();
    let wrong = diff::mismatches(&report, &old_state, &diff::state(real, &after));
    cluster.command("kubectl delete --wait=false namespace").arg(&cluster.namespace).run();
    let accepted = changes.iter().filter(|change| !errors.contains(&change.name)).collect_vec();
    println!(
        "{applier}: {} changes, of which the server accepts {}",
        changes.len(),
        accepted.len()
    );
    assert!(accepted.len() * 2 > changes.len(), "{errors}");
    let of_change = |change: &Change| {
        let line = wrong.iter().find(|line| line.contains(&format!("\"{}\":", change.name)))?;
        Some(format!("{}: {line}", change.what))
    };
    accepted.into_iter().filter_map(of_change).collect()
}

/// For each field: an object without it, and with up to two values, that the server accepts. Also
/// a line for each field that has none.
fn valid_versions(
    cluster: &Cluster,
    schemas: &Schemas,
    fields: &[(usize, Optional)],
) -> (Vec<Vec<Value>>, Vec<String>) {
    let attempts = fields.iter().map(|(_, field)| schemas.attempts(field)).collect_vec();
    let all = attempts.iter().flatten().flatten().unique().collect_vec();
    let named_all = all
        .iter()
        .enumerate()
        .map(|(number, object)| named(object, &format!("try{number}x")))
        .collect_vec();
    let created = cluster
        .kubectl("create --dry-run=server --validate=false -o name -f -")
        .on(stream(named_all.iter()));
    let names: HashSet<_> =
        created.stdout.lines().map(|line| line.rsplit('/').next().unwrap()).collect();
    let valid: HashSet<_> = all
        .iter()
        .enumerate()
        .filter(|(number, _)| names.contains(&*format!("try{number}x")))
        .map(|(_, object)| *object)
        .collect();
    let best = |attempts: &Vec<Vec<Value>>| {
        let usable = attempts.iter().filter(|versions| valid.contains(&versions[0]));
        let usable = usable.map(|versions| {
            versions.iter().filter(|object| valid.contains(object)).take(3).cloned().collect_vec()
        });
        usable.rev().max_by_key(Vec::len).unwrap_or_default()
    };
    let versions = attempts.iter().map(best).collect_vec();
    let lacking = fields.iter().zip(&versions).filter(|(_, versions)| versions.len() < 2);
    let lacking = lacking
        .map(|((_, field), versions)| {
            format!("{} has {} valid versions: add to the plan", field.name, versions.len())
        })
        .collect();
    (versions, lacking)
}

struct Schemas<'a> {
    by_name: serde_json::Map<String, Value>,
    plan: &'a Plan,
}

impl<'a> Schemas<'a> {
    fn of(cluster: &Cluster, plan: &'a Plan) -> Self {
        let document = |version: &str| {
            let path =
                format!("/openapi/v3/{}/{version}", if version == "v1" { "api" } else { "apis" });
            let document: Value =
                serde_json::from_str(&cluster.kubectl("get --raw").arg(path).run().ok()).unwrap();
            document["components"]["schemas"].as_object().unwrap().clone()
        };
        let versions =
            plan.objects.iter().map(|object| object["apiVersion"].as_str().unwrap()).unique();
        Self { by_name: versions.flat_map(document).collect(), plan }
    }

    fn of_kind(&self, object: &Value) -> Value {
        let kind = object["kind"].as_str().unwrap();
        let name = self.by_name.keys().find(|name| name.ends_with(&format!(".{kind}"))).unwrap();
        self.resolved(&json!({"$ref": name}))
    }

    /// With the referenced schema in place, and its short name as `name`.
    fn resolved(&self, schema: &Value) -> Value {
        if schema["type"] == "array" {
            return json!({"type": "array", "items": self.resolved(&schema["items"])});
        }
        let Some(reference) = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str())
        else {
            return schema.clone();
        };
        let mut resolved = self.by_name[reference.rsplit('/').next().unwrap()].clone();
        resolved["name"] = reference.rsplit('.').next().into();
        resolved
    }

    fn collect(
        &self,
        schema: &Value,
        steps: &[(String, Value)],
        object: &Value,
        found: &mut Vec<Optional>,
    ) {
        let holder = schema["name"].as_str().unwrap_or_default();
        for (key, child) in schema["properties"].as_object().into_iter().flatten() {
            let is_required = schema["required"]
                .as_array()
                .is_some_and(|required| required.contains(&json!(key)));
            let (child, name) = (self.resolved(child), format!("{holder}.{key}"));
            let steps = [steps, &[(key.clone(), child.clone())]].concat();
            match child["type"].as_str() {
                _ if ["apiVersion", "kind", "status"].contains(&&**key)
                    && schema["properties"]["metadata"].is_object() => {}
                _ if key == "metadata" || self.plan.untested.contains_key(&name) => {}
                Some("object") => self.collect(&child, &steps, object, found),
                Some("array") => self.collect(&child["items"], &steps, object, found),
                _ if is_required => {}
                _ => {
                    // A Job has defaults that the template in a CronJob lacks.
                    let name = if holder == "JobSpec" {
                        format!("{}.{name}", object["kind"].as_str().unwrap())
                    } else {
                        name
                    };
                    found.push(Optional { name, steps, object: object.clone() });
                }
            }
        }
    }

    /// For each setting of the fields beside it: the object without the field, then with each value.
    fn attempts(&self, field: &Optional) -> Vec<Vec<Value>> {
        let ((key, schema), way) = field.steps.split_last().unwrap();
        let short_name = field.name.trim_start_matches("CronJob.").trim_start_matches("Job.");
        let besides = self
            .plan
            .beside
            .get(short_name.split('.').next().unwrap())
            .cloned()
            .unwrap_or(vec![json!({})]);
        let values = self.values(short_name, schema);
        let versions = iproduct!(&besides, [None].into_iter().chain(values.iter().map(Some))).map(
            |(beside, value)| {
                let mut object = field.object.clone();
                let holder = way.iter().fold(&mut object, |holder, (key, schema)| {
                    if holder[key].is_null() {
                        holder[key] = self.least(key, schema);
                    }
                    if schema["type"] == "array" { &mut holder[key][0] } else { &mut holder[key] }
                });
                json_patch::merge(holder, beside);
                json_patch::merge(holder, &json!({key: value}));
                if let Some(more) = self.plan.elsewhere.get(short_name.split('.').next().unwrap()) {
                    json_patch::merge(&mut object, more);
                }
                object
            },
        );
        versions.collect_vec().chunks(values.len() + 1).map(<[_]>::to_vec).collect()
    }

    /// The smallest valid value: a struct has only its required fields.
    fn least(&self, name: &str, schema: &Value) -> Value {
        match schema["type"].as_str() {
            Some("array") => json!([self.least(name, &schema["items"])]),
            Some("object") => {
                let holder = schema["name"].as_str().unwrap_or_default();
                let required = schema["required"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|key| key.as_str().unwrap());
                let field = |key: &str| {
                    (
                        key.to_owned(),
                        self.least(
                            &format!("{holder}.{key}"),
                            &self.resolved(&schema["properties"][key]),
                        ),
                    )
                };
                let mut least = Value::Object(required.map(field).collect());
                json_patch::merge(&mut least, self.plan.always.get(holder).unwrap_or(&json!({})));
                least
            }
            _ => self.values(name, schema).remove(0),
        }
    }

    fn values(&self, name: &str, schema: &Value) -> Vec<Value> {
        let listed =
            self.plan.values.get(name).or(self.plan.values.get(name.rsplit('.').next().unwrap()));
        listed.or(schema["enum"].as_array()).cloned().unwrap_or_else(|| {
            match schema["type"].as_str() {
                Some("boolean") => vec![json!(true), json!(false)],
                Some("string") => vec![json!("one"), json!("two")],
                _ => vec![json!(10), json!(0), json!(1)],
            }
        })
    }
}

fn named(object: &Value, name: &str) -> Value {
    replaced(object, "NAME", name)
}

fn replaced(object: &Value, old: &str, new: &str) -> Value {
    serde_json::from_str(&object.to_string().replace(old, new)).unwrap()
}

fn stream<'a>(objects: impl Iterator<Item = &'a Value>) -> String {
    objects.map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap())).collect()
}
