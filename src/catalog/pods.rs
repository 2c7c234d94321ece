//! The env lists that reach containers unchanged, and the annotations that roll their pods.

use super::api;
use super::rows::Catalog;
use crate::manifest::{Field, Object, PointerBuf};

pub struct Pod<'a> {
    pub containers: Vec<Container<'a>>,
    pub annotations: Field<'a>,
    /// These two are null where an operator's own format has none.
    pub volumes: Field<'a>,
    pub labels: Field<'a>,
    /// The fields that its pods are made from.
    pub sources: Vec<PointerBuf>,
    /// It cannot be changed once it exists.
    pub runs_once: bool,
}

#[derive(Clone)]
pub struct Container<'a> {
    pub name: &'a str,
    pub field: Field<'a>,
    pub env: Field<'a>,
    /// It is an init container that ends before the others start.
    pub runs_first: bool,
}

pub fn pods<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Pod<'a>> {
    let mut pods = Vec::new();
    for row in catalog.row(object.identity.kind()).into_iter().flat_map(|row| &row.pods) {
        let root = object.root();
        let places = row.anchor().into_iter().flat_map(|anchor| anchor.find(&root));
        pods.extend(places.filter(|place| row.applies(place)).map(|place| {
            if row.template.is_some() {
                return Pod::from_template(&place.field, row.job);
            }
            let lists = row.env.iter().flat_map(|path| place.all_beside(path));
            let sources =
                lists.clone().chain([place.field.clone()]).map(|field| field.pointer).collect();
            let containers = lists.map(|env| {
                Container::with(&root.follow(env.pointer.parent().unwrap_or(&env.pointer)), env)
            });
            Pod {
                containers: containers.collect(),
                annotations: place.field,
                volumes: Field::root(&serde_json::Value::Null),
                labels: Field::root(&serde_json::Value::Null),
                sources,
                runs_once: row.job,
            }
        }));
    }
    pods
}

/// Also the whole pod templates of a custom resource that no row names. It is safe to change their
/// env, though nothing else is known about the pods that come of them.
pub fn pods_with_env<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Pod<'a>> {
    let (mut found, kind) = (pods(object, catalog), object.identity.kind());
    // Their pods run in other namespaces, where the Secret would be missing.
    let serves_others =
        kind.name.starts_with("Cluster") && kind.name != "Cluster" || kind.name.ends_with("Policy");
    if !kind.is_custom() || serves_others {
        return found;
    }
    let mut pending = vec![object.root().get("spec")];
    while let Some(field) = pending.pop() {
        let is_known = found.iter().flat_map(|pod| &pod.sources).any(|it| *it == field.pointer);
        let is_another_object = field.has("apiVersion") && field.has("kind");
        let names_a_namespace = field.has("namespace") || field.has("targetNamespace");
        if is_known || is_another_object || names_a_namespace || field.key() == "values" {
            continue;
        }
        let is_a_template = field.key().to_lowercase().contains("template")
            && field.at("spec.containers").items().any(|container| container.has("name"));
        match is_a_template {
            true => found.push(Pod::from_template(&field, false)),
            false => pending.extend(Vec::from_iter(field.children()).into_iter().rev()),
        }
    }
    found
}

/// The fields whose change replaces the object's running pods.
pub fn rolling_fields(object: &Object, catalog: &Catalog) -> Vec<PointerBuf> {
    let (kind, spec) = (object.identity.kind(), &object.value()["spec"]);
    let is_held = spec["paused"] == true || spec["updateStrategy"]["type"] == "OnDelete";
    if is_held || !(kind.is_custom() || api(kind).is_some_and(|api| api.rolls)) {
        return Vec::new();
    }
    let by_file =
        catalog.env_file(kind).into_iter().flat_map(|row| row.annotations.fields(&object.root()));
    let lasting = pods(object, catalog).into_iter().filter(|pod| !pod.runs_once);
    lasting.flat_map(|pod| pod.sources).chain(by_file.map(|field| field.pointer)).collect()
}

impl<'a> Pod<'a> {
    fn from_template(template: &Field<'a>, runs_once: bool) -> Self {
        let lists = ["spec.initContainers", "spec.containers"].map(|path| template.at(path));
        let containers =
            lists.iter().flat_map(Field::items).map(|item| Container::with(&item, item.get("env")));
        Self {
            containers: containers.collect(),
            annotations: template.at("metadata.annotations"),
            volumes: template.at("spec.volumes"),
            labels: template.at("metadata.labels"),
            sources: vec![template.pointer.clone()],
            runs_once,
        }
    }
}

impl<'a> Container<'a> {
    /// Whether a script, an argument or imported variables could change what its image does.
    pub fn may_override_its_image(&self) -> bool {
        ["command", "args", "envFrom"].iter().any(|key| self.field.get(key).has_content())
    }

    fn with(holder: &Field<'a>, env: Field<'a>) -> Self {
        let list = holder.pointer.parent().and_then(|list| list.last());
        let runs_first = list.is_some_and(|list| list.encoded() == "initContainers")
            && holder.value["restartPolicy"] != "Always";
        Self {
            name: holder.value["name"].as_str().unwrap_or("main"),
            field: holder.clone(),
            env,
            runs_first,
        }
    }
}
