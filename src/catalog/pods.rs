//! The env lists that reach containers unchanged, and the annotations that roll their pods.

use super::{Catalog, api};
use crate::manifest::{Field, Object, PointerBuf};

pub struct Pod<'a> {
    pub containers: Vec<Container<'a>>,
    pub annotations: Field<'a>,
    /// Null where an operator's own format has no such list.
    pub volumes: Field<'a>,
    /// The fields that its pods are made from.
    pub sources: Vec<PointerBuf>,
    /// It cannot be changed once it exists.
    pub runs_once: bool,
}

pub struct Container<'a> {
    pub name: &'a str,
    pub field: Field<'a>,
    pub env: Field<'a>,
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
                sources,
                runs_once: row.job,
            }
        }));
    }
    pods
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
            sources: vec![template.pointer.clone()],
            runs_once,
        }
    }
}

impl<'a> Container<'a> {
    fn with(holder: &Field<'a>, env: Field<'a>) -> Self {
        Self { name: holder.value["name"].as_str().unwrap_or("main"), field: holder.clone(), env }
    }
}
