//! Goes through each field of the real CRDs: Flux's from its CLI, and any in `$UNCLOBBER_PROGRAMS/crds`.

use std::collections::BTreeSet;
use std::process::Command;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{HARMLESS, read, read_all};
use crate::hosts::argocd::apps::set::ApplicationSet;
use crate::hosts::argocd::apps::spec::Application;
use crate::hosts::flux::kustomization::Kustomization;
use crate::hosts::flux::release_spec::{HelmChart, HelmRelease, HelmRepository};
use crate::hosts::flux::source::GitRepository;
use crate::hosts::gitops::output::objects_in;
use crate::manifest::Field;

/// We know of these, and have chosen to leave an app that uses one unchecked.
const UNCHECKED: [&str; 14] = [
    "Application spec.source.kustomize.version",
    "Application spec.source.tagPrefix",
    "Application spec.sourceHydrator",
    "Application spec.sources.kustomize.version",
    "Application spec.sources.tagPrefix",
    "ApplicationSet spec.generators.clusterDecisionResource",
    "ApplicationSet spec.generators.clusters.flatList",
    "ApplicationSet spec.generators.plugin",
    "ApplicationSet spec.generators.pullRequest",
    "ApplicationSet spec.generators.scmProvider",
    "ApplicationSet spec.ignoreApplicationDifferences.jqPathExpressions",
    "Kustomization spec.ignore",
    "OCIRepository spec.ignore",
    "OCIRepository spec.ref.semverFilter",
];

#[derive(Default)]
struct Tally {
    understood: usize,
    /// As `KIND PATH`.
    harmless: BTreeSet<String>,
    unchecked: BTreeSet<String>,
}

#[test]
#[ignore = "needs scripts/test"]
fn each_field_is_understood_harmless_or_unchecked() {
    let mut tally = Tally::default();
    for crd in objects_in(crds(), None).unwrap().iter().map(|crd| crd.root().get("spec")) {
        let Some(version) = crd.get("versions").items().find(|it| it.value["storage"] == true)
        else {
            continue;
        };
        let kind = crd.at("names.kind").str().unwrap();
        for spec in samples(&version.at("schema.openAPIV3Schema.properties.spec")) {
            let resource = json!({"kind": kind, "spec": spec});
            match kind {
                "Application" => tally.add::<Application>(&resource),
                "ApplicationSet" => tally.add::<ApplicationSet>(&resource),
                "Kustomization" => tally.add::<Kustomization>(&resource),
                "HelmRelease" => tally.add::<HelmRelease>(&resource),
                "GitRepository" => tally.add::<GitRepository>(&resource),
                "HelmChart" => tally.add::<HelmChart>(&resource),
                "HelmRepository" | "OCIRepository" => tally.add::<HelmRepository>(&resource),
                _ => {}
            }
        }
    }
    println!(
        "{} understood, {} harmless, {:#?}",
        tally.understood,
        tally.harmless.len(),
        tally.unchecked
    );
    assert!(tally.understood > 100 && tally.harmless.len() > 50);
    let is_new = |field: &&String| !UNCHECKED.contains(&field.as_str());
    assert_eq!(
        Vec::from_iter(tally.unchecked.iter().filter(is_new)),
        [""; 0],
        "decide what these fields do"
    );
}

#[test]
fn a_field_of_the_future_is_unknown_at_any_depth() {
    let resource = json!({"kind": "HelmRelease", "spec": {"new": 1, "unset": null, "uninstall": {"timeout": "1m", "wipe": true}}});
    assert_eq!(
        read::<HelmRelease>(&resource).unwrap().unknown,
        ["spec.new", "spec.uninstall.wipe"]
    );
    assert!(HARMLESS.iter().all(|row| !row.reason.is_empty()));
}

impl Tally {
    fn add<T: DeserializeOwned>(&mut self, resource: &Value) {
        let kind = resource["kind"].as_str().unwrap();
        let (_, ignored) =
            read_all::<T>(resource).unwrap_or_else(|error| panic!("{error}: {resource}"));
        let named = |path: &String| {
            format!("{kind} {path}")
                .replace("matrix.generators.", "")
                .replace("merge.generators.", "")
        };
        match (&ignored[..], &read::<T>(resource).unwrap().unknown[..]) {
            ([], _) => self.understood += 1,
            (paths, []) => self.harmless.extend(paths.iter().map(named)),
            (_, paths) => self.unchecked.extend(paths.iter().map(named)),
        }
    }
}

fn crds() -> String {
    let exported = Command::new("flux").args(["install", "--export"]).output().unwrap();
    let mut text = String::from_utf8(exported.stdout).unwrap();
    if let Ok(folder) = std::env::var("UNCLOBBER_PROGRAMS") {
        for file in std::fs::read_dir(format!("{folder}/crds")).unwrap() {
            text += &format!("\n---\n{}", std::fs::read_to_string(file.unwrap().path()).unwrap());
        }
    }
    text
}

/// One value for each field without children, and for each choice of an enum. It has only that field.
fn samples(schema: &Field) -> Vec<Value> {
    match schema.get("type").str() {
        _ if schema.has("enum") => schema.get("enum").as_slice().to_vec(),
        _ if schema.has("properties") => {
            let within = |(key, inner): (&str, Field)| {
                Vec::from_iter(samples(&inner).iter().map(|it| json!({key: it})))
            };
            schema.get("properties").entries().flat_map(within).collect()
        }
        Some("array") => samples(&schema.get("items")).iter().map(|item| json!([item])).collect(),
        Some("string") => vec![json!("text")],
        Some("boolean") => vec![json!(true)],
        Some("integer") => vec![json!(1)],
        _ => vec![json!({})],
    }
}
