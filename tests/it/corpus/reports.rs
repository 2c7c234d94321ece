//! The five reports from users, each on the real chart's output.

use serde_json::{Value, json};

use super::{claims, rejection, stream};
use crate::support::cluster::{Cluster, install_crd};
use crate::support::*;

fn accepted(cluster: &Cluster, config: &str, input: &str) -> Vec<Value> {
    let mut objects = read_by_kubectl(configured(config).on(input).ok()).unwrap();
    // Percona's own CRD lacks this field, and Knative's stream has instances of its own CRDs.
    for object in &mut objects {
        if let Some(Value::Object(metadata)) =
            object.pointer_mut("/spec/replsets/0/sidecarPVCs/0/metadata")
        {
            metadata.remove("name");
        }
    }
    objects
        .retain(|object| !object["apiVersion"].as_str().unwrap().contains("internal.knative.dev"));
    assert_eq!(rejection(cluster, &objects), None);
    objects
}

#[test]
#[ignore = "needs scripts/test"]
fn knative_keeps_the_users_namespace_label() {
    let cluster = Cluster::new();
    let config = "namespaces: [{name: knative-serving, labels: {istio-injection: enabled}}]";
    let bundle = accepted(&cluster, config, &stream("knative-serving"));
    let labels = &find(&bundle, "Namespace", "knative-serving")["metadata"]["labels"];
    assert_eq!(
        [&labels["istio-injection"], &labels["app.kubernetes.io/name"]],
        ["enabled", "knative-serving"]
    );

    let resources = accepted(&cluster, config, &stream("knative-operator-crs"));
    let spec = &find(&resources, "KnativeServing", "knative-serving")["spec"];
    assert_eq!(*spec, json!({"namespace": {"labels": {"istio-injection": "enabled"}}}));
    assert!(find(&resources, "KnativeEventing", "knative")["spec"].is_null());
}

#[test]
#[ignore = "needs scripts/test"]
fn percona_gets_one_class_on_all_five_claims() {
    let cluster = Cluster::new();
    let classes = |rule: &str| -> Vec<Value> {
        let objects =
            accepted(&cluster, &format!("storage: [{{{rule}}}]"), &stream("percona-psmdb-db"));
        claims(&objects[0]).iter().map(|claim| claim["storageClassName"].clone()).collect()
    };
    let as_rendered = rejection(&cluster, &read_by_kubectl(stream("percona-psmdb-db")).unwrap());
    assert_mentions(&as_rendered.expect("validation is strict"), &["sidecarPVCs[0].metadata.name"]);
    assert_eq!(classes("class: gp3"), ["gp3"; 5]);
    assert_eq!(classes("inherit: true"), ["custom"; 5]);
    let only_unset = classes("class: gp3, onlyUnset: true");
    assert_eq!(
        ["gp3", "custom"].map(|class| only_unset.iter().filter(|name| *name == class).count()),
        [4, 1]
    );
}

#[test]
#[ignore = "needs scripts/test"]
fn a_minio_variable_takes_effect_each_time_it_is_toggled() {
    let cluster = Cluster::new();
    let [public, jwt, again] = ["public", "jwt", "public"].map(|value| {
        let input = stream("minio-tenant").replace("value: public", &format!("value: {value}"));
        let objects = accepted(&cluster, "env: [{lift: [MINIO_PROMETHEUS_AUTH_TYPE]}]", &input);
        let file = |objects| {
            find(objects, "Secret", "myminio-env-configuration")["stringData"]["config.env"]
                .as_str()
                .unwrap()
        };
        let before = read_by_kubectl(input).unwrap();
        assert_eq!(
            file(&objects),
            format!("{}\nexport MINIO_PROMETHEUS_AUTH_TYPE=\"{value}\"", file(&before))
        );
        let pools = &find(&objects, "Tenant", "myminio")["spec"]["pools"];
        [0, 1].map(|pool| {
            pools[pool]["annotations"]["unclobber/env-checksum"].as_str().unwrap().to_owned()
        })
    });
    assert!(public[0] != jwt[0] && public[1] != jwt[1] && public == again);
}

#[test]
#[ignore = "needs scripts/test"]
fn minios_service_keeps_the_linkerd_label_and_the_metallb_annotation() {
    let config = "services: [{name: minio, labels: {mirror.linkerd.io/exported: true}, annotations: {metallb.io/address-pool: north}}]";
    let objects = accepted(&Cluster::new(), config, &stream("minio-tenant"));
    let certificate = "service.beta.openshift.io/serving-cert-secret-name";
    let expected = json!({
        "minioServiceLabels": {"mirror.linkerd.io/exported": "true"},
        "minioServiceAnnotations": {certificate: "minio-service-cert", "metallb.io/address-pool": "north"},
        "consoleServiceAnnotations": {certificate: "minio-service-console-cert"},
    });
    assert_eq!(find(&objects, "Tenant", "myminio")["spec"]["serviceMetadata"], expected);
}

#[test]
#[ignore = "needs scripts/test"]
fn perconas_old_config_server_volume_is_named() {
    let cluster = Cluster::new();
    assert!(install_crd("psmdb.percona.com_perconaservermongodbs"));
    let input = stream("percona-psmdb-db")
        .replace("namespace: percona", &format!("namespace: {}", cluster.namespace));
    let old = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: mongod-data-mongodb-psmdb-db-cfg-0}\n\
               spec: {storageClassName: gp2, accessModes: [ReadWriteOnce], resources: {requests: {storage: 3Gi}}}\n---\n\
               {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: gp3}, provisioner: example.test/disk}";
    cluster.kubectl("apply -f -").on(old).ok();
    let filter = || {
        cluster
            .command("unclobber --context local --applier kubectl --storage-class gp3")
            .on(&input)
    };
    assert_mentions(
        &filter().fails(1),
        &["error[leftover-claim]", "mongod-data-mongodb-psmdb-db-cfg-0 (class gp2)"],
    );

    let deployed = unclobber("--storage-class gp3").on(&input).ok();
    cluster.kubectl("apply --validate=false -f -").on(&deployed).ok();
    let existing = filter();
    assert_mentions(
        &existing.stderr,
        &["warning[leftover-claim]", "mongod-data-mongodb-psmdb-db-cfg-0 (class gp2)"],
    );
    assert_eq!(existing.objects(), objects(&deployed));
}
