//! Follows the printed steps, as far as that can be done with no kubelet.

use serde_json::{Value, json};

use crate::support::applier::Applier;
use crate::support::cluster::Cluster;
use crate::support::*;

fn stateful_set(replicas: usize, class: &str, size: &str) -> String {
    let claim = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": class, "resources": {"requests": {"storage": size}}});
    let labels = json!({"app": "db"});
    json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "db"}, "spec": {
        "replicas": replicas, "podManagementPolicy": "Parallel", "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "a", "image": "a"}]}},
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
    }})
    .to_string()
}

/// Installs it on volumes whose reclaim policy is Delete, and returns their names.
fn installed(real: Applier, replicas: usize, class: &str) -> Vec<String> {
    let (cluster, namespace) = (real.cluster, &real.cluster.namespace);
    let names: Vec<_> = (0..replicas).map(|ordinal| format!("{namespace}-{ordinal}")).collect();
    for (ordinal, name) in names.iter().enumerate() {
        let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": {
            "capacity": {"storage": "2Gi"}, "accessModes": ["ReadWriteOnce"], "storageClassName": class,
            "persistentVolumeReclaimPolicy": "Delete", "csi": {"driver": "example.test", "volumeHandle": name},
            "claimRef": {"namespace": namespace, "name": format!("data-db-{ordinal}")},
        }});
        cluster.kubectl("create -f -").on(volume.to_string()).ok();
    }
    real.apply(&stateful_set(replicas, class, "1Gi")).unwrap();
    for ordinal in 0..replicas {
        let wait = "wait --timeout 60s --for create --for jsonpath={.status.phase}=Bound";
        let bound = || cluster.kubectl(wait).arg(format!("pvc/data-db-{ordinal}")).run().code == 0;
        assert!((0..50).any(|_| bound()));
    }
    names
}

fn only_finding(real: Applier, input: &str) -> Value {
    let mut report: Value =
        serde_json::from_str(&real.unclobber("check --context local -o json").on(input).stdout)
            .unwrap();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1, "{report:#}");
    report["findings"][0].take()
}

#[test]
#[ignore = "needs scripts/test"]
fn a_change_of_class_releases_no_volume_under_a_delete_policy() {
    for replicas in [1, 2] {
        let cluster = Cluster::new().with_classes();
        let real = Applier { cluster: &cluster, name: "kubectl", is_strict: false };
        let (volumes, after) =
            (installed(real, replicas, "slow"), stateful_set(replicas, "fast", "1Gi"));
        let steps = only_finding(real, &after)["advice"].take();
        let steps = itertools::join(steps.as_array().unwrap().iter().flat_map(Value::as_str), "\n");
        assert!(
            steps.contains("back up") && steps.contains("outage") == (replicas == 1),
            "{steps}"
        );
        for command in steps.split('`').skip(1).step_by(2) {
            if command.starts_with("--allow") {
                real.apply(&real.unclobber("--context local").args(command).on(&after).ok())
                    .unwrap();
            } else if command.starts_with("kubectl") {
                cluster.command("bash -c").arg(command).run().ok();
            }
        }
        for (ordinal, name) in volumes.iter().enumerate() {
            cluster
                .kubectl("wait --timeout 60s --for jsonpath={.status.phase}=Released")
                .arg(format!("pv/{name}"))
                .run()
                .ok();
            assert_eq!(
                cluster.get(&format!("pv/{name}"))["spec"]["persistentVolumeReclaimPolicy"],
                "Retain"
            );
            let wait = || {
                cluster
                    .kubectl("wait --timeout 2s --for jsonpath={.spec.storageClassName}=fast")
                    .arg(format!("pvc/data-db-{ordinal}"))
            };
            assert!((0..100).any(|_| wait().run().code == 0), "no new claim for replica {ordinal}");
        }
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn advice_on_growth_goes_by_the_class_and_the_real_capacity() {
    let cluster = Cluster::new().with_classes();
    let real = Applier { cluster: &cluster, name: "helm", is_strict: false };
    let volumes = installed(real, 1, "rigid");
    let advice = |size| only_finding(real, &stateful_set(1, "rigid", size))["advice"].to_string();
    assert_mentions(&advice("2Gi"), &["every PVC has been grown"]);
    assert!(
        advice("3Gi").contains("does not allow expansion") && !advice("3Gi").contains("patch pvc")
    );

    let policy = r#"{"spec":{"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Delete"}}}"#;
    cluster.kubectl("patch statefulset db -p").arg(policy).run().ok();
    let refusal =
        only_finding(real, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}").to_string();
    assert_mentions(
        &refusal,
        &[
            "data-db-0 (2Gi",
            &volumes[0],
            "Delete destroys",
            "patch pv",
            &format!("--allow pruned-state=StatefulSet/{}/db", cluster.namespace),
        ],
    );
}
