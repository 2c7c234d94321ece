//! The env lists that reach containers unchanged, and the annotations that roll their pods.

use crate::manifest::{Field, Object};
use crate::operators::Operators;

pub struct Pod<'a> {
    pub containers: Vec<Container<'a>>,
    pub annotations: Field<'a>,
}

pub struct Container<'a> {
    pub name: &'a str,
    pub env: Field<'a>,
}

pub fn pods<'a>(object: &'a Object, _operators: &'a Operators) -> Vec<Pod<'a>> {
    let template = object.identity.kind().pod_template();
    template.map(|path| Pod::from_template(&object.root().at(path))).into_iter().collect()
}

impl<'a> Pod<'a> {
    fn from_template(template: &Field<'a>) -> Self {
        let lists = ["spec.initContainers", "spec.containers"].map(|path| template.at(path));
        Self {
            containers: lists
                .iter()
                .flat_map(Field::items)
                .map(|item| Container::of(&item))
                .collect(),
            annotations: template.at("metadata.annotations"),
        }
    }
}

impl<'a> Container<'a> {
    fn of(container: &Field<'a>) -> Self {
        Self { name: container.value["name"].as_str().unwrap_or("main"), env: container.get("env") }
    }
}
