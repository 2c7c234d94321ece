//! What an app renders.

use anyhow::Result;

use super::resource::AppKind;
use crate::changeset::Query;
use crate::findings::Finding;
use crate::manifest::{Identity, Kind, Object, Objects};
use crate::stream::Source;
use crate::{input, yaml};

/// Where resources such as an ExternalSecret have the name of the Secret that comes of them.
const SECRET_NAMES: [&str; 4] =
    ["metadata.name", "spec.target.name", "spec.destination.name", "spec.secretName"];

/// Most objects are kept only as text, which takes a tenth of the memory.
#[derive(Default)]
pub struct AppOutput {
    pub text: String,
    pub namespace: Option<String>,
    /// One for each object that the app owns once it has applied this.
    pub owned: Vec<Query>,
    /// The apps, and the objects that apps can read.
    pub declarations: Vec<Object>,
    /// The Secrets that some operator may make.
    pub promised: Vec<Identity>,
    pub findings: Vec<Finding>,
    pub chart: Option<ChartFacts>,
}

/// Of a HelmRelease.
pub struct ChartFacts {
    pub name: String,
    pub uses_lookup: bool,
    /// Flux would leave the release alone, so the text is Helm's stored manifest.
    pub is_up_to_date: bool,
    pub was_applied_server_side: bool,
    pub is_installed: bool,
}

impl AppOutput {
    pub fn new(text: String, namespace: Option<&str>) -> Result<Self> {
        let mut output = Self { text, namespace: namespace.map(Into::into), ..Self::default() };
        for object in output.objects()? {
            if !object.identity.name.is_empty() && !object.is_in_chart_crds {
                output.owned.push(Query::of(&object));
            }
            if is_a_declaration(&object) {
                output.declarations.push(object);
            } else if object.identity.kind().is_custom() {
                let names = SECRET_NAMES.iter().filter_map(|path| object.root().at(path).str());
                output
                    .promised
                    .extend(names.map(|name| object.identity.neighbour(Kind::SECRET, name)));
            }
        }
        Ok(output)
    }

    pub fn objects(&self) -> Result<Objects> {
        objects_in(self.text.clone(), self.namespace.as_deref())
    }

    pub fn identities(&self) -> impl Iterator<Item = &Identity> {
        self.owned.iter().filter_map(Query::identity)
    }
}

pub fn is_a_declaration(object: &Object) -> bool {
    let kind = object.identity.kind();
    matches!(kind, Kind::CONFIG_MAP | Kind::SECRET)
        || AppKind::of(kind).is_some()
        || matches!(kind.group, "source.toolkit.fluxcd.io" | "source.extensions.fluxcd.io")
}

pub fn objects_in(text: String, namespace: Option<&str>) -> Result<Objects> {
    input::objects_of(&[source(text)], namespace)
}

pub fn source(text: String) -> Source {
    Source { name: "the render".into(), text, is_file: false }
}

pub fn text_of<'a>(values: impl IntoIterator<Item = &'a serde_json::Value>) -> String {
    values.into_iter().map(|value| format!("---\n{}", yaml::block(value))).collect()
}
