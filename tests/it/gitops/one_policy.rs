//! One policy, deployed twice by each host.

use serde_json::{Value, json};

use super::CHART;
use super::app::{App, plugin};
use crate::support::*;

const POLICY: &str = "apiVersion: unclobber/v1
kind: Unclobber
metadata: {name: policy}
namespaces: [{name: '*', labels: {mesh: 'on'}, optional: true}]
services: [{annotations: {owner: platform}}]
storage: [{class: fast}]
env: [{lift: ['*PASSWORD*']}]
restart: [{}]
";
const AS_A_FUNCTION: &str =
    "{name: policy, annotations: {config.kubernetes.io/function: 'exec: {path: unclobber}'}}";
const MANIFESTS: &str = "apiVersion: v1
kind: ConfigMap
metadata: {name: db}
data: {LEVEL: high}
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {clusterIP: None}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 0
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - {name: db, image: x, env: [{name: PASSWORD, value: plum-tree-42}], envFrom: [{configMapRef: {name: db}}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
";

/// What the rules have left in the cluster, after two deploys.
fn deployed_by(deploy: impl Fn(&App)) -> Value {
    let app = App::new();
    app.write("app/Chart.yaml", CHART).write("app/templates/all.yaml", MANIFESTS);
    app.write("app/unclobber.yaml", POLICY);
    app.write("base/all.yaml", MANIFESTS);
    app.write("base/policy.yaml", &POLICY.replace("{name: policy}", AS_A_FUNCTION));
    app.write("base/kustomization.yaml", "resources: [all.yaml]\ntransformers: [policy.yaml]\n");
    deploy(&app);
    deploy(&app);
    let found = app.cluster.get("statefulset/db secret/db-statefulset-env service/db");
    let [database, secret, service] = [0, 1, 2].map(|index| &found["items"][index]);
    assert_eq!(database["metadata"]["generation"], 1);
    json!([database["spec"], secret["data"], service["metadata"]["annotations"]["owner"]])
}

#[test]
#[ignore = "needs scripts/test"]
fn each_host_leaves_the_same_objects() {
    let by_helm = |helm: &str| {
        deployed_by(|app| {
            let filter =
                "--post-renderer unclobber --post-renderer-args --config=repo/app/unclobber.yaml";
            let line = format!(
                "{helm} upgrade --install r repo/app -n {} {filter}",
                app.cluster.namespace
            );
            app.cluster.command("unclobber install helm").run().ok();
            app.cluster.command(&line).run().ok();
        })
    };
    let expected = by_helm("helm3");
    assert_mentions(
        &expected.to_string(),
        &["env-checksum", "restart-checksum", "fast", "platform"],
    );
    assert_eq!(by_helm("helm"), expected);
    let by_kustomize = deployed_by(|app| {
        let build = "kustomize build --enable-alpha-plugins --enable-exec repo/base";
        let apply = format!("kubectl apply -n {} -f -", app.cluster.namespace);
        app.cluster.command(&apply).on(app.cluster.command(build).run().ok()).ok();
    });
    assert_eq!(by_kustomize, expected);
    assert_eq!(deployed_by(|app| _ = app.synced(plugin(json!([])))), expected);
}
