//! Under the real Argo CD, which `scripts/with-argocd` starts.

mod app;
mod example_apps;
mod gate;
mod one_policy;

use serde_json::{Value, json};

use crate::support::*;
use app::{App, plugin};

const CHART: &str = "apiVersion: v2\nname: app\nversion: 0.1.0\n";

fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n")
}

/// Syncs with Argo CD's own rendering, and then with the plugin.
#[track_caller]
fn assert_switching_changes_nothing(app: &App, count: usize, native: Value, parameters: Value) {
    app.synced(json!({ "source": native }));
    let before = app.config_maps();
    assert_eq!(before.len(), count, "{before:#?}");
    let status = app.synced(plugin(parameters));
    assert_eq!(app.config_maps(), before);
    assert_eq!(
        status["operationState"]["syncResult"]["resources"].as_array().unwrap().len(),
        count
    );
}

#[test]
#[ignore = "needs scripts/test"]
fn a_chart_gives_the_same_objects() {
    let app = App::new();
    app.write("app/Chart.yaml", CHART)
        .write(
            "app/templates/a.yaml",
            &(config_map("{{ .Release.Name }}") + "data: {all: {{ toJson .Values | quote }}}"),
        )
        .write("app/values/b.yaml", "{last: b, b: 1}")
        .write("app/values/a/deep.yaml", "{last: deep, deep: deep}")
        .write("app/values/z.yaml", "{last: z, deep: z}")
        .write("app/text", "a,b\n")
        .write(&format!("apps/{}.yaml", app.cluster.namespace), "{own: true}");
    let files =
        json!(["values/**/*.yaml", "values/b.yaml", "/apps/$ARGOCD_APP_NAME.yaml", "gone.yaml"]);
    let value = "${ARGOCD_APP_NAMESPACE},$$1";
    let native = json!({"helm": {
        "valueFiles": files,
        "ignoreMissingValueFiles": true,
        "parameters": [{"name": "set", "value": value}],
        "fileParameters": [{"name": "text", "path": "text"}],
    }});
    let parameters = json!([
        {"name": "value-files", "array": files},
        {"name": "ignore-missing-value-files", "string": "true"},
        {"name": "set", "map": {"set": value}},
        {"name": "set-file", "map": {"text": "text"}},
    ]);
    assert_switching_changes_nothing(&app, 1, native, parameters);
}

#[test]
#[ignore = "needs scripts/test"]
fn a_kustomization_gives_the_same_objects() {
    let app = App::new();
    app.write(
        "app/kustomization.yaml",
        "resources: [../base]\nnamePrefix: p-\nconfigMapGenerator: [{name: b, literals: [a=b]}]",
    )
    .write("base/kustomization.yaml", "resources: [a.yaml]")
    .write("base/a.yaml", &config_map("a"));
    assert_switching_changes_nothing(&app, 2, json!({}), json!([]));
}

#[test]
#[ignore = "needs scripts/test"]
fn a_plain_folder_gives_the_same_objects() {
    let app = App::new();
    app.write("app/a.yaml", &config_map("a"))
        .write("app/.hidden/.b.yml", &config_map("b"))
        .write("app/c.json", r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}"#)
        .write("app/d.jsonnet", "local map = import 'map.libsonnet'; function(n) [map(n), map(std.extVar('x'))]")
        .write("lib/map.libsonnet", "function(name) {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: name}, data: {on: 'yes', n: '%.2f' % 1.1}}")
        .write("app/skipped.yaml", &(config_map("skipped") + "# +argocd:skip-file-rendering\n"))
        .write("app/old/e.yaml", &config_map("excluded"))
        .write("app/values.yaml", "replicas: 3")
        .write("app/notes.yaml", "not: [yaml");
    let exclude = "{old/*,other.yaml}";
    let jsonnet = json!({"libs": ["lib"], "tlas": [{"name": "n", "value": "d"}], "extVars": [{"name": "x", "value": "$ARGOCD_APP_NAME"}]});
    let native = json!({"directory": {"recurse": true, "exclude": exclude, "jsonnet": jsonnet}});
    let parameters = json!([
        {"name": "recurse", "string": "true"},
        {"name": "exclude", "string": exclude},
        {"name": "jsonnet-libs", "array": ["lib"]},
        {"name": "jsonnet-tlas", "map": {"n": "d"}},
        {"name": "jsonnet-ext-vars", "map": {"x": "$ARGOCD_APP_NAME"}},
    ]);
    assert_switching_changes_nothing(&app, 5, native, parameters);
}

#[test]
#[ignore = "needs scripts/test"]
fn with_the_exported_settings_generated_values_stay() {
    let app = App::new();
    let cluster = &app.cluster;
    let chart = repository("testdata/generating/.");
    cluster.command("cp -R").arg(chart).arg("repo/app").run().ok();
    app.write(
        "app/unclobber.yaml",
        "env: [{lift: ['*TOKEN'], select: {name: none}, optional: true}]",
    );
    let render = || {
        cluster.command(&format!("helm template {0} repo/app -n {0}", cluster.namespace)).run().ok()
    };
    cluster.sandbox.write("second.yaml", render());
    let export = cluster.command("unclobber export argocd --second-render second.yaml -n");
    let mut spec = export.arg(&cluster.namespace).on(render()).objects().remove(0)["spec"].take();
    json_patch::merge(&mut spec, &plugin(json!([])));

    let state = || {
        let names = format!(
            "secret/database secret/client secret/serving deployment/client validatingwebhookconfiguration/{}",
            cluster.namespace
        );
        let parts = |it: &Value| json!([it["data"], it["spec"]["template"], it["webhooks"]]);
        Vec::from_iter(cluster.get(&names)["items"].as_array().unwrap().iter().map(parts))
    };
    app.synced(spec.clone());
    let first = state();
    app.synced(spec);
    assert_eq!(state(), first);
    app.synced(plugin(json!([])));
    assert_ne!(state()[0], first[0]);
}

#[test]
#[ignore = "needs scripts/test"]
fn a_commit_that_drops_a_claim_is_refused() {
    let app = App::new();
    let cluster = &app.cluster;
    let claim = |name: &str| {
        format!(
            "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: {name}}}\nspec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}\n"
        )
    };
    let kept = claim("kept, annotations: {argocd.argoproj.io/sync-options: Prune=false}");
    let all = [config_map("a"), claim("data"), kept, config_map("unused")].join("---\n");
    app.write("app/all.yaml", &all)
        .write("app/unclobber.yaml", "live: {context: local, applier: kubectl}");
    app.synced(plugin(json!([])));

    let snapshot = cluster.command("unclobber snapshot --context local --applier kubectl -n");
    app.write("app/live.yaml", &snapshot.arg(&cluster.namespace).on(&all).ok());
    app.write("app/all.yaml", &config_map("a"));
    for live in ["context: local", "file: live.yaml"] {
        app.write("app/unclobber.yaml", &format!("live: {{{live}, applier: kubectl}}"));
        let conditions = app.sync(plugin(json!([])))["conditions"].to_string();
        let reason = "/data: it is no longer rendered, so Argo CD would prune it";
        assert_mentions(&conditions, &[reason, "plugin parameter `allow`"]);
        assert_eq!(conditions.matches("error[").count(), 1, "{conditions}");
    }
    assert!(cluster.get("pvc/data")["metadata"]["deletionTimestamp"].is_null());
    app.synced(plugin(
        json!([{"name": "allow", "array": ["pruned-state=PersistentVolumeClaim/data"]}]),
    ));
    assert_eq!(app.config_maps().len(), 1);
}
