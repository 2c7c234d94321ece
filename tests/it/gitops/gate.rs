//! `diff --app` judges a change, and then the real Argo CD syncs it. The gate must name exactly the
//! objects that the sync deletes, and refuse exactly if the sync fails or deletes a PVC.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::app::App;
use crate::support::*;

/// One entry of `testdata/argocd/changes.yaml`.
#[derive(Deserialize)]
struct Change {
    name: String,
    before: State,
    after: State,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct State {
    objects: Vec<Value>,
    files: BTreeMap<String, Value>,
    spec: Option<Value>,
}

#[test]
#[ignore = "needs scripts/test"]
fn some_changes_are_foretold() {
    compare(6);
}

mod long {
    #[test]
    #[ignore = "needs scripts/test"]
    fn generated_changes_delete_no_data_unseen() {
        let cluster = crate::support::cluster::Cluster::new();
        let driver = crate::support::repository("testdata/changes/compare.py");
        let url = format!("file://{}", cluster.sandbox.path("").display());
        let ran = cluster
            .command("python3")
            .arg(driver)
            .arg("argocd")
            .arg(url.trim_end_matches('/'))
            .arg("100")
            .run();
        println!("{}", ran.stdout);
        ran.ok();
    }
    #[test]
    #[ignore = "needs scripts/test"]
    fn all_changes_are_foretold() {
        super::compare(1);
    }
}

fn compare(every: usize) {
    let changes: Vec<Value> = serde_yaml::from_str(&testdata("argocd/changes.yaml")).unwrap();
    let changes = Vec::from_iter(changes.into_iter().step_by(every));
    let wrong: Vec<String> = std::thread::scope(|scope| {
        let threads = changes
            .chunks(changes.len().div_ceil(3))
            .map(|some| scope.spawn(|| Vec::from_iter(some.iter().filter_map(disagreement))));
        Vec::from_iter(threads).into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn disagreement(change: &Value) -> Option<String> {
    let app = App::new();
    let (cluster, name) = (&app.cluster, &app.cluster.namespace);
    let change = change
        .to_string()
        .replace("$NS", name)
        .replace("$REPO", &format!("file://{}", cluster.sandbox.path("repo").display()));
    let change: Change = serde_json::from_str(&change).unwrap();
    cluster.command(&format!("kubectl create namespace {name}-b")).run().ok();
    app.synced(lay_out(&app, &change.before));
    let has_a_child = change.before.objects.iter().any(|object| object["kind"] == "Application");
    if has_a_child {
        app.wait_for_child(&format!("{name}-child"));
    }
    let before = existing(&app);

    let spec = lay_out(&app, &change.after);
    let gate = gate(&app, &spec);
    let report: Value = serde_json::from_str(&gate.stdout).expect(&gate.stderr);
    let goes = |object: &&Value| {
        (object["action"] == "delete" || object["action"] == "recreate")
            && object["kind"] != "Application"
    };
    let foretold: BTreeSet<_> = report["objects"]
        .as_array()
        .unwrap()
        .iter()
        .filter(goes)
        .map(|object| identity(object, object))
        .collect();

    let has_failed = app.sync(spec)["operationState"]["phase"] != "Succeeded";
    let mut deleted = BTreeSet::new();
    // A child app is deleted some time after the sync.
    for _ in 0..30 {
        std::thread::sleep(Duration::from_secs(1));
        let after = existing(&app);
        deleted = before
            .iter()
            .filter(|(uid, _)| !after.contains_key(*uid))
            .map(|(_, object)| object.clone())
            .collect();
        if deleted == foretold || !has_a_child {
            break;
        }
    }
    let is_harmful =
        has_failed || deleted.iter().any(|object| object.contains("PersistentVolumeClaim"));
    println!(
        "{}: {} deleted, failed: {has_failed}, exit {}",
        change.name,
        deleted.len(),
        gate.code
    );
    (deleted != foretold || gate.code != i32::from(is_harmful)).then(|| {
        format!("{}: Argo CD deleted {deleted:?} (failed: {has_failed}), but the gate exits {} with {foretold:?}\n{}", change.name, gate.code, report["findings"])
    })
}

/// Writes the repository, and gives the Application's settings.
fn lay_out(app: &App, state: &State) -> Value {
    app.cluster.command("rm -f repo/app/unclobber.yaml").run().ok();
    if !state.objects.is_empty() {
        app.write(
            "app/all.yaml",
            &String::from_iter(
                state
                    .objects
                    .iter()
                    .map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap())),
            ),
        );
    }
    for (path, content) in &state.files {
        app.write(
            path,
            &content.as_str().map_or_else(|| serde_yaml::to_string(content).unwrap(), Into::into),
        );
    }
    state.spec.clone().unwrap_or(json!({}))
}

pub fn gate(app: &App, spec: &Value) -> Ran {
    app.write("gate.json", &app.application(spec).to_string());
    app.cluster.command("unclobber diff --context local --app repo/gate.json -o json").run()
}

fn identity(object: &Value, metadata: &Value) -> String {
    format!("{} {}/{}", object["kind"], metadata["namespace"], metadata["name"])
}

/// By UID.
fn existing(app: &App) -> BTreeMap<String, String> {
    let in_namespace = |suffix: &str| {
        let command = format!(
            "kubectl get configmaps,pvc,deployments,statefulsets,services -o json -n {}{suffix}",
            app.cluster.namespace
        );
        serde_json::from_str::<Value>(&app.cluster.command(&command).run().ok()).unwrap()["items"]
            .as_array()
            .unwrap()
            .clone()
    };
    let objects = ["", "-b"]
        .into_iter()
        .flat_map(in_namespace)
        .filter(|object| object["metadata"]["deletionTimestamp"].is_null());
    objects
        .map(|object| {
            (object["metadata"]["uid"].to_string(), identity(&object, &object["metadata"]))
        })
        .collect()
}
