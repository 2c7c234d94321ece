//! `unclobber/rendered-keys`: which keys we did not copy from the cluster, so that the next
//! run can tell a key that the chart dropped from one that is the user's.
//!
//! It lives on in clusters, so its format never changes: a JSON map of sorted key lists.

use std::collections::{BTreeMap, BTreeSet};

use json_patch::PatchOperation;

use crate::catalog::KeyKind;
use crate::manifest::{Field, keys, patch};

/// Which pair of maps a list is about, where one annotation serves two.
#[derive(Clone, Copy)]
pub enum MarkerScope {
    /// The maps that the marker is in.
    Own,
    /// The fields that an operator writes into its Namespace. A marker in those would reach the
    /// Namespace too, and fight with its own.
    Namespace,
}

#[derive(Default)]
pub struct Marker(BTreeMap<String, BTreeSet<String>>);

impl Marker {
    #[expect(clippy::disallowed_methods, reason = "with a damaged marker, more keys are kept")]
    pub fn parse(annotation: Option<&str>) -> Self {
        Self(annotation.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default())
    }

    pub fn has(&self, scope: MarkerScope) -> bool {
        self.0.contains_key(list_name(scope, KeyKind::Label))
    }

    pub fn names(&self, scope: MarkerScope, kind: KeyKind, key: &str) -> bool {
        self.0.get(list_name(scope, kind)).is_some_and(|keys| keys.contains(key))
    }

    pub fn record<'a>(
        &mut self,
        scope: MarkerScope,
        kind: KeyKind,
        keys: impl Iterator<Item = &'a str>,
    ) {
        self.0.entry(list_name(scope, kind).into()).or_default().extend(keys.map(Into::into));
    }

    /// Writes this, unless it is empty or the input has a marker already.
    pub fn write_to(&self, annotations: &Field) -> Option<PatchOperation> {
        let json = serde_json::to_string(&self.0).expect("strings serialize");
        (!self.0.is_empty() && !annotations.has(keys::RENDERED_KEYS))
            .then(|| patch::set(&annotations.get(keys::RENDERED_KEYS), json))
    }
}

fn list_name(scope: MarkerScope, kind: KeyKind) -> &'static str {
    match (scope, kind) {
        (MarkerScope::Own, KeyKind::Label) => "labels",
        (MarkerScope::Own, KeyKind::Annotation) => "annotations",
        (MarkerScope::Namespace, KeyKind::Label) => "namespaceLabels",
        (MarkerScope::Namespace, KeyKind::Annotation) => "namespaceAnnotations",
    }
}
