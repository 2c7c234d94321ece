//! Argo CD's own example apps. Once an app is synced, the gate must have nothing to say about it.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::app::App;
use super::gate::gate;
use crate::support::cluster::wait_until_established;

/// All but those in `plugins`, which need other plugins than ours.
const FOLDERS: &[&str] = &[
    "blue-green",
    "guestbook",
    "helm-dependency",
    "helm-guestbook",
    "helm-hooks",
    "jsonnet-guestbook",
    "jsonnet-guestbook-tla",
    "kustomize-guestbook",
    "pre-post-sync",
    "sock-shop",
    "sync-waves",
    "apps",
];

/// `blue-green` needs this kind to exist.
const ROLLOUT_CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rollouts.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Rollout, plural: rollouts}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
";

mod long {
    use super::*;

    /// `$UNCLOBBER_ARGOCD_APPS` names a checkout of argoproj/argocd-example-apps.
    #[test]
    #[ignore = "needs scripts/test"]
    fn synced_apps_have_no_diff() {
        let checkout = std::env::var("UNCLOBBER_ARGOCD_APPS").expect("it names a checkout");
        assert!(
            Path::new(&checkout).join("helm-dependency/charts").is_dir(),
            "put the wordpress chart into helm-dependency/charts: this test has no network"
        );
        let cluster = App::new().cluster;
        cluster.kubectl("apply -f -").on(ROLLOUT_CRD).ok();
        wait_until_established("rollouts.argoproj.io");

        let noise = Vec::from_iter(FOLDERS.iter().filter_map(|folder| noise(&checkout, folder)));
        assert!(noise.is_empty(), "{}", noise.join("\n"));
    }
}

/// Syncs one app. Gives the gate's report, unless that is empty.
fn noise(checkout: &str, folder: &str) -> Option<String> {
    let app = App::new();
    app.cluster.command("cp -R").arg(format!("{checkout}/.")).arg("repo").run().ok();
    // Git must not ignore the wordpress chart.
    app.write(".gitignore", "");
    let mut spec = json!({"source": {"path": folder}});
    if folder == "apps" {
        spec["source"]["helm"] = json!({"valuesObject": local_children(&app)});
    }
    std::thread::scope(|scope| {
        let sync = scope.spawn(|| app.synced(spec.clone()));
        while !sync.is_finished() {
            finish_pods(&app);
            std::thread::sleep(Duration::from_millis(500));
        }
    });
    if folder == "apps" {
        app.wait_for_child("example.guestbook");
    }

    let ran = gate(&app, &spec);
    let report: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    let is_empty = report["objects"] == json!([]) && report["findings"] == json!([]);
    println!("{folder}: exit {}, empty: {is_empty}", ran.code);
    (ran.code != 0 || !is_empty).then(|| format!("{folder}: {report:#}"))
}

/// Values for the app of apps, whose children would otherwise come from the internet.
fn local_children(app: &App) -> Value {
    let repository = &app.application(&json!({}))["spec"]["source"]["repoURL"];
    json!({
        "config": {"spec": {"source": {"repoURL": repository, "targetRevision": "HEAD"}}},
        "applications": [{"name": "guestbook"}],
    })
}

/// Stands in for the kubelet, because hooks and sync waves wait for pods.
fn finish_pods(app: &App) {
    let pods = app.cluster.get("pods --field-selector status.phase=Pending");
    for pod in pods["items"].as_array().unwrap() {
        let status = match pod["spec"]["restartPolicy"].as_str() {
            Some("Always") => {
                json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]})
            }
            _ => json!({"phase": "Succeeded"}),
        };
        let patch = app.cluster.kubectl("patch pod --subresource status --type merge -p");
        let name = pod["metadata"]["name"].as_str().unwrap();
        patch.arg(json!({ "status": status }).to_string()).arg(name).run().ok();
    }
}
