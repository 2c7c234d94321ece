//! Suggests rows from CRD schemas. The filter itself never does this: a class cannot be changed
//! later, so its output must not depend on whether a host includes CRDs.

use std::fmt::Write;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::catalog::Catalog;
use crate::catalog::class_fields::{self, Candidate, Guess};
use crate::manifest::{Kind, Objects};
use crate::yaml;

const UNDESCRIBED: &str = "The schema has no description.";
const MAX_DESCRIPTION_CHARS: usize = 300;

/// A config that is valid as it stands.
pub fn rows_from_crds(objects: &Objects, catalog: &Catalog) -> Result<String> {
    let mut kinds: IndexMap<Kind, Vec<Candidate>> = IndexMap::new();
    for crd in objects.of_kind(Kind::CRD) {
        let spec = &crd.value()["spec"];
        let (Some(group), Some(kind)) = (spec["group"].as_str(), spec["names"]["kind"].as_str())
        else {
            continue;
        };
        let candidates = kinds.entry(Kind::new(group, kind)).or_default();
        let versions = spec["versions"].as_array().into_iter().flatten();
        for version in versions.filter(|version| version["served"] != false) {
            candidates.extend(class_fields::candidates(&version["schema"]["openAPIV3Schema"]));
        }
    }
    ensure!(
        !kinds.is_empty(),
        "there is no CustomResourceDefinition there; try `kubectl get crds -o yaml | unclobber operators --crds -`"
    );

    let mut rows = String::new();
    for (kind, candidates) in &kinds {
        let (mut claims, mut doubts) = (String::new(), String::new());
        for candidate in candidates.iter().unique_by(|candidate| &candidate.path) {
            match candidate.guess(*kind, catalog) {
                Guess::Volume => claims += &row(candidate),
                Guess::Unsure(why) => doubts += &comment(candidate, why),
                Guess::ObjectStore => {}
            }
        }
        let [group, kind] = [kind.group, kind.name].map(|name| yaml::inline(&name.into()));
        if !claims.is_empty() || !doubts.is_empty() {
            write!(rows, "  - group: {group}\n    kind: {kind}\n    claims:\n{claims}{doubts}")?;
        }
    }
    let header = "# Suggested from CRD schemas. A field is set only where an object has the block around it.";
    Ok(format!("{header}\noperators:{}\n{rows}", if rows.is_empty() { " []" } else { "" }))
}

fn row(candidate: &Candidate) -> String {
    let size = candidate.size_path().map(|path| yaml::inline(&path.into()));
    let size = size.map(|size| format!("        size: {size}\n")).unwrap_or_default();
    format!("      - class: {}\n{size}", yaml::inline(&candidate.path.as_str().into()))
}

fn comment(candidate: &Candidate, why: &str) -> String {
    let description = candidate.description().split_whitespace().join(" ");
    let description: String = description.chars().take(MAX_DESCRIPTION_CHARS).collect();
    let description = if description.is_empty() { UNDESCRIBED } else { &description };
    let lines = [
        format!("Unsure, since {why}. {description}"),
        format!("- class: {}", yaml::inline(&candidate.path.as_str().into())),
    ];
    lines.iter().map(|line| format!("      {}", yaml::comment(line))).collect()
}
