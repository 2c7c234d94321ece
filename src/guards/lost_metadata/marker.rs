//! `unclobber/rendered-keys`: which keys we did not carry over from the cluster, so that the next
//! run can tell a key that the chart dropped from one that is the user's.
//!
//! It lives on in clusters, so its format never changes: a JSON map of sorted key lists.

use std::collections::{BTreeMap, BTreeSet};

use json_patch::PatchOperation;

use crate::manifest::{Field, keys, patch};
use crate::places::KeyKind;

/// Which pair of maps a list is about, where one annotation serves two.
#[derive(Clone, Copy)]
pub enum Section {
    /// The maps that the marker is in.
    Own,
    /// The fields that an operator writes into its Namespace. A marker in those would reach the
    /// Namespace too, and fight with its own.
    Namespace,
}

#[derive(Default)]
pub struct Marker(BTreeMap<String, BTreeSet<String>>);

impl Marker {
    pub fn in_annotations(annotations: &Field) -> Option<Self> {
        serde_json::from_str(annotations.value[keys::RENDERED_KEYS].as_str()?).ok().map(Self)
    }

    pub fn has(&self, section: Section) -> bool {
        self.0.contains_key(list_name(section, KeyKind::Label))
    }

    pub fn names(&self, section: Section, kind: KeyKind, key: &str) -> bool {
        self.0.get(list_name(section, kind)).is_some_and(|keys| keys.contains(key))
    }

    pub fn record<'a>(
        &mut self,
        section: Section,
        kind: KeyKind,
        keys: impl Iterator<Item = &'a str>,
    ) {
        self.0.entry(list_name(section, kind).into()).or_default().extend(keys.map(Into::into));
    }

    /// Writes this, unless it is empty or the input has a marker already.
    pub fn write_to(&self, annotations: &Field) -> Option<PatchOperation> {
        let json = serde_json::to_string(&self.0).expect("strings serialize");
        (!self.0.is_empty() && !annotations.has(keys::RENDERED_KEYS))
            .then(|| patch::set(&annotations.get(keys::RENDERED_KEYS), json))
    }
}

fn list_name(section: Section, kind: KeyKind) -> &'static str {
    match (section, kind) {
        (Section::Own, KeyKind::Label) => "labels",
        (Section::Own, KeyKind::Annotation) => "annotations",
        (Section::Namespace, KeyKind::Label) => "namespaceLabels",
        (Section::Namespace, KeyKind::Annotation) => "namespaceAnnotations",
    }
}
