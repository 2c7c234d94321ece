//! Changes one field at a time in `testdata/kinds.yaml`, and holds `check` against the real apply.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::Value;

use super::upgrades::case::APPLIERS;
use crate::support::applier::Applier;
use crate::support::cluster::{Cluster, wait_until_established};
use crate::support::*;

/// In the first of each pair, it becomes the second.
const OTHERS: &str = "one>two 1Gi>2Gi 1024Mi>1Gi 4Gi>5Gi slow>fast ReadWriteOnce>ReadWriteMany \
    Filesystem>Block OrderedReady>Parallel RollingUpdate>Recreate NonIndexed>Indexed TCP>UDP \
    Never>OnFailure ClusterFirst>Default Ignore>Count NoSchedule>NoExecute LoadBalancer>NodePort \
    ClusterIP>NodePort Local>Cluster Terminating>BestEffort Role>ClusterRole Delete>Retain \
    Immediate>WaitForFirstConsumer Persistent>Ephemeral PreemptLowerPriority>Never IPv4>IPv6 \
    Namespaced>Cluster Thing>Other";

/// The changes that a snapshot judges wrongly, each with the reason.
const ONLY_THE_SERVER_KNOWS: [(&str, &str); 0] = [];

struct Change {
    name: String,
    what: String,
    before: Value,
    after: Value,
}

#[test]
#[ignore = "needs scripts/test"]
fn check_agrees_with_the_real_apply() {
    for (seed, applier) in APPLIERS.into_iter().enumerate() {
        compare(applier, |index| (index + 2 * seed) % 11 == 0);
    }
}

/// Prints how often a snapshot agrees too.
pub fn compare(applier: &str, is_picked: impl Fn(usize) -> bool) {
    let cluster = Cluster::new().with_classes();
    let changes = changes(&cluster.namespace).into_iter().enumerate();
    let changes = changes.filter(|(index, _)| is_picked(*index)).map(|(_, it)| it).collect_vec();
    let stream = |pick: fn(&Change) -> &Value| changes.iter().map(|it| document(pick(it))).join("");
    let (before, after) = (stream(|it| &it.before), stream(|it| &it.after));
    let named_in = |text: &str| -> HashSet<_> {
        changes.iter().map(|it| &it.name).filter(|name| text.contains(*name)).collect()
    };
    let invalid = named_in(&cluster.kubectl("create --dry-run=server -f -").on(&after).stderr);

    let real = Applier { cluster: &cluster, name: applier, is_strict: false };
    real.apply(&before).unwrap();
    for crd in changes.iter().filter(|it| it.before["kind"] == "CustomResourceDefinition") {
        wait_until_established(crd.before["metadata"]["name"].as_str().unwrap());
    }
    let check = real.unclobber("check --context local -o json").on(&after);
    cluster.sandbox.write("live.yaml", real.unclobber("snapshot --context local").on(&after).ok());
    let errors = real.apply(&after).err().unwrap_or_default();
    let mut rejected = named_in(&errors);
    // Helm 3 does not say which object it could make no patch for.
    let lacks_key = |it: &&Change| {
        let key = it.what.rsplit('/').next().unwrap();
        it.what.contains("loses")
            && invalid.contains(&it.name)
            && errors.contains(&format!("merge key: {key}"))
    };
    rejected.extend(changes.iter().filter(lacks_key).map(|it| &it.name));

    let (mut wrong, mut valid, mut missed) = (Vec::new(), 0, Vec::new());
    for Change { name, what, after, .. } in &changes {
        let verdict = format!("{what}: rejected is {}", rejected.contains(name));
        wrong.extend((refuses(&check, name) != rejected.contains(name)).then(|| verdict.clone()));
        if !invalid.contains(name) {
            let allow = "--allow pruned-state --allow orphaned-claim --allow still-in-use";
            let ran = real
                .unclobber("check --live-file live.yaml -o json")
                .args(allow)
                .on(document(after));
            valid += 1;
            missed.extend(
                (ran.code > 1 || refuses(&ran, name) != rejected.contains(name)).then_some(verdict),
            );
        }
    }
    let (all, agreeing) = (changes.len(), valid - missed.len());
    println!(
        "{applier}: {all} changes, {} rejected. Of {valid} that are valid in a new object, a snapshot agrees on {agreeing}: all but {missed:#?}",
        rejected.len()
    );
    assert!(!rejected.is_empty() && rejected.len() < all);
    assert!(wrong.is_empty(), "{applier}: {wrong:#?}");
    missed
        .retain(|verdict| !ONLY_THE_SERVER_KNOWS.iter().any(|(what, _why)| verdict.contains(what)));
    assert!(missed.is_empty(), "{applier}: a snapshot disagrees on {missed:#?}");
}

/// Only a rejection counts, and no loss that the apply would let pass.
fn refuses(check: &Ran, name: &str) -> bool {
    let report: Value = serde_json::from_str(&check.stdout).expect(&check.stderr);
    report["findings"].as_array().unwrap().iter().any(|finding| {
        finding["severity"] == "error"
            && finding["name"].as_str().is_some_and(|it| it.contains(name))
            && !matches!(finding["id"].as_str(), Some("lost-metadata" | "overwritten-field"))
    })
}

/// Each field is changed, removed, and added.
fn changes(namespace: &str) -> Vec<Change> {
    let mut all = Vec::new();
    for whole in objects(&testdata("kinds.yaml")) {
        for pointer in fields(&whole, "") {
            let (mut changed, mut without) = (whole.clone(), whole.clone());
            let (parent, key) = pointer.rsplit_once('/').unwrap();
            match without.pointer_mut(parent).unwrap() {
                Value::Array(items) => drop(items.remove(key.parse().unwrap())),
                map => drop(map.as_object_mut().unwrap().shift_remove(key)),
            }
            let place = changed.pointer_mut(&pointer).unwrap();
            *place = another(place);
            let mut pairs = vec![("changes", &whole, &changed), ("loses", &whole, &without)];
            pairs.extend(is_optional(&pointer).then_some(("gains", &without, &whole)));
            for (verb, before, after) in
                pairs.into_iter().filter(|(_, before, after)| before != after)
            {
                let name = format!("{namespace}-{:04}", all.len());
                let named = |it: &Value| {
                    serde_json::from_str(&it.to_string().replace("NAME", &name)).unwrap()
                };
                let (before, after) = (named(before), named(after));
                all.push(Change {
                    what: format!("{} {verb} {pointer}", whole["kind"]),
                    name,
                    before,
                    after,
                });
            }
        }
    }
    all
}

/// The first apply must succeed without it.
fn is_optional(pointer: &str) -> bool {
    let ends = "/dataSource /limits /managedBy /podFailurePolicy /successPolicy /nodeAffinity \
        /backoffLimitPerIndex /loadBalancerClass /clusterIP /volumeMode /scopes /tolerations/1 \
        /second /immutable /hostname /args /dnsPolicy /reclaimPolicy /attachRequired /strategy";
    ends.split(' ').any(|end| pointer.ends_with(end))
}

fn fields(value: &Value, pointer: &str) -> Vec<String> {
    let children = match value {
        Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), child)).collect_vec(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect()
        }
        _ => Vec::new(),
    };
    let children = children.into_iter().map(|(key, child)| (format!("{pointer}/{key}"), child));
    let all =
        children.flat_map(|(pointer, child)| fields(child, &pointer).into_iter().chain([pointer]));
    all.filter(|it| !["/apiVersion", "/kind", "/metadata", "/metadata/name"].contains(&&**it))
        .collect()
}

fn another(value: &Value) -> Value {
    match value {
        Value::Bool(flag) => (!flag).into(),
        Value::Number(number) => (number.as_i64().unwrap() + 1).into(),
        Value::String(text) => {
            let mut pairs = OTHERS.split(' ').filter_map(|pair| pair.split_once('>'));
            let swap = |(old, new)| {
                Some(
                    text.strip_suffix(old)
                        .filter(|it| it.is_empty() || it.ends_with('/'))?
                        .to_owned()
                        + new,
                )
            };
            pairs.find_map(swap).map_or(value.clone(), Into::into)
        }
        _ => value.clone(),
    }
}

fn document(object: &Value) -> String {
    format!("---\n{}", serde_yaml::to_string(object).unwrap())
}
