//! The rules as a HelmRelease's post-renderer, and what its drift detection must leave alone.

use anyhow::{Result, bail};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{document, kustomize_patch, set_in_the_cluster};
use crate::catalog::View;
use crate::config::Config;
use crate::findings::{Effect, Id, Record};
use crate::manifest::{Object, ObjectId, Objects};
use crate::yaml;

/// `records` are the changes that lead from `before` to the objects of `view`.
pub fn flux(before: &Objects, view: View, records: &[Record], config: &Config) -> Result<String> {
    if let Some(rule) = config.keep.first() {
        let why =
            "a patch cannot read the cluster; set the value in the HelmRelease's `valuesFrom`";
        bail!("{} cannot be expressed for Flux: {why}", rule.origin.in_full());
    }
    let mut by_object: IndexMap<ObjectId, Vec<&Record>> = IndexMap::new();
    for record in records {
        let object = &view.objects[record.object].identity;
        let nameless = object.name.is_empty().then_some("has no name, which kustomize needs");
        if let Some(why) = obstacle(record).or(nameless) {
            bail!("{} cannot be expressed for Flux: {object} {why}", record.origin.in_full());
        }
        by_object.entry(record.object).or_default().push(record);
    }
    let mut patches = Vec::new();
    for (&id, records) in &by_object {
        let target = selector(&before[id], before);
        let bodies = kustomize_patch::bodies(&before[id], &view.objects[id], records)?;
        patches.extend(bodies.iter().map(|it| json!({"target": target, "patch": yaml::block(it)})));
    }
    let fields = set_in_the_cluster(view);
    let ignored = fields.chunk_by(|left, right| left.0.id == right.0.id).map(|fields| {
        let paths = fields.iter().map(|(_, pointer)| pointer.as_str()).collect_vec();
        let (object, mut target) = (fields[0].0, selector(fields[0].0, view.objects));
        // Unlike kustomize, the drift detection has put each object into the release's namespace.
        if let (Some(wanted), Some(namespace)) =
            (target.get_mut("namespace"), &object.identity.namespace)
        {
            *wanted = namespace.as_str().into();
        }
        json!({"target": target, "paths": paths})
    });
    let spec = json!({"spec": {
        "postRenderers": [{"kustomize": {"patches": patches}}],
        "driftDetection": {"ignore": Value::from_iter(ignored)},
    }});
    document("Add these to the HelmRelease, and export them again when the chart changes.", &spec)
}

fn obstacle(record: &Record) -> Option<&'static str> {
    match (record.id, &record.effect) {
        (Id::LiftedEnv, Effect::Added(_)) => {
            Some("would be added, which no patch can do; use `into: {secret: NAME}`")
        }
        (_, Effect::Added(_)) => {
            Some("would be added, which no patch can do; put it beside the HelmRelease")
        }
        (Id::EnvChecksum | Id::RestartChecksum, _) => {
            Some("would get a checksum of secret values; `exclude` it")
        }
        (Id::MergedNamespace, _) => {
            Some("is rendered twice, which kustomize rejects; render it once")
        }
        _ => None,
    }
}

/// Its keys are regular expressions, and one that is left out matches anything.
fn selector(object: &Object, all: &Objects) -> Value {
    let exactly = |text: &str| Value::from(regex_lite::escape(text).replace("\\-", "-"));
    let identity = &object.identity;
    let is_namesake = |it: &&Object| {
        it.id != object.id && it.identity.name == identity.name && it.identity.kind == identity.kind
    };
    let has_namesake = all.iter().any(|it| is_namesake(&it));
    let mut selector = json!({"kind": exactly(&identity.kind), "name": exactly(&identity.name)});
    if !identity.group.is_empty() || has_namesake {
        selector["group"] =
            if identity.group.is_empty() { "^$".into() } else { exactly(&identity.group) };
    }
    // kustomize takes an object that names no namespace to be in `default`.
    let namespace = object.root().at("metadata.namespace").str().filter(|it| !it.is_empty());
    if has_namesake && !crate::catalog::is_cluster_scoped(identity.kind()) {
        selector["namespace"] = exactly(namespace.unwrap_or("default"));
    }
    selector
}
