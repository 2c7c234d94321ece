//! Each verb that changes a release, through `unclobber helm`, under Helm 3 and 4.

use crate::support::applier::Applier;
use crate::support::cluster::Cluster;
use crate::support::*;

const SETTINGS: &str = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n";
const CLAIM: &str = "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n\
    spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}\n";

fn under_each_helm(test: impl Fn(Applier, &Cluster)) {
    for name in ["helm", "helm-server-side"] {
        let cluster = Cluster::new().with_classes();
        test(Applier { cluster: &cluster, name, is_strict: false }, &cluster);
    }
}

fn has_claim(cluster: &Cluster) -> bool {
    cluster.get("pvc")["items"]
        .get(0)
        .is_some_and(|pvc| pvc["metadata"]["deletionTimestamp"].is_null())
}

#[test]
#[ignore = "needs scripts/test"]
fn a_rollback_to_a_revision_without_the_claim_is_refused() {
    under_each_helm(|real, cluster| {
        for render in [SETTINGS, &format!("{SETTINGS}{CLAIM}"), CLAIM] {
            real.apply(render).unwrap();
        }
        real.helm("unclobber helm rollback r").run().ok();
        cluster.get("configmap/settings");
        let refusal = real.helm("unclobber helm rollback r 1").run().fails(1);
        assert_mentions(
            &refusal,
            &["error[pruned-state]", "PVC data (1Gi", "roll back to a revision"],
        );
        assert!(has_claim(cluster));
        real.helm("unclobber helm rollback r 1 --allow pruned-state=PersistentVolumeClaim/data")
            .run()
            .ok();
        assert!(!has_claim(cluster));
    });
}

#[test]
#[ignore = "needs scripts/test"]
fn an_uninstall_warns_and_refuses_only_under_strict() {
    under_each_helm(|real, cluster| {
        real.apply(CLAIM).unwrap();
        assert_mentions(
            &real.helm("unclobber helm delete r --strict").run().fails(1),
            &["warning[pruned-state]"],
        );
        assert!(has_claim(cluster));
        let ran = real.helm("unclobber helm uninstall r").run();
        assert!(
            ran.code == 0 && ran.stderr.contains("warning[pruned-state]") && !has_claim(cluster)
        );
    });
}

#[test]
#[ignore = "needs scripts/test"]
fn after_protect_an_uninstall_leaves_every_claim() {
    let stateful_set = "---\napiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\nspec:\n  \
        persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}\n  selector: {matchLabels: {a: b}}\n  \
        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}\n  \
        volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]\n";
    under_each_helm(|real, cluster| {
        real.upgrade("unclobber helm", &[SETTINGS, CLAIM, stateful_set].concat())
            .arg("--protect")
            .run()
            .ok();
        cluster.kubectl("wait --for create pvc/data-db-0 --timeout 3m").run().ok();
        assert_eq!(real.helm("unclobber helm uninstall r --strict --wait").run().stderr, "");
        let left = cluster.kubectl("get pvc,statefulset,configmap -o name").run().ok();
        assert_mentions(&left, &["claim/data\n", "claim/data-db-0", "statefulset.apps/db"]);
        assert!(has_claim(cluster) && !left.contains("settings"));
    });
}

#[test]
#[ignore = "needs scripts/test"]
fn no_flag_before_the_verb_lets_it_run_unguarded() {
    under_each_helm(|real, cluster| {
        real.apply(CLAIM).unwrap();
        for flag in ["--logtostderr", "--skip-headers", "-v 0"] {
            let ran = real.upgrade(&format!("unclobber helm {flag}"), SETTINGS).run();
            assert!(ran.code == 1 && ran.stderr.contains("error[pruned-state]"), "{flag}: {ran:?}");
        }
        let unknown = real.upgrade("unclobber helm --new-switch", SETTINGS).run().fails(2);
        assert_mentions(&unknown, &["--new-switch", "put the verb first"]);
        assert!(has_claim(cluster));
    });
}

#[test]
#[ignore = "needs scripts/test"]
fn create_namespace_wipes_no_key_that_another_release_set() {
    let cluster = Cluster::new();
    let real = Applier { cluster: &cluster, name: "helm-server-side", is_strict: false };
    let name = format!("{}-shared", cluster.namespace);
    real.apply(&format!(
        "apiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}, labels: {{mesh: a}}}}"
    ))
    .unwrap();
    let install = |helm: &str, release: &str, namespace: &str| {
        real.upgrade(helm, &SETTINGS.replace("settings", release));
        cluster
            .command(&format!("{helm} install {release} ./chart --create-namespace -n {namespace}"))
            .run()
            .ok();
        cluster.get(&format!("namespace/{namespace}"))["metadata"]["labels"]["mesh"].is_string()
    };
    assert!(install("unclobber helm", "second", &name));
    assert!(!install("helm", "third", &name));
    assert!(!install("unclobber helm", "fourth", &format!("{name}-new")));
}

#[test]
#[ignore = "needs scripts/test"]
fn values_on_stdin_reach_the_render_that_finds_helm_3s_hooks() {
    under_each_helm(|real, cluster| {
        let hook = CLAIM.replace(
            "{name: data}",
            "{name: data, annotations: {helm.sh/hook: '{{ .Values.on }}'}}",
        );
        cluster.sandbox.write("chart/templates/hook.yaml", hook);
        let upgrade = |event| {
            real.upgrade("unclobber helm", SETTINGS).args("-f -").on(format!("'on': {event}"))
        };
        upgrade("pre-install").ok();
        assert_mentions(&upgrade("pre-upgrade").stderr, &["error[pruned-state]", "it is a hook"]);
        assert!(has_claim(cluster));
    });
}
