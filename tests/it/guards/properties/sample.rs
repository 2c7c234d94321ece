//! A random upgrade of one catalog row's kind, with the live state around it.

use std::hash::{DefaultHasher, Hash, Hasher};

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::cluster::upgrades::case::APPLIERS;

const CERTIFICATE: &str = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg==";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Debug)]
pub struct Sample {
    pub applier: &'static str,
    pub config: String,
    pub input: String,
    pub live: String,
}

/// Choices follow from the seed and their names, so a sample keeps its shape as this file grows.
#[derive(Clone, Copy, Hash)]
struct Dice {
    seed: u64,
    /// Two versions agree in most of their fields.
    version: &'static str,
}

impl Dice {
    fn roll(self, name: impl Hash, sides: usize) -> usize {
        let mut hasher = DefaultHasher::new();
        (self, name).hash(&mut hasher);
        hasher.finish() as usize % sides
    }

    fn one_in(self, name: &str, sides: usize) -> bool {
        self.roll(name, sides) == 0
    }

    fn pick(self, name: &str, choices: Value) -> Value {
        let dice = if self.one_in(name, 3) { self } else { Self { version: "", ..self } };
        choices[dice.roll(("pick", name), list(&choices).len())].clone()
    }
}

impl Sample {
    pub fn new(row: &Value, seed: u64) -> Self {
        let applier = APPLIERS[(seed as usize + text(&row["kind"]).len()) % APPLIERS.len()];
        let seed = Dice { seed, version: "" }.roll(row["kind"].as_str(), usize::MAX) as u64;
        let dice = Dice { seed, version: "" };
        let [previous, edited, mut desired] =
            ["previous", "edited", "desired"].map(|version| object(row, Dice { seed, version }));
        let now = if dice.one_in("edited", 2) { &edited } else { &previous };

        let mut live = surroundings(row, dice);
        let is_new = dice.one_in("new", 5);
        live.extend((!is_new).then(|| as_applied(&previous, now, applier)));
        if applier.starts_with("helm") {
            let mut released =
                Vec::from_iter((!is_new && !dice.one_in("outside", 10)).then_some(previous));
            released.extend(dice.one_in("dropped", 8).then(|| pvc("dropped", "slow")));
            released
                .extend(dice.one_in("needed", 4).then(|| named("v1", "Secret", "a", json!({}))));
            live.push(release(&released, applier));
        }
        if applier.starts_with("helm") && !row["claims"].is_null() && dice.one_in("renamed", 2) {
            desired["metadata"]["name"] = "z".into();
        }
        let mut input = vec![desired; if dice.one_in("twice", 20) { 2 } else { 1 }];
        if let Some(key) = row["envFile"]["key"].as_str() {
            let file = json!({"stringData": {key: "export OLD=\"hush\"\n"}});
            input.push(named("v1", "Secret", "a", file));
        }
        let rules = [
            ("storage", json!({"class": "fast", "optional": true}), 3),
            ("env", json!({"lift": ["*"], "includeJobs": true, "optional": true}), 2),
            ("services", json!({"labels": {"ours": "a"}, "optional": true}), 4),
            ("namespaces", json!({"name": "ns", "create": true, "labels": {"ours": "a"}}), 8),
            ("keep", json!({"paths": ["/metadata/labels/tier"], "optional": true}), 6),
        ];
        let rules = rules.into_iter().filter(|(name, _, sides)| dice.one_in(name, *sides));
        let config: Value = rules.map(|(name, rule, _)| (name, json!([rule]))).collect();
        Self { applier, config: config.to_string(), input: stream(&input), live: stream(&live) }
    }
}

fn object(row: &Value, dice: Dice) -> Value {
    let group = text(&row["group"]);
    let version = if group.is_empty() { "v1".into() } else { format!("{group}/v1") };
    let mut object = named(&version, text(&row["kind"]), "x", json!({}));
    if row["api"]["clusterScoped"] == true {
        object["metadata"].as_object_mut().unwrap().remove("namespace");
    }
    let mut put = |path: &str, choices: Value| set(&mut object, path, dice.pick(path, choices));
    let keys = || json!([{"tier": "a"}, {"tier": "b"}, {"tier": "a", "team": "c"}, null]);
    let classes = || json!(["slow", "slow", "fast", "missing", null]);
    let env = || {
        let reference = json!({"secretKeyRef": {"name": "a", "key": "b"}});
        json!([
            [{"name": "WORD", "value": "hush-1"}],
            [{"name": "WORD", "value": "hush-2"}],
            [{"name": "WORD", "valueFrom": reference}],
            [{"name": "WORD", "value": "hush-1"}, {"name": "WORD", "value": "hush-2"}],
        ])
    };

    put("metadata.labels", keys());
    for claim in list(&row["claims"]) {
        let class = text(&claim["class"]);
        let usual = format!("{}.resources.requests.storage", class.rsplit_once('.').unwrap().0);
        put(claim["size"].as_str().unwrap_or(&usual), json!(["1Gi", "1024Mi", "2Gi"]));
        put(class, classes());
        claim["alias"].as_str().into_iter().for_each(|alias| put(alias, classes()));
    }
    if row["api"].is_null() && group.contains('.') {
        put("spec.extra.resources.requests.storage", json!(["1Gi", "2Gi"]));
        put("spec.extra.storageClassName", classes());
    }
    let maps = list(&row["services"]).iter().filter(|service| service["list"].is_null());
    for holder in maps.chain([&row["namespace"]]) {
        let paths = ["labels", "annotations"].into_iter().filter_map(|key| holder[key].as_str());
        paths.for_each(|path| put(path, keys()));
    }
    for pod in list(&row["pods"]) {
        list(&pod["env"]).iter().for_each(|path| put(text(path), env()));
        if let Some(template) = pod["template"].as_str() {
            put(&format!("{template}.spec.containers[].env"), env());
            put(&format!("{template}.spec.containers[].image"), json!(["one", "two"]));
        }
    }
    if let Some(path) = row["envFile"]["env"].as_str() {
        put(path, env());
        put(text(&row["envFile"]["secret"]), json!(["a"]));
    }
    if row["kind"] == "StatefulSet" {
        put(
            "spec.persistentVolumeClaimRetentionPolicy.whenDeleted",
            json!(["Delete", "Retain", null]),
        );
    }
    if row["api"]["scalable"] == true {
        put("spec.replicas", json!([1, 3, null]));
    }
    if let Some(path) = row["api"]["caBundle"]["in"].as_str() {
        put(&format!("{path}.caBundle"), json!([CERTIFICATE, "Cg==", null]));
        put(&format!("{path}.url"), json!(["a"]));
    }
    if row["kind"] == "Service" {
        let (tcp, udp) =
            (json!({"name": "a", "port": 53}), json!({"name": "b", "port": 53, "protocol": "UDP"}));
        put("spec.ports", json!([[tcp], [tcp, udp]]));
    }
    if row["kind"] == "Secret" {
        put("data", json!([{"word": "aHVzaC0x"}, {"word": "aHVzaC0y"}]));
        put("stringData", json!([{"other": "hush-1"}, {"other": "hush-2"}, null]));
    }
    let parts = ["claims", "services", "pods"].into_iter().flat_map(|key| list(&row[key]));
    for part in parts.chain(list(&row["api"]["immutable"])) {
        for (key, odds) in [("when", [true, true, false]), ("unless", [true, false, false])] {
            for condition in list(&part[key]).iter().map(text) {
                let (path, value) = condition.split_once('=').unwrap_or((condition, ""));
                let value = match value {
                    "" if part.to_string().contains(&format!("{path}.")) => json!({}),
                    "" => json!(true),
                    _ => json!(value),
                };
                put(path, odds.iter().map(|holds| holds.then(|| value.clone())).collect());
            }
        }
        part["path"].as_str().into_iter().for_each(|path| put(path, json!(["one", "two", null])));
        for template in list(&part["pvcs"]).iter().chain(list(&part["names"])) {
            for (path, is_count) in lookups(text(template)) {
                put(path, if is_count { json!([1, 2]) } else { json!(["a"]) });
            }
        }
    }
    object
}

/// What guards look for beside the object.
fn surroundings(row: &Value, dice: Dice) -> Vec<Value> {
    let class = |name| json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name}});
    let mut live = vec![class("slow"), class("fast"), pvc("dropped", "slow")];
    live.push(named("v1", "Secret", "a", json!({"data": {"b": "aHVzaC00"}})));
    let names = |parts: &str, key: &'static str| {
        list(&row[parts]).iter().flat_map(move |part| list(&part[key])).map(|it| filled(text(it)))
    };
    live.extend(names("claims", "pvcs").unique().map(|name| pvc(&name, "slow")));
    let theirs = json!({"metadata": {"labels": {"theirs": "a"}}});
    let services = names("services", "names")
        .unique()
        .map(|name| named("v1", "Service", &name, theirs.clone()));
    live.extend(services);
    let mut namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": theirs["metadata"]});
    namespace["metadata"]["name"] = "ns".into();
    live.push(as_applied(&namespace, &namespace, "kubectl"));
    let target = json!({"spec": {"scaleTargetRef": {"kind": row["kind"], "name": "x"}}});
    live.push(named("autoscaling/v2", "HorizontalPodAutoscaler", "scaler", target));
    let lifted = format!("x-{}-env", text(&row["kind"]).to_lowercase());
    let data = json!({"data": {"word": "aHVzaC0z"}});
    live.extend(dice.one_in("taken", 6).then(|| named("v1", "Secret", &lifted, data)));
    live
}

/// `now`, with the records that applying `previous` and then editing it would leave.
fn as_applied(previous: &Value, now: &Value, applier: &str) -> Value {
    let mut live = now.clone();
    let is_server_side = applier.ends_with("server-side");
    let manager = if applier.starts_with("helm") { "helm" } else { "kubectl" };
    if applier == "kubectl" {
        live["metadata"]["annotations"][LAST_APPLIED] = previous.to_string().into();
    }
    let operation = if is_server_side { "Apply" } else { "Update" };
    live["metadata"]["managedFields"] = json!([
        {"manager": manager, "operation": operation, "fieldsV1": owned(now, previous, true)},
        {"manager": "someone", "operation": "Update", "fieldsV1": owned(now, previous, false)},
    ]);
    live
}

/// The fields of `now` that are, or are not, the same in `previous`.
fn owned(now: &Value, previous: &Value, same: bool) -> Option<Value> {
    let members: Map<_, _> = match now {
        Value::Object(map) => (map.iter())
            .filter_map(|(key, it)| Some((format!("f:{key}"), owned(it, &previous[key], same)?)))
            .collect(),
        Value::Array(items) => (items.iter().take(1))
            .filter_map(|it| {
                Some((format!("k:{}", json!({"name": it["name"]})), owned(it, &previous[0], same)?))
            })
            .collect(),
        _ => return ((now == previous) == same).then(|| json!({})),
    };
    (!members.is_empty()).then(|| members.into())
}

fn release(objects: &[Value], applier: &str) -> Value {
    let method = if applier == "helm" { "csa" } else { "ssa" };
    let record = json!({"manifest": stream(objects), "apply_method": method}).to_string();
    let labels = json!({"owner": "helm", "name": "r", "status": "deployed", "version": "1"});
    let data = json!({"release": BASE64_STANDARD.encode(BASE64_STANDARD.encode(record))});
    named(
        "v1",
        "Secret",
        "sh.helm.release.v1.r.v1",
        json!({"metadata": {"labels": labels}, "data": data}),
    )
}

fn pvc(name: &str, class: &str) -> Value {
    let spec = json!({"storageClassName": class, "resources": {"requests": {"storage": "1Gi"}}});
    named("v1", "PersistentVolumeClaim", name, json!({"spec": spec}))
}

fn named(version: &str, kind: &str, name: &str, mut rest: Value) -> Value {
    (rest["apiVersion"], rest["kind"]) = (version.into(), kind.into());
    (rest["metadata"]["name"], rest["metadata"]["namespace"]) = (name.into(), "ns".into());
    rest
}

/// Fills a place that is still empty. A list gets one item, and `*` is the key `a`.
fn set(mut place: &mut Value, path: &str, value: Value) {
    for part in path.split('.').filter(|part| !part.is_empty() && !value.is_null()) {
        if !place.is_null() && !place.is_object() {
            return;
        }
        place = &mut place[part.trim_end_matches("[]").replace('*', "a")];
        if part.ends_with("[]") {
            if place.is_null() {
                *place = json!([{"name": "a"}]);
            }
            let Some(item) = place.get_mut(0) else { return };
            place = item;
        }
    }
    if place.is_null() {
        *place = value;
    }
}

/// The paths in a row's name template, and whether each is a count.
fn lookups(template: &str) -> impl Iterator<Item = (&str, bool)> {
    let inside = template.split('{').skip(1).map(|it| it.split(['}', '|']).next().unwrap());
    inside.map(|path| (path.trim_start_matches('#'), path.starts_with('#')))
}

/// The first name that a template gives for our object.
fn filled(template: &str) -> String {
    let value = |lookup: &str| match lookup {
        "metadata.name" => "x",
        _ if lookup.starts_with('#') => "0",
        _ => "a",
    };
    let part = |part: &str| match part.split_once('}') {
        Some((lookup, rest)) => format!("{}{rest}", value(lookup)),
        None => part.into(),
    };
    template.split('{').map(part).collect()
}

fn stream(objects: &[Value]) -> String {
    objects
        .iter()
        .map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap()))
        .collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
