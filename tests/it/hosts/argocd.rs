use serde_json::{Value, json};

use super::generate;
use crate::support::*;

const REPORT: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: report}\ndata:\n  release: {{ .Release.Name }}\n  \
    namespace: {{ .Release.Namespace }}\n  version: {{ .Capabilities.KubeVersion.Version }}\n  \
    api: '{{ .Capabilities.APIVersions.Has \"example.test/v1\" }}'\n  values: {{ toJson .Values | quote }}\n";

fn repository_with_chart() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("repo/apps/web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 0.1.0\n")
        .write("repo/apps/web/templates/report.yaml", REPORT)
        .write("repo/apps/web/crds/a.yaml", "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\n")
        .write("repo/apps/web/unclobber.yaml", "{}")
        .write("repo/shared/a,b.yaml", "{a: file, b: file, c: file}")
        .write("outside.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: hush}\n");
    sandbox
}

#[test]
#[ignore = "needs scripts/test"]
fn a_chart_renders_as_argo_cd_would_render_it() {
    let sandbox = repository_with_chart();
    let parameters = json!([
        {"name": "value-files", "array": ["../../shared/a,b.yaml", "/shared/a,b.yaml"]},
        {"name": "values", "string": "{b: inline, c: inline}"},
        {"name": "set", "map": {"c": "x,$(touch ran);y"}},
    ]);
    for helm in ["helm", "helm3"] {
        let output = generate(&sandbox, "repo/apps/web", parameters.clone())
            .env("HELM_BIN", helm)
            .run()
            .objects();
        find(&output, "CustomResourceDefinition", "a");
        let values = r#"{"a":"file","b":"inline","c":"x,$(touch ran);y"}"#;
        let expected = json!({"release": "shop", "namespace": "shop", "version": "v1.33.1", "api": "true", "values": values});
        assert_eq!(find(&output, "ConfigMap", "report")["data"], expected);
    }
    let parameters =
        json!([{"name": "release-name", "string": "old"}, {"name": "skip-crds", "string": "true"}]);
    let output = generate(&sandbox, "repo/apps/web", parameters).run().objects();
    assert_eq!((output.len(), &output[0]["data"]["release"]), (1, &json!("old")));
}

#[test]
#[ignore = "needs scripts/test"]
fn a_missing_dependency_is_built_if_it_is_in_the_repository() {
    let sandbox = repository_with_chart();
    let umbrella = |path| {
        format!(
            "apiVersion: v2\nname: all\nversion: 0.1.0\ndependencies: [{{name: web, version: 0.1.0, repository: 'file://{path}'}}]"
        )
    };
    sandbox.write("repo/all/unclobber.yaml", "{}").write("repo/all/Chart.yaml", umbrella("../.."));
    assert_mentions(
        &generate(&sandbox, "repo/all", Value::Null).run().fails(2),
        &["out of the repository"],
    );
    sandbox.write("repo/all/Chart.yaml", umbrella("../apps/web"));
    find(&generate(&sandbox, "repo/all", Value::Null).run().objects(), "ConfigMap", "report");
}

#[test]
#[ignore = "needs scripts/test"]
fn a_failed_render_prints_nothing_but_the_renderers_message() {
    let sandbox = repository_with_chart();
    sandbox.write("repo/apps/web/templates/fail.yaml", "{{ fail \"the chart objects\" }}");
    assert_mentions(
        &generate(&sandbox, "repo/apps/web", Value::Null).run().fails(2),
        &["the chart objects"],
    );
    sandbox.write("repo/apps/web/kustomization.yaml", "resources: [gone.yaml]");
    assert_mentions(
        &generate(&sandbox, "repo/apps/web", Value::Null).run().fails(2),
        &["kustomize failed", "gone.yaml"],
    );
}

#[test]
#[ignore = "needs scripts/test"]
fn a_kustomization_and_plain_manifests_take_rule_flags() {
    let sandbox = Sandbox::new();
    sandbox
        .write("repo/app/shop.yaml", testdata("shop.yaml"))
        .write("repo/app/more/k.yaml", testdata("operators/knative.yaml"));
    let rules = json!([{"name": "namespace-label", "map": {"example.com/Team": "on"}}, {"name": "lift-env", "array": ["*"]}, {"name": "storage-class", "string": ""}]);
    let plain = generate(&sandbox, "repo/app", rules.clone()).run().objects();
    assert_eq!(
        (plain.len(), &plain[0]["metadata"]["labels"]["example.com/Team"]),
        (4, &json!("on"))
    );
    let recursive = json!([rules[0], {"name": "recurse", "string": "true"}]);
    assert_eq!(generate(&sandbox, "repo/app", recursive.clone()).run().objects().len(), 5);

    sandbox.write("repo/app/kustomization.yaml", "resources: [shop.yaml]\nnamePrefix: p-");
    find(&generate(&sandbox, "repo/app", rules).run().objects(), "Secret", "p-db-statefulset-env");

    // Only the sidecar's own options let kustomize read outside the folder.
    sandbox.write("repo/app/more/kustomization.yaml", "resources: [../shop.yaml]");
    let more = || generate(&sandbox, "repo/app/more", json!([recursive[0]]));
    assert_mentions(&more().run().fails(2), &["is not in or below"]);
    let options = "--load-restrictor LoadRestrictionsNone";
    assert_eq!(more().env("UNCLOBBER_KUSTOMIZE_OPTIONS", options).run().objects().len(), 3);
}

#[test]
fn no_path_leads_out_of_the_repository() {
    let sandbox = repository_with_chart();
    let outside = sandbox.path("outside.yaml");
    let refused = |folder, parameters| {
        let message = generate(&sandbox, folder, parameters).run().fails(2);
        assert!(
            message.contains("out of the repository") && !message.contains("hush"),
            "{message}"
        );
    };
    std::os::unix::fs::symlink(&outside, sandbox.path("repo/shared/link.yaml")).unwrap();
    for path in [
        "../../../outside.yaml",
        "/../outside.yaml",
        "../../shared/link.yaml",
        outside.to_str().unwrap(),
    ] {
        refused("repo/apps/web", json!([{"name": "value-files", "array": [path]}]));
        refused("repo/apps/web", json!([{"name": "config", "string": path}]));
        sandbox.write("repo/apps/web/other.yaml", format!("namespaces: [{{from: '{path}'}}]"));
        refused("repo/apps/web", json!([{"name": "config", "string": "other.yaml"}]));
    }
    sandbox
        .write("repo/code/unclobber.yaml", "{}")
        .write("repo/code/a.jsonnet", "error importstr '../../outside.yaml'");
    refused("repo/code", Value::Null);
    refused("repo/apps/web", json!([{"name": "value-files", "array": ["../../../*.yaml"]}]));
    refused("repo/shared", json!([{"name": "storage-class", "string": "a"}]));
}

#[test]
fn a_mistaken_parameter_is_refused() {
    let sandbox = repository_with_chart();
    let mistakes = [
        (json!([{"name": "valueFiles", "array": ["a"]}]), "did you mean `value-files`"),
        (
            json!([{"name": "release-name", "string": "{{ env \"HOME\" }}"}]),
            "not a valid release name",
        ),
        (json!([{"name": "strict", "string": "yes"}]), "`true` or `false`"),
        (json!([{"name": "storage-class", "string": "--log-file=x"}]), "not a valid storage class"),
        (json!([{"name": "value-files", "array": ["$values/a.yaml"]}]), "another source"),
        (json!({"values": "hush"}), "not a list of parameters"),
    ];
    for (parameters, why) in mistakes {
        assert_mentions(&generate(&sandbox, "repo/apps/web", parameters).run().fails(2), &[why]);
    }
    sandbox.write("repo/bare/a.yaml", testdata("shop.yaml"));
    assert_mentions(&generate(&sandbox, "repo/bare", Value::Null).run().fails(2), &["no config"]);
}

#[test]
fn the_example_application_uses_only_announced_parameters() {
    let announced: Vec<Value> =
        serde_json::from_str(&unclobber("argocd parameters").run().ok()).unwrap();
    let application =
        &objects(&std::fs::read_to_string(repository("examples/argocd/application.yaml")).unwrap())
            [0];
    for used in application["spec"]["source"]["plugin"]["parameters"].as_array().unwrap() {
        let known = announced.iter().find(|known| known["name"] == used["name"]).unwrap();
        assert!(
            known["tooltip"].is_string()
                && !used[known["collectionType"].as_str().unwrap()].is_null()
        );
    }
}

#[test]
fn the_chart_values_add_the_same_sidecar_as_the_patch() {
    let read = |name| {
        objects(&std::fs::read_to_string(repository("plugins/argocd").join(name)).unwrap())
            .remove(0)
    };
    let (values, patch) = (read("values.yaml"), read("repo-server-patch.yaml"));
    let pod = &patch["spec"]["template"]["spec"];
    assert_eq!(
        values["repoServer"],
        json!({"extraContainers": pod["containers"], "volumes": pod["volumes"]})
    );
}

#[test]
fn a_jsonnet_error_names_its_line_and_memory_has_a_limit() {
    let failure = |code: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("repo/code/unclobber.yaml", "{}").write("repo/code/a.jsonnet", code);
        generate(&sandbox, "repo/code", json!([])).run().fails(2)
    };
    assert_mentions(&failure("{\n  a: 1,\n  b: ]\n}"), &["a.jsonnet, line 3", "not valid"]);
    assert_mentions(&failure("{\n  a: {}.b,\n}"), &["a.jsonnet, line 2", "no such field"]);
    assert_mentions(&failure("{\n\n  a: std.length(1),\n}"), &["a.jsonnet, line 3"]);
    let doubling =
        "local grow(text) = if std.length(text) > 0 then grow(text + text) tailstrict; grow('a')";
    if cfg!(target_os = "linux") {
        assert_mentions(&failure(doubling), &["a.jsonnet", "1024 MiB"]);
    }
}
