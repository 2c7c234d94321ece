//! The operator table against real CRDs, real resources and a survey of storage fields.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use serde_json::{Value, json};

use super::{CRDS, files, folder, rejection};
use crate::support::cluster::Cluster;
use crate::support::*;

type GroupKind = (String, String);

fn group_kind(group: &Value, kind: &Value) -> GroupKind {
    (group.as_str().unwrap().into(), kind.as_str().unwrap().into())
}

/// The schema of each version of each kind.
fn schemas() -> HashMap<GroupKind, Vec<Value>> {
    let schemas = |spec: &Value| {
        spec["versions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|version| version["schema"]["openAPIV3Schema"].clone())
            .collect()
    };
    CRDS.iter()
        .map(|(_, crd)| &crd["spec"])
        .map(|spec| (group_kind(&spec["group"], &spec["names"]["kind"]), schemas(spec)))
        .collect()
}

fn steps(path: &str) -> Vec<String> {
    path.replace("[]", ".[]").split('.').map(Into::into).collect()
}

fn has_path(schema: &Value, steps: &[String]) -> bool {
    let Some((step, rest)) = steps.split_first() else { return true };
    let child = match step.as_str() {
        "[]" => &schema["items"],
        key if key != "*" && schema["properties"][key].is_object() => &schema["properties"][key],
        _ => &schema["additionalProperties"],
    };
    if child.is_object() {
        has_path(child, rest)
    } else {
        schema["x-kubernetes-preserve-unknown-fields"] == true
    }
}

/// Every path that a row mentions, also in its conditions and names.
fn paths_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => {
            let parts = text.split(['{', '}', '#', '|', '=']);
            parts
                .filter(|part| *part == "spec" || part.starts_with("spec."))
                .map(Into::into)
                .collect()
        }
        Value::Array(items) => items.iter().flat_map(paths_in).collect(),
        Value::Object(map) => {
            let in_item = ["labels", "annotations"].iter().filter_map(|key| {
                Some(format!("{}[].{}", map.get("list")?.as_str()?, map.get(*key)?.as_str()?))
            });
            map.values().flat_map(paths_in).chain(in_item).collect()
        }
        _ => Vec::new(),
    }
}

fn rows(config: &str) -> Vec<Value> {
    objects(config)[0]["operators"].as_array().unwrap().clone()
}

/// The kind, path and note of each storage field in one of the survey's tables.
fn survey(table: &str) -> Vec<(GroupKind, String, String)> {
    let text = std::fs::read_to_string(folder("UNCLOBBER_SURVEY").join(table)).unwrap();
    let columns = text
        .lines()
        .map(|line| line.split('\t').collect_vec())
        .filter(|columns| columns[2] == "storage-class");
    columns
        .map(|columns| {
            ((columns[0].into(), columns[1].into()), columns[3].into(), columns[4].into())
        })
        .collect()
}

#[test]
#[ignore = "needs scripts/test"]
fn every_path_in_the_table_exists_in_its_crd() {
    let schemas = schemas();
    let exists = |kind: &GroupKind, path: &str| {
        schemas[kind].iter().any(|schema| has_path(schema, &steps(path)))
    };
    assert!(!exists(
        &("minio.min.io".into(), "Tenant".into()),
        "spec.pools[].volumeClaimTemplates"
    ));
    let (mut checked, mut missing, mut without_crd) = (0, Vec::new(), Vec::new());
    for row in rows(&unclobber("operators").run().ok()) {
        let kind = group_kind(&row["group"], &row["kind"]);
        if !schemas.contains_key(&kind) {
            without_crd.push(kind.1);
            continue;
        }
        // The operators' source has these, but the CRDs at hand are older.
        let is_newer = |path: &String| {
            path.ends_with(".externalDNS")
                || (kind.0 == "ps.percona.com" && path.contains("storageScaling"))
        };
        for path in paths_in(&row).into_iter().filter(|path| !is_newer(path)) {
            checked += 1;
            missing.extend((!exists(&kind, &path)).then(|| format!("{}: {path}", kind.1)));
        }
    }
    println!("{checked} paths checked; no CRD at hand for {without_crd:?}");
    assert!(checked > 200 && missing.is_empty(), "{missing:#?}");
}

/// The least object of `kind` that has a block for the class at `path`, and that block's pointer.
fn object_with_block((group, kind): &GroupKind, path: &str, block: Value) -> (Value, String) {
    let steps = steps(path);
    let wrap =
        |inner, step: &String| if step == "[]" { json!([inner]) } else { json!({ step: inner }) };
    let mut object = steps[..steps.len() - 1].iter().rev().fold(block, wrap);
    object["apiVersion"] = format!("{group}/v1").into();
    object["kind"] = kind.as_str().into();
    object["metadata"] = json!({"name": "a"});
    (object, format!("/{}", steps.join("/").replace("[]", "0")))
}

#[test]
#[ignore = "needs scripts/test"]
fn every_surveyed_storage_path_is_set_or_deliberately_left() {
    let claim = json!({"resources": {"requests": {"storage": "1Gi"}}});
    let filtered = |object: &Value| {
        unclobber("--storage-class fast --allow-unmatched")
            .on(object.to_string())
            .objects()
            .remove(0)
    };
    let fields = survey("operator-fields.tsv");
    let mut missed = Vec::new();
    for (kind, path, note) in &fields {
        let is_plain = !note.starts_with("named") && !note.contains("not a full claim spec");
        let (object, pointer) = object_with_block(
            kind,
            path,
            if is_plain {
                claim.clone()
            } else {
                json!({"type": "persistent-claim", "size": "1Gi"})
            },
        );
        // CloudNativePG takes the class from the stronger field beside its template.
        let pointer = pointer.replace("pvcTemplate/storageClassName", "storageClass");
        missed.extend(
            (filtered(&object).pointer(&pointer) != Some(&"fast".into()))
                .then(|| format!("{}: {path}", kind.1)),
        );
    }
    assert!(fields.len() == 184 && missed.is_empty(), "{missed:#?}");

    let lookalikes = survey("operator-fields-lookalikes.tsv");
    assert_eq!(lookalikes.len(), 21);
    for (kind, path, note) in &lookalikes {
        let (object, pointer) = object_with_block(
            kind,
            path,
            if note.contains("structural rule") { claim.clone() } else { json!({"size": "1Gi"}) },
        );
        let (block, _) = pointer.rsplit_once('/').unwrap();
        assert_eq!(
            filtered(&object).pointer(block).unwrap(),
            object.pointer(block).unwrap(),
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn the_server_accepts_each_transformed_resource_wherever_it_accepts_the_original() {
    let (cluster, schemas) = (Cluster::new(), schemas());
    let flags = "--allow-unmatched -n default --storage-class fast --lift-env * --service-label a=b --service-annotation c=d --namespace-label e=f";
    let with_crd = |stream: String| {
        let has_crd = |object: &Value| {
            schemas.contains_key(&group_kind(
                &object["apiVersion"].as_str().unwrap().split('/').next().into(),
                &object["kind"],
            ))
        };
        read_by_kubectl(stream).unwrap().into_iter().filter(has_crd).collect_vec()
    };
    let (mut accepted, mut rejected_as_rendered) = (BTreeSet::new(), BTreeSet::new());
    for (name, input) in files("UNCLOBBER_CORPUS") {
        let output = unclobber(flags).on(&input).ok();
        for (before, after) in with_crd(input)
            .into_iter()
            .zip_eq(with_crd(output))
            .filter(|(before, after)| before != after)
        {
            let kind = before["kind"].as_str().unwrap().to_owned();
            // Where the original has faults of its own, the result must have just the same.
            let complaint = rejection(&cluster, &[after]);
            assert!(
                complaint.is_none() || complaint == rejection(&cluster, &[before]),
                "{name}, {kind}: {complaint:?}"
            );
            if complaint.is_none() { &mut accepted } else { &mut rejected_as_rendered }
                .insert(kind);
        }
    }
    println!("accepted: {accepted:?}\nrejected with or without us: {rejected_as_rendered:?}");
    assert!(accepted.len() > 12, "{accepted:?}");
}

#[test]
#[ignore = "needs scripts/test"]
fn storage_paths_are_found_from_crds_alone_and_no_tier_is() {
    let config = unclobber("operators --crds").arg(folder("UNCLOBBER_CRDS")).run().ok();
    configured(&config).on(testdata("shop.yaml")).ok();
    let paths = |row: &Value| {
        let claims = row["claims"].as_array().into_iter().flatten();
        claims
            .map(|claim| {
                (
                    group_kind(&row["group"], &row["kind"]),
                    claim["class"].as_str().unwrap().to_owned(),
                )
            })
            .collect_vec()
    };
    let suggested: BTreeSet<_> = rows(&config).iter().flat_map(paths).collect();
    for (kind, path, _) in survey("operator-fields-lookalikes.tsv") {
        assert!(!suggested.contains(&(kind, path.clone())), "{path}");
    }
    let schemas = schemas();
    let at_hand = survey("operator-fields.tsv")
        .into_iter()
        .filter(|(kind, ..)| schemas.contains_key(kind))
        .collect_vec();
    let (found, missed): (Vec<_>, Vec<_>) = at_hand
        .iter()
        .partition(|(kind, path, _)| suggested.contains(&(kind.clone(), path.clone())));
    let opaque = missed.iter().filter(|(.., note)| note.starts_with("opaque")).count();
    let figure = format!("finds {} of the {} storage fields", found.len(), at_hand.len());
    println!("{figure}; {opaque} missed are opaque; {} suggested in all", suggested.len());
    assert_mentions(
        &std::fs::read_to_string(repository("docs/design/testing.md")).unwrap().replace('\n', " "),
        &[&figure],
    );
}
