//! The parts of a resource that change objects after they have been rendered.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::output::{objects_in, text_of};
use crate::manifest::Field;
use crate::support::process;
use crate::yaml;

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct CommonMetadata {
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct KustomizePatch {
    patch: String,
    /// kustomize gets it as it is.
    target: Value,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Image {
    name: String,
    new_name: Option<String>,
    new_tag: Option<String>,
    digest: Option<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct PostRenderer {
    kustomize: Kustomize,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
struct Kustomize {
    patches: Vec<KustomizePatch>,
    images: Vec<Image>,
}

impl CommonMetadata {
    pub fn add_to(&self, object: &mut Value) {
        for (key, map) in [("labels", &self.labels), ("annotations", &self.annotations)] {
            if !map.is_empty() {
                json_patch::merge(object, &json!({"metadata": {key: map}}));
            }
        }
    }
}

impl Image {
    /// The controller merges it into the kustomization's entry. `flux build` 2.8 would replace that.
    pub fn over(&self, images: &Value) -> Self {
        let entry = Field::root(images).item_named(&self.name);
        let old = |key| entry.as_ref().and_then(|entry| entry.get(key).text());
        let mut merged =
            Self { new_name: self.new_name.clone().or(old("newName")), ..self.clone() };
        if self.new_tag.is_none() && self.digest.is_none() {
            (merged.new_tag, merged.digest) = (old("newTag"), old("digest"));
        }
        merged
    }
}

impl PostRenderer {
    pub fn run(&self, gate: &Gate, objects: &[Value]) -> Result<Vec<Value>> {
        let (folder, Kustomize { patches, images }) = (gate.workspace.folder()?, &self.kustomize);
        // The objects can hold secrets, so they go into no file.
        let kustomization =
            json!({"resources": ["/dev/stdin"], "patches": patches, "images": images});
        fs::write(folder.path().join("kustomization.yaml"), yaml::block(&kustomization))?;
        let mut kustomize = gate.workspace.command("kustomize");
        kustomize.args(["build", "--load-restrictor=LoadRestrictionsNone"]).arg(folder.path());
        let built = process::run(&mut kustomize, &text_of(objects))?.text()?;
        Ok(objects_in(built, None)?.iter().map(|object| object.value().clone()).collect())
    }
}
