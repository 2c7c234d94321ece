//! An Application of the real Argo CD, with a Git repository of its own.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::cluster::Cluster;

pub struct App {
    /// The app is named after its namespace, and its repository is `repo` in the sandbox.
    pub cluster: Cluster,
}

impl App {
    pub fn new() -> Self {
        let cluster = Cluster::new();
        cluster
            .sandbox
            .write("repo/app/unclobber.yaml", "{}")
            .command("git init -q repo")
            .run()
            .ok();
        Self { cluster }
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        self.cluster.sandbox.write(&format!("repo/{name}"), text);
        self
    }

    pub fn application(&self, spec: &Value) -> Value {
        let name = &self.cluster.namespace;
        let repository = format!("file://{}", self.cluster.sandbox.path("repo").display());
        let mut application = json!({
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": {"name": name, "namespace": "argocd"},
            "spec": {
                "project": "default",
                "destination": {"name": "in-cluster", "namespace": name},
                "source": {"repoURL": repository, "path": "app"},
            },
        });
        json_patch::merge(&mut application["spec"], spec);
        application
    }

    /// Commits, and syncs with pruning. `spec` is merged into the Application's. Gives its status.
    pub fn sync(&self, spec: Value) -> Value {
        let git = |args: &str| self.cluster.command(&format!("git -C repo {args}")).run().ok();
        git("add --all");
        git("-c user.name=test -c user.email=test@example.test commit -q --allow-empty -m next");
        let (name, revision) = (&self.cluster.namespace, git("rev-parse HEAD").trim().to_owned());
        let mut application = self.application(&spec);
        application["spec"]["source"]["targetRevision"] = revision.clone().into();
        let options = &spec["syncPolicy"]["syncOptions"];
        application["operation"] =
            json!({"sync": {"revision": revision, "prune": true, "syncOptions": options}});
        let kubectl = |args: &str| self.cluster.command(&format!("kubectl -n argocd {args}"));
        // With no finalizer, its objects stay.
        kubectl("replace --force --validate=false -f -").on(application.to_string()).ok();
        let start = Instant::now();
        loop {
            let found = kubectl("get application -o json").arg(name).run().ok();
            let status = serde_json::from_str::<Value>(&found).unwrap()["status"].take();
            let phase = status["operationState"]["phase"].as_str();
            if matches!(phase, Some("Succeeded" | "Failed")) && status["resources"].is_array()
                || phase.is_some_and(|it| it != "Running") && status["conditions"].is_array()
            {
                return status;
            }
            assert!(start.elapsed() < Duration::from_secs(120), "{status:#}");
            std::thread::sleep(Duration::from_millis(500));
        }
    }

    #[track_caller]
    pub fn synced(&self, spec: Value) -> Value {
        let status = self.sync(spec);
        assert_eq!(status["operationState"]["phase"], "Succeeded", "{status:#}");
        status
    }

    /// Waits until an Application that this one has created is synced too.
    pub fn wait_for_child(&self, name: &str) {
        let wait = self.cluster.command("kubectl -n argocd wait --timeout=90s application");
        wait.arg(name).arg("--for=jsonpath={.status.sync.status}=Synced").run().ok();
    }

    /// Each ConfigMap with its UID, and what was last applied to it.
    pub fn config_maps(&self) -> Vec<(Value, Value)> {
        let found = self.cluster.get("configmaps --field-selector metadata.name!=kube-root-ca.crt");
        let state =
            |it: &Value| (it["metadata"]["uid"].clone(), it["metadata"]["annotations"].clone());
        found["items"].as_array().unwrap().iter().map(state).collect()
    }
}

pub fn plugin(parameters: Value) -> Value {
    json!({"source": {"plugin": {"name": "unclobber", "parameters": parameters}}})
}
