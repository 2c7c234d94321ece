use insta::assert_snapshot;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::*;

fn resource(kind: &str, spec: &str) -> String {
    let (group, kind) = kind.split_once('/').unwrap();
    format!(
        "apiVersion: {group}/v1\nkind: {kind}\nmetadata: {{name: db}}\n{}",
        if spec.is_empty() { String::new() } else { format!("spec: {spec}\n") }
    )
}

fn with_class(kind: &str, spec: &str) -> Value {
    unclobber("--storage-class fast --allow-unmatched").on(resource(kind, spec)).objects()[0]["spec"].take()
}

#[test]
fn strimzi_gets_a_class_only_on_persistent_claims() {
    let spec = with_class(
        "kafka.strimzi.io/KafkaNodePool",
        "{storage: {type: jbod, volumes: [{type: persistent-claim}, {type: ephemeral}]}}",
    );
    assert_eq!(
        spec["storage"],
        json!({"type": "jbod", "volumes": [{"type": "persistent-claim", "class": "fast"}, {"type": "ephemeral"}]})
    );
}

#[test]
fn rabbitmq_gets_a_class_with_no_spec_but_not_at_size_0() {
    assert_eq!(
        with_class("rabbitmq.com/RabbitmqCluster", ""),
        json!({"persistence": {"storageClassName": "fast"}})
    );
    for size in ["0", "'0'", "0Gi"] {
        assert!(
            with_class(
                "rabbitmq.com/RabbitmqCluster",
                &format!("{{persistence: {{storage: {size}}}}}")
            )["persistence"]["storageClassName"]
                .is_null()
        );
    }
}

#[test]
fn cloudnative_pg_gains_no_wal_storage_and_its_two_fields_stay_equal() {
    let cluster = "postgresql.cnpg.io/Cluster";
    assert_eq!(
        with_class(cluster, "{storage: {size: 1Gi}}"),
        json!({"storage": {"size": "1Gi", "storageClass": "fast"}})
    );
    let spec =
        "{storage: {pvcTemplate: {storageClassName: old, resources: {requests: {storage: 1Gi}}}}}";
    let storage = &with_class(cluster, spec)["storage"];
    assert_eq!(
        [&storage["storageClass"], &storage["pvcTemplate"]["storageClassName"]],
        ["fast", "fast"]
    );
    let left = configured("storage: [{class: fast, onlyUnset: true}]")
        .on(resource(cluster, spec))
        .objects();
    assert_eq!(left[0]["spec"]["storage"]["pvcTemplate"]["storageClassName"], "old");
}

#[test]
fn ceph_is_not_put_on_its_own_volumes() {
    let class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: fast}\nprovisioner: rook-ceph.rbd.csi.ceph.com\n---\n";
    let input = class.to_owned()
        + &resource(
            "ceph.rook.io/CephCluster",
            "{mon: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}}",
        );
    assert_eq!(unclobber("--storage-class fast").on(&input).ok(), input);
    assert_mentions(
        &unclobber("--storage-class local").on(&input).ok(),
        &["storageClassName: local"],
    );
}

#[test]
fn claims_that_an_operator_makes_unasked_get_a_class_and_stay_as_they_are() {
    let galera =
        with_class("k8s.mariadb.com/MariaDB", "{storage: {size: 1Gi}, galera: {enabled: true}}");
    assert_eq!(galera["storage"], json!({"size": "1Gi", "storageClassName": "fast"}));
    assert_eq!(
        galera["galera"]["config"]["volumeClaimTemplate"],
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "100Mi"}}, "storageClassName": "fast"})
    );
    let search = with_class(
        "opensearch.org/OpenSearchCluster",
        "{nodePools: [{}, {persistence: {emptyDir: {}}}]}",
    );
    let pvc = json!({"accessModes": ["ReadWriteOnce"], "storageClass": "fast"});
    assert_eq!(
        search,
        json!({"nodePools": [{"persistence": {"pvc": pvc}}, {"persistence": {"emptyDir": {}}}], "bootstrap": {"storageClass": "fast"}})
    );
    for (backend, class) in [("pv", json!("fast")), ("memory", Value::Null)] {
        let spec = format!("{{storage: {{traces: {{backend: {backend}}}}}}}");
        assert_eq!(
            with_class("tempo.grafana.com/TempoMonolithic", &spec)["storage"]["traces"]["storageClassName"],
            class
        );
    }
}

const NESTED: &str = "{storage: {size: 1Gi, storageClassName: slow, volumeClaimTemplate: {resources: {requests: {storage: 1Gi}}}}}";

#[test]
fn the_field_that_wins_gets_the_class_unless_the_claim_is_bound_on_purpose() {
    let maria = "k8s.mariadb.com/MariaDB";
    assert_eq!(with_class(maria, NESTED)["storage"]["storageClassName"], "fast");
    let by_template = with_class(maria, &NESTED.replace("size: 1Gi, ", ""));
    assert_eq!(by_template["storage"]["volumeClaimTemplate"]["storageClassName"], "fast");

    let own_row = "operators: [{group: example.test, kind: Db, claims: [{class: spec.storage.storageClassName}]}]";
    for kind in [maria, "example.test/Db"] {
        let bound = resource(kind, &NESTED.replace("{resources", "{volumeName: one, resources"));
        let ran = configured(own_row).args("--storage-class fast").on(&bound);
        assert_mentions(&ran.stderr, &["static-claim"]);
        assert_eq!(ran.ok(), bound);
    }
}

#[test]
fn a_class_that_no_rule_reaches_is_not_missed_in_silence() {
    let strict = |spec| {
        let input = resource("example.test/Db", spec) + "---\n" + &testdata("shop.yaml");
        unclobber("--storage-class fast --strict").on(input)
    };
    for spec in [NESTED, "{disk: {storageClass: ''}}", "{cache_storage_class: slow}"] {
        assert_mentions(
            &strict(spec).fails(1),
            &["unreached-class", "`operators: [{group: example.test"],
        );
    }
    for spec in
        ["{storageClass: fast}", "{s3: {storageClass: cold}}", "{to: {storageClass: STANDARD_IA}}"]
    {
        strict(spec).ok();
    }
    let filler = format!(
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\n#{}\n",
        "x".repeat(4000)
    );
    let long = resource("example.test/Db", "{storageClass: slow}") + &filler.repeat(9);
    assert_mentions(
        &unclobber("--storage-class fast --allow-unmatched").on(long).stderr,
        &["unreached-class"],
    );
}

#[test]
fn a_knative_service_passes_its_keys_on_and_a_kes_service_takes_none_later() {
    let labelled =
        unclobber("--service-label a=b").on(resource("serving.knative.dev/Service", "{}"));
    assert_eq!(labelled.objects()[0]["metadata"]["labels"], json!({"a": "b"}));
    let tenant = unclobber("--service-label a=b").on(resource("minio.min.io/Tenant", "{kes: {}}"));
    assert_mentions(&tenant.stderr, &["warning[service-not-updated]", "db-kes-hl-svc"]);
}

#[test]
fn each_row_says_what_it_was_checked_against() {
    let table = objects(&unclobber("operators").run().ok()).remove(0);
    let (read, unread): (Vec<_>, Vec<_>) = (table["operators"].as_array().unwrap().iter())
        .map(|row| row["source"].as_str().unwrap())
        .partition(|source| source.starts_with("commit "));
    assert!(!read.is_empty() && unread.iter().all(|source| *source == "the CRD alone"));
}

#[test]
fn env_is_lifted_from_sidecars_and_embedded_templates() {
    let sidecar =
        |value| format!("sidecars: [{{name: exporter, env: [{{name: A, value: {value}}}]}}]");
    let spec = format!(
        "{{replsets: [{{name: rs0, {}}}, {{name: rs1, {}}}, {{name: rs2}}]}}",
        sidecar("one"),
        sidecar("two")
    );
    let output = unclobber("--lift-env A")
        .on(resource("psmdb.percona.com/PerconaServerMongoDB", &spec))
        .objects();
    let sets = output[1]["spec"]["replsets"].as_array().unwrap();
    let seen = |set: &Value| {
        decoded(
            &output[0]["data"][set["sidecars"][0]["env"][0]["valueFrom"]["secretKeyRef"]["key"]
                .as_str()
                .unwrap()],
        )
    };
    assert_eq!([seen(&sets[0]), seen(&sets[1])], ["one", "two"]);
    assert_eq!(
        Vec::from_iter(
            sets.iter().map(|set| set["annotations"]["unclobber/env-checksum"].is_string())
        ),
        [true, true, false]
    );

    for kind in ["argoproj.io/Rollout", "serving.knative.dev/Service", "apps.kruise.io/CloneSet"] {
        let output = unclobber("--lift-env A")
            .on(resource(kind, "{template: {spec: {containers: [{env: [{name: A, value: b}]}]}}}"))
            .objects();
        assert!(
            output[0]["data"]["main.A"].is_string()
                && output[1]["spec"]["template"]["metadata"]["annotations"].is_object(),
            "{kind}"
        );
    }
}

#[test]
fn a_users_rows_add_an_operator_and_win_over_ours() {
    let config = "operators:\n  - {group: example.test, kind: Db, claims: [{class: 'spec.disks[].tier', when: ['spec.disks[].size']}], \
                  services: [{names: ['{metadata.name}-rw'], labels: spec.serviceLabels}]}\n  \
                  - {group: rabbitmq.com, kind: RabbitmqCluster, notClaims: [spec.persistence]}";
    let input = resource("example.test/Db", "{disks: [{size: 1Gi}, {}]}")
        + "---\n"
        + &resource("rabbitmq.com/RabbitmqCluster", "");
    let output = configured(config).args("--storage-class fast").on(&input).objects();
    assert_eq!(
        (&output[0]["spec"]["disks"], &output[1]["spec"]),
        (&json!([{"size": "1Gi", "tier": "fast"}, {}]), &Value::Null)
    );
    assert_eq!(
        configured(config).args("--service-label a=b").on(&input).objects()[0]["spec"]["serviceLabels"]
            ["a"],
        "b"
    );
    assert_mentions(
        &configured(config).arg("operators").run().ok(),
        &["minio.min.io", "example.test"],
    );
}

#[test]
fn the_printed_table_is_a_config_that_changes_nothing() {
    let flags = "-n orchard --storage-class fast --lift-env * --service-label a=b";
    let input =
        testdata("operators/minio.yaml") + "---\n" + &testdata("operators/percona-mongodb.yaml");
    let table = unclobber("operators").run().ok();
    assert_eq!(configured(&table).args(flags).on(&input).ok(), unclobber(flags).on(&input).ok());
    assert!(
        objects(&table)[0]["operators"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| (&row["group"], &row["kind"]))
            .all_unique()
    );
}

#[test]
fn rows_are_suggested_from_a_crd_but_the_filter_never_guesses() {
    let crd = testdata("operators/unknown-crd.yaml");
    let config = unclobber("operators --crds -").on(&crd).ok();
    assert_snapshot!(config, @r#"
    # Suggested from CRD schemas. A field is set only where an object has the block around it.
    operators:
      - group: example.test
        kind: Db
        claims:
          - class: spec.disk.storageClass
            size: spec.disk.size
          - class: "spec.shards[].persistence.storageClassName"
          # Unsure, since nothing beside it describes a volume. Where the cache lives. operators: this line must stay a comment
          # - class: spec.cache.storageClass
    "#);
    let db = resource("example.test/Db", "{disk: {size: 1Gi}, backup: {s3: {bucket: b}}}");
    let spec = configured(&config).args("--storage-class fast").on(&db).objects()[0]["spec"].take();
    assert_eq!(
        spec,
        json!({"disk": {"size": "1Gi", "storageClass": "fast"}, "backup": {"s3": {"bucket": "b"}}})
    );
    unclobber("--storage-class fast").on(format!("{crd}---\n{db}")).fails(1);
}

#[test]
fn the_table_in_the_docs_is_made_from_the_data() {
    let mut table = String::from(
        "| Operator | Kinds with rows | Services | Env | Resizes |\n|---|---|---|---|---|\n",
    );
    for path in glob::glob(repository("src/catalog/operators/*.yaml").to_str().unwrap()).unwrap() {
        let text = std::fs::read_to_string(path.unwrap()).unwrap();
        let rows = objects(&text).pop().unwrap_or_default().as_array().cloned().unwrap_or_default();
        let kinds = rows.iter().map(|row| row["kind"].as_str().unwrap()).unique().join(", ");
        let has = |keys: &[&str]| {
            if rows.iter().any(|row| keys.iter().any(|key| !row[key].is_null())) {
                "yes"
            } else {
                ""
            }
        };
        let claims = rows.iter().flat_map(|row| row["claims"].as_array()).flatten();
        let resizes = rows.iter().chain(claims).find_map(|row| match row["resizes"] {
            Value::Bool(true) => Some("yes"),
            Value::Array(_) => Some("if enabled"),
            _ => None,
        });
        let name = text.lines().next().unwrap().trim_start_matches("# ");
        table += &format!(
            "| {name} | {kinds} | {} | {} | {} |\n",
            has(&["services"]),
            has(&["pods", "envFile"]),
            resizes.unwrap_or("")
        );
    }
    let page = std::fs::read_to_string(repository("docs/reference/operators.md")).unwrap();
    assert!(page.contains(&table), "put this into docs/reference/operators.md:\n{table}");
}
