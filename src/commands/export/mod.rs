//! `export`: the same protection in another system's own terms.

mod argocd;
mod flux;
mod kustomize_patch;
mod policy;

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::catalog::{View, ca_bundles, holds_certificate};
use crate::manifest::{Field, Identity, Kind, Object, PointerBuf};
use crate::yaml;
pub use argocd::argocd;
pub use flux::flux;
pub use policy::{Enforcement, policy, policy_for_all};

/// The fields that controllers set: autoscaled replicas, and injected CAs.
fn set_in_the_cluster(view: View<'_>) -> Vec<(&Object, PointerBuf)> {
    let scaled: HashSet<_> = view.objects.iter().filter_map(scale_target).collect();
    let fields = |object| {
        let object: &Object = object;
        let replicas = scaled.contains(&object.identity).then(|| object.root().at("spec.replicas"));
        let bundles = ca_bundles(object).into_iter().filter(|it| !holds_certificate(it.value));
        replicas.into_iter().chain(bundles).map(move |field| (object, field.pointer))
    };
    view.objects.iter().flat_map(fields).collect()
}

/// Of a HorizontalPodAutoscaler, or of KEDA's ScaledObject, which makes one.
fn scale_target(scaler: &Object) -> Option<Identity> {
    let target: Field = scaler.root().at("spec.scaleTargetRef");
    let version = target.get("apiVersion").str().unwrap_or("apps/v1");
    let kind = target.get("kind").str().unwrap_or(Kind::DEPLOYMENT.name);
    let kind = Kind::new(Kind::group_and_version(version).0, kind);
    Some(scaler.identity.neighbour(kind, target.get("name").str()?))
}

/// `value` under a comment, and read back to be sure that all text has stayed text.
fn document(comment: &str, value: &Value) -> Result<String> {
    yaml::rewrite(&yaml::comment(comment), yaml::Syntax::Yaml, value)
        .context("cannot write the export")
}
