use serde_json::json;

use super::{against, class, pvc, with_config};
use crate::support::*;

#[test]
fn leftovers_of_operators_are_found_by_name() {
    let leftovers = [
        ("percona-mongodb", "mongod-data-ledger-cfg-2", 1),
        ("percona-mongodb", "mongod-data-ledger-cfg-3", 0),
        ("minio", "data1-silo-far-0", 1),
        ("minio", "0-silo-near-1", 1),
    ];
    for (operator, name, code) in leftovers {
        let live = pvc(name, "gp2", "1Gi")
            + &pvc("mongod-data-ledger-cfg-other-0", "gp2", "1Gi")
            + &class("gp3");
        let ran = against(&live, "-n orchard --storage-class gp3")
            .on(testdata(&format!("operators/{operator}.yaml")));
        assert!(
            ran.code == code && ran.stderr.contains(name) && !ran.stderr.contains("other"),
            "{name}: {}",
            ran.stderr
        );
    }
}

#[test]
fn a_size_passes_only_where_the_operator_resizes() {
    let live = testdata("operators/percona-mongodb.yaml");
    let resizing = live.replace("\nspec:\n", "\nspec:\n  enableVolumeExpansion: true\n");
    assert_mentions(
        &against(&live, "").on(live.replace("3Gi", "4Gi")).fails(1),
        &["claim-template", "patch pvc"],
    );
    against(&live, "").on(resizing.replace("3Gi", "4Gi")).ok();
    assert_mentions(
        &against(&live, "").on(resizing.replace("3Gi", "2Gi")).fails(1),
        &["cannot shrink"],
    );
}

#[test]
fn a_tenant_carries_foreign_service_keys_until_a_rule_removes_them() {
    let service = |extra: &str| {
        format!(
            "---\napiVersion: v1\nkind: Service\nmetadata:\n  name: minio\n  namespace: orchard\n  labels: {{v1.min.io/tenant: silo, linkerd: x}}\n  annotations: {{{extra}}}\n"
        )
    };
    let tenant = testdata("cases/operator-service-annotations.yaml");
    let first = against(&service("example.test/owner: pickers"), "").on(&tenant).ok();
    assert_eq!(
        objects(&first)[0]["spec"]["serviceMetadata"]["minioServiceLabels"],
        json!({"linkerd": "x"})
    );

    // Under `replace` nothing stays unless it is carried again. The chart drops its annotation.
    let live = first + &service("example.test/owner: pickers");
    let dropped = tenant.replace("example.test/owner", "example.test/new");
    let metadata = |config| {
        with_config(config, &live, "--applier replace").on(&dropped).objects()[0]["spec"]["serviceMetadata"].take()
    };
    let second = metadata("{}");
    assert!(
        second["minioServiceLabels"]["linkerd"] == "x"
            && second["minioServiceAnnotations"]["example.test/owner"].is_null()
    );
    assert!(
        metadata("services: [{name: minio, remove: [linkerd]}]")["minioServiceLabels"].is_null()
    );
}

#[test]
fn knative_carries_the_keys_that_its_operator_would_wipe() {
    let applied =
        json!({"metadata": {"labels": {"mesh": "old", "app.kubernetes.io/version": "1"}}})
            .to_string();
    let live = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {
        "name": "knative-serving",
        "labels": {"mesh": "enabled", "app.kubernetes.io/version": "1", "by-hand": "safe"},
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": applied},
    }});
    let input = testdata("operators/knative.yaml");
    let resource = input.split_once("---\n").unwrap().1;
    let output = against(&live.to_string(), "").on(resource).objects();
    assert_eq!(output[0]["spec"], json!({"namespace": {"labels": {"mesh": "enabled"}}}));
    let off = "namespaces: [{intoOperators: false, optional: true}]";
    assert_eq!(with_config(off, &live.to_string(), "").on(resource).ok(), resource);

    let once = against(&live.to_string(), "--namespace-label a=b").on(&input).ok();
    assert_eq!(against(&live.to_string(), "--namespace-label a=b").on(&once).ok(), once);
}
