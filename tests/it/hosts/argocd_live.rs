//! The plugin with live state.

use serde_json::Value;

use super::generate;
use crate::support::cluster::{Cluster, kubeconfig};
use crate::support::*;

#[test]
fn what_is_tracked_by_annotation_or_label_is_pruned_unless_it_says_no() {
    let claim = |metadata: &str| {
        format!(
            "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: data, namespace: shop, {metadata}}}\n"
        )
    };
    let tracked = |id: &str, more: &str| {
        format!("annotations: {{argocd.argoproj.io/tracking-id: '{id}', {more}}}")
    };
    let own = "team_shop:/PersistentVolumeClaim:shop/data";
    let labelled = "labels: {app.kubernetes.io/instance: team_shop}";
    let cases = [
        (tracked(own, ""), 1),
        (format!("{labelled}, managedFields: [{{manager: argocd-controller}}]"), 1),
        (labelled.into(), 0),
        (tracked(own, "argocd.argoproj.io/sync-options: Prune=false"), 0),
        (tracked(own, "helm.sh/resource-policy: keep"), 1),
        (tracked("other:/PersistentVolumeClaim:shop/data", ""), 0),
        (tracked("team_shop:/PersistentVolumeClaim:shop/original", ""), 0),
    ];
    for (metadata, code) in cases {
        let sandbox = Sandbox::new();
        sandbox
            .write("repo/app/unclobber.yaml", "live: {file: live.yaml, applier: kubectl}")
            .write("repo/app/live.yaml", claim(&metadata))
            .write("repo/app/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n");
        let ran = generate(&sandbox, "repo/app", Value::Null).run();
        assert!(ran.code == code && !ran.stderr.contains("--allow"), "{metadata}: {ran:?}");
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn a_cluster_must_be_the_apps_and_nothing_that_goes_stale_is_copied_from_it() {
    let cluster = Cluster::new();
    let Cluster { sandbox, namespace } = &cluster;
    let manifests = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 1\n  selector: {matchLabels: {a: b}}\n  \
        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}\n---\n\
        apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\n\
        spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}\n";
    sandbox
        .write("repo/app/all.yaml", manifests)
        .write("repo/app/unclobber.yaml", "live: {context: local, applier: server-side}");
    let run = || {
        let call = generate(sandbox, "repo/app", Value::Null).env("KUBECONFIG", kubeconfig());
        call.env("ARGOCD_APP_NAMESPACE", namespace).run()
    };
    assert_mentions(&run().fails(3), &["may not be the cluster of app team_shop"]);

    cluster
        .kubectl("apply --server-side --field-manager argocd-controller -f -")
        .on(manifests)
        .ok();
    let track = |app: &str| {
        let id = format!("argocd.argoproj.io/tracking-id={app}:apps/Deployment:{namespace}/web");
        cluster.kubectl("annotate --overwrite deployment/web").arg(id).run().ok()
    };
    track("other");
    assert_mentions(&run().fails(3), &["belong to app other"]);

    track("team_shop");
    cluster.kubectl("scale deployment/web --replicas 7").run().ok();
    // Argo CD forces the conflict that this makes.
    cluster.kubectl("set image deployment/web a=b").run().ok();
    assert!(find(&run().objects(), "Deployment", "web")["spec"].get("replicas").is_none());
}
