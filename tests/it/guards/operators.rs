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
        &["claim-template", "grow each of its PVCs"],
    );
    against(&live, "").on(resizing.replace("3Gi", "4Gi")).ok();
    assert_mentions(
        &against(&live, "").on(resizing.replace("3Gi", "2Gi")).fails(1),
        &["cannot shrink"],
    );
}

#[test]
fn a_tenant_copies_foreign_service_keys_until_a_rule_removes_them() {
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

    // Under `replace` nothing stays unless it is copied again. The chart drops its annotation.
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
fn knative_copies_the_keys_that_its_operator_would_wipe() {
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

fn resource(kind: &str, spec: &str) -> String {
    let (group, kind) = kind.split_once('/').unwrap();
    format!(
        "---\napiVersion: {group}/v1\nkind: {kind}\nmetadata: {{name: db, namespace: orchard}}\nspec: {spec}\n"
    )
}

#[test]
fn leftovers_are_found_under_the_names_that_operators_choose() {
    let template = "{shards: 2, storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}}";
    let pool = "{nodePools: [{component: hot, replicas: 2}]}";
    for (kind, spec, name) in [
        ("monitoring.coreos.com/Prometheus", template, "prometheus-db-db-prometheus-db-0"),
        ("monitoring.coreos.com/Prometheus", template, "prometheus-db-db-prometheus-db-shard-1-0"),
        ("monitoring.coreos.com/PrometheusAgent", template, "prom-agent-db-db-prom-agent-db-0"),
        ("monitoring.coreos.com/Alertmanager", template, "alertmanager-db-db-alertmanager-db-0"),
        ("monitoring.coreos.com/ThanosRuler", template, "thanos-ruler-db-data-thanos-ruler-db-0"),
        ("k8s.mariadb.com/MariaDB", "{storage: {size: 1Gi}}", "storage-db-0"),
        ("k8s.mariadb.com/MariaDB", "{galera: {enabled: true}}", "galera-db-0"),
        ("opensearch.opster.io/OpenSearchCluster", pool, "data-db-hot-1"),
        ("tempo.grafana.com/TempoStack", "{}", "data-tempo-db-ingester-0"),
    ] {
        let live = pvc(name, "slow", "1Gi") + &class("fast");
        let message = against(&live, "--storage-class fast").on(resource(kind, spec)).fails(1);
        assert_mentions(&message, &["leftover-claim", name]);
    }
}

#[test]
fn resizing_is_a_property_of_a_claim() {
    let claim = "{resources: {requests: {storage: SIZE}}}";
    let volume = format!("{{volumeSpec: {{persistentVolumeClaim: {claim}}}}}");
    let xtradb = "pxc.percona.com/PerconaXtraDBCluster";
    let on = "storageScaling: {enableVolumeScaling: true}";
    let outranked = "enableVolumeExpansion: true, storageScaling: {enableVolumeScaling: false}";
    for (kind, spec, code) in [
        (xtradb, format!("{{{on}, pxc: {volume}}}"), 0),
        (xtradb, format!("{{{on}, proxysql: {volume}}}"), 1),
        (xtradb, format!("{{{outranked}, pxc: {volume}}}"), 1),
        ("ps.percona.com/PerconaServerMySQL", format!("{{{on}, mysql: {volume}}}"), 0),
        (
            "psmdb.percona.com/PerconaServerMongoDB",
            format!("{{{on}, replsets: [{{sidecarPVCs: [{{spec: {claim}}}]}}]}}"),
            1,
        ),
        ("apps.kruise.io/CloneSet", format!("{{volumeClaimTemplates: [{{spec: {claim}}}]}}"), 0),
    ] {
        let sized = |size| resource(kind, &spec.replace("SIZE", size));
        let ran = against(&sized("1Gi"), "").on(sized("2Gi"));
        assert_eq!(ran.code, code, "{spec}: {}", ran.stderr);
    }
}

#[test]
fn a_shrink_is_seen_wherever_the_size_stands() {
    let template = |size| {
        format!("{{storage: {{pvcTemplate: {{resources: {{requests: {{storage: {size}}}}}}}}}}}")
    };
    let (postgres, rabbit) = ("postgresql.cnpg.io/Cluster", "rabbitmq.com/RabbitmqCluster");
    for (kind, before, after) in [
        (postgres, &*template("5Gi"), &*template("1Gi")),
        (postgres, &template("5Gi"), "{storage: {size: 1Gi}}"),
        (rabbit, "{}", "{persistence: {storage: 5Gi}}"),
        (rabbit, "{persistence: {storage: 20Gi}}", "{}"),
    ] {
        let (live, input) = (resource(kind, before), resource(kind, after));
        let snapshot = against(&live, "snapshot --applier replace").on(&input).ok();
        for live in [live, snapshot] {
            assert_mentions(
                &against(&live, "--applier replace").on(&input).fails(1),
                &["cannot shrink"],
            );
        }
    }
}

#[test]
fn percona_is_told_to_leave_the_keys_of_others_on_its_services() {
    let service = |name: &str, key: &str| {
        format!(
            "---\napiVersion: v1\nkind: Service\nmetadata: {{name: {name}, namespace: orchard, labels: {{app.kubernetes.io/name: a}}, annotations: {{{key}: {name}}}}}\n"
        )
    };
    let cluster = resource(
        "psmdb.percona.com/PerconaServerMongoDB",
        "{ignoreAnnotations: [own], replsets: [{name: rs0, size: 2, expose: {enabled: true}}]}",
    );
    let live = cluster.clone() + &service("db-rs0", "safe") + &service("db-rs0-1", "hostname");
    // Until its maps hold a key, the operator wipes nothing.
    assert_eq!(against(&live, "").on(&cluster).ok(), cluster);

    let flags = "--service-label a=b";
    let snapshot = against(&live, &format!("snapshot {flags}")).on(&cluster).ok();
    for live in [&live, &snapshot] {
        let output = against(live, flags).on(&cluster).ok();
        let spec = &objects(&output)[0]["spec"];
        assert_eq!(
            [&spec["ignoreAnnotations"], &spec["ignoreLabels"]],
            [&json!(["own", "hostname"]), &json!(null)]
        );
        against(live, "check").on(&output).ok();
    }
    let unguarded = against(&live, "check").on(unclobber(flags).on(&cluster).ok());
    assert_mentions(&unguarded.stdout, &["error[lost-metadata]", "hostname from Service db-rs0-1"]);
}

#[test]
fn a_snapshot_from_before_a_row_must_be_taken_again() {
    let database =
        resource("k8s.mariadb.com/MariaDB", "{storage: {size: 1Gi, storageClassName: slow}}");
    let snapshot = "{apiVersion: unclobber/v1, kind: Snapshot, complete: true, sought: {MariaDB.k8s.mariadb.com orchard/db: \
        [{apiVersion: k8s.mariadb.com/v1, kind: MariaDB, metadata: {name: db, namespace: orchard}, spec: <withheld>}]}}";
    let ran = against(snapshot, "").on(&database);
    assert_mentions(&ran.fails(3), &["take a new snapshot"]);
}
