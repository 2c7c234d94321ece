//! One Namespace with two writers, the chart and the user, over many applies.

use serde_json::json;

use crate::support::cluster::Cluster;

fn rounds(applier: &str, apply: &str) {
    let cluster = Cluster::new();
    let name = format!("{}-x", cluster.namespace);
    let namespace = |labels: &str| {
        format!(
            "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {name}\n  labels: {{{labels}}}\n"
        )
    };
    let user_applies = |labels: &str| cluster.kubectl(apply).on(namespace(labels)).ok();
    let user_runs = |change: &str| {
        cluster.kubectl(&format!("label --overwrite namespace {name} {change}")).run().ok()
    };
    let chart_applies = |labels: &str| {
        let filter = cluster.command(&format!("unclobber --context local --applier {applier}"));
        cluster.kubectl(apply).on(filter.on(namespace(labels)).ok()).ok();
        let mut labels = cluster.get(&format!("namespace/{name}"))["metadata"]["labels"].take();
        labels.as_object_mut().unwrap().remove("kubernetes.io/metadata.name");
        labels
    };

    user_applies("mesh: enabled, team: db");
    assert_eq!(
        chart_applies("release: v1, old: chart"),
        json!({"mesh": "enabled", "team": "db", "release": "v1", "old": "chart"})
    );
    assert_eq!(
        chart_applies("release: v2"),
        json!({"mesh": "enabled", "team": "db", "release": "v2"})
    );
    user_runs("mesh=disabled");
    assert_eq!(
        chart_applies("release: v2"),
        json!({"mesh": "disabled", "team": "db", "release": "v2"})
    );
    user_runs("team-");
    assert_eq!(
        chart_applies("release: v2, new: chart"),
        json!({"mesh": "disabled", "release": "v2", "new": "chart"})
    );
    assert_eq!(chart_applies("release: v3"), json!({"mesh": "disabled", "release": "v3"}));
    user_applies("mesh: disabled, cost: low");
    assert_eq!(
        chart_applies("release: v3"),
        json!({"mesh": "disabled", "cost": "low", "release": "v3"})
    );

    cluster.sandbox.write("unclobber.yaml", "namespaces: [{remove: [cost]}]");
    assert_eq!(chart_applies("release: v3"), json!({"mesh": "disabled", "release": "v3"}));
}

#[test]
#[ignore = "needs scripts/test"]
fn each_key_ends_as_its_owner_meant_under_client_side_apply() {
    rounds("kubectl", "apply -f -");
}

#[test]
#[ignore = "needs scripts/test"]
fn each_key_ends_as_its_owner_meant_under_server_side_apply() {
    rounds("server-side", "apply --server-side -f -");
}
