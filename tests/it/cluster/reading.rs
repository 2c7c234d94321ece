//! Reading from the real API server.

use crate::support::cluster::{Cluster, kubeconfig_with, wait_until_established};
use crate::support::*;

const LIVE: &str = "--context local --applier kubectl";

#[test]
#[ignore = "needs scripts/test"]
fn a_403_names_the_permission_and_the_allow_that_skips_the_read() {
    let cluster = Cluster::new();
    let line =
        format!("unclobber {LIVE} -n a --kubeconfig {}", kubeconfig_with("nobody", &[]).display());
    let input = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n";
    let error = cluster.command(&line).on(input).fails(3);
    assert_mentions(&error, &["get namespaces", "get serviceaccounts", "--allow lost-metadata"]);
    let allows = &error[error.find("--allow").unwrap()..];
    assert_eq!(cluster.command(&line).args(allows.trim()).on(input).ok(), input);
}

#[test]
#[ignore = "needs scripts/test"]
fn what_the_same_input_creates_raises_no_alarm() {
    let cluster = Cluster::new();
    let input = "apiVersion: v1\nkind: Namespace\nmetadata: {name: not-yet}\n---\n\
                 apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: not-yet}\n---\n\
                 apiVersion: not.yet.example.test/v1\nkind: Db\nmetadata: {name: a, namespace: not-yet}\n\
                 spec: {disk: {storageClassName: not-yet, resources: {requests: {storage: 1Gi}}}}\n";
    for applier in ["kubectl", "server-side", "replace", "helm", "helm-server-side"] {
        assert_eq!(
            cluster
                .command(
                    "unclobber check --context local --ask-server never --release not-yet --applier"
                )
                .arg(applier)
                .on(input)
                .ok(),
            ""
        );
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn an_object_is_found_under_the_version_that_is_served() {
    let cluster = Cluster::new().with_classes();
    let group = format!("{}.example.test", cluster.namespace);
    let crd = format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: dbs.{group}}}, spec: {{group: {group}, \
         scope: Namespaced, names: {{kind: Db, plural: dbs}}, versions: [{{name: v1, served: true, storage: true, schema: \
         {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}]}}}}"
    );
    let db = |version, class| {
        format!(
            "apiVersion: {group}/{version}\nkind: Db\nmetadata: {{name: a}}\nspec: {{storageClassName: {class}, resources: {{requests: {{storage: 1Gi}}}}}}\n"
        )
    };
    cluster.kubectl("create -f -").on(format!("---\n{crd}")).ok();
    wait_until_established(&format!("dbs.{group}"));
    cluster.kubectl("apply -f -").on(db("v1", "slow")).ok();
    let filter = || cluster.command(&format!("unclobber {LIVE} --ask-server never"));
    assert_eq!(
        filter().arg("-n").arg(&cluster.namespace).on(db("v2", "fast")).ok(),
        db("v2", "slow")
    );
    assert_mentions(&filter().on(db("v2", "fast")).fails(2), &["-n NAMESPACE"]);
}

#[test]
#[ignore = "needs scripts/test"]
fn a_snapshot_is_repeatable_and_holds_no_secret_even_from_helm() {
    let cluster = Cluster::new().with_classes();
    let name = &cluster.namespace;
    let render =
        format!("shop -n {name} --set extraNamespace=,env.SHOP_PASSWORD=hush,env.SHOP_MODE=hush");
    let helm = |verb: &str| {
        cluster
            .command(&format!("unclobber helm {verb} {render} --lift-env *PASSWORD"))
            .arg(repository("examples/shop"))
            .run()
            .ok()
    };
    helm("install");
    let input = helm("template");
    cluster.kubectl("apply -f -").on(&input).ok();
    for applier in ["kubectl", "replace", "helm", "helm-server-side --force-conflicts"] {
        let take = || {
            cluster.command(&format!("unclobber snapshot --context local -n {name} --release shop --applier {applier}")).on(&input).ok()
        };
        let snapshot = take();
        let checksum = find(&objects(&input), "StatefulSet", "db")["spec"]["template"]["metadata"]
            ["annotations"]["unclobber/env-checksum"]
            .clone();
        assert!(
            !["hush", "aHVza", "H4sI", checksum.as_str().unwrap()]
                .iter()
                .any(|secret| snapshot.contains(secret)),
            "{snapshot}"
        );
        cluster.kubectl("wait --for create pvc/data-db-0 --timeout 3m").run().ok();
        // Other tests add classes meanwhile.
        let without_classes = |text: String| {
            text.split("\n    - ")
                .filter(|it| !it.contains("kind: StorageClass"))
                .collect::<String>()
        };
        let [first, second] = [take(), take()].map(without_classes);
        assert!(
            first == second,
            "{}",
            similar::TextDiff::from_lines(&first, &second).unified_diff()
        );
        assert_mentions(
            &cluster.kubectl("apply --dry-run=client -f -").on(snapshot).fails(1),
            &["Snapshot"],
        );
    }
}
