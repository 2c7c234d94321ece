use crate::support::*;

const FUNCTION: &str = "annotations: {config.kubernetes.io/function: 'exec: {path: unclobber}'}";
const BUILD: &str = "kustomize build --enable-alpha-plugins --enable-exec";

/// One `base` with `rules` for each way to run us.
fn bases(kustomization: &str, resources: &str, rules: &str) -> [Sandbox; 2] {
    [FUNCTION, ""].map(|annotations| {
        let sandbox = Sandbox::new();
        sandbox
            .write("base/kustomization.yaml", format!("resources: [all.yaml]\ntransformers: [u.yaml]\n{kustomization}"))
            .write("base/all.yaml", resources)
            .write("base/u.yaml", format!("apiVersion: unclobber/v1\nkind: Unclobber\nmetadata: {{name: u, {annotations}}}\n{rules}"));
        sandbox.command("unclobber install kustomize").run().ok();
        sandbox
    })
}

#[test]
#[ignore = "needs scripts/test"]
fn an_outer_overlay_reaches_the_secret_and_its_references() {
    let generator =
        "namePrefix: in-\nconfigMapGenerator: [{name: settings, namespace: shop, literals: [a=b]}]";
    let resources = testdata("shop.yaml").replace(
        "          env:",
        "          envFrom: [{configMapRef: {name: settings}}]\n          env:",
    );
    for sandbox in bases(generator, &resources, "env: [{lift: ['*PASSWORD']}]") {
        sandbox.write(
            "prod/kustomization.yaml",
            "resources: [../base]\nnamePrefix: out-\nnamespace: prod\n",
        );
        let output = sandbox.command(BUILD).arg("prod").run().ok();
        assert!(!output.contains("config.k"), "{output}");
        let output = objects(&output);
        assert_eq!(
            find(&output, "Secret", "out-in-db-statefulset-env")["metadata"]["namespace"],
            "prod"
        );
        let container =
            &find(&output, "StatefulSet", "out-in-db")["spec"]["template"]["spec"]["containers"][0];
        assert_eq!(
            container["env"][1]["valueFrom"]["secretKeyRef"]["name"],
            "out-in-db-statefulset-env"
        );
        // The hash suffix depends on annotations that we must pass on.
        find(
            &output,
            "ConfigMap",
            container["envFrom"][0]["configMapRef"]["name"].as_str().unwrap(),
        );
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn a_tenants_secret_is_found_under_its_new_name() {
    for sandbox in
        bases("namePrefix: p-", &testdata("operators/minio.yaml"), "env: [{lift: ['MINIO_*']}]")
    {
        let output = sandbox.command(BUILD).arg("base").run().objects();
        assert_mentions(
            find(&output, "Secret", "p-silo-env")["stringData"]["config.env"].as_str().unwrap(),
            &["AUTH_TYPE"],
        );
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn a_refusal_fails_the_build_with_its_cause() {
    let refusals = [
        ("env: [{lift: [NOTHING]}]", "unmatched-rule"),
        ("namespaces: [{labels: {v: 1.10}}]", "put it in quotes"),
    ];
    for (rules, cause) in refusals {
        for sandbox in bases("", &testdata("shop.yaml"), rules) {
            assert_mentions(&sandbox.command(BUILD).arg("base").run().fails(1), &[cause]);
        }
    }
}

#[test]
fn a_resource_list_in_any_layout_brings_its_config() {
    let list = serde_json::json!({
        "apiVersion": "config.kubernetes.io/v1",
        "kind": "ResourceList",
        "functionConfig": {"apiVersion": "unclobber/v1", "kind": "Unclobber", "env": [{"lift": ["*"]}]},
        "items": objects(&testdata("shop.yaml")),
    });
    for input in [list.to_string(), serde_yaml::to_string(&list).unwrap()] {
        let output = &unclobber("").on(input).objects()[0];
        assert_eq!([&output["kind"], &output["items"][2]["kind"]], ["ResourceList", "Secret"]);
    }
}

#[test]
fn a_value_that_may_be_respelt_is_an_error() {
    let list = serde_json::json!({
        "apiVersion": "config.kubernetes.io/v1",
        "kind": "ResourceList",
        "functionConfig": {"namespaces": [{"labels": {"tier": 7}}]},
        "items": objects(&testdata("shop.yaml")),
    });
    assert_mentions(&unclobber("").on(list.to_string()).fails(2), &["`tier`", "in quotes"]);
}

#[test]
fn the_plugin_goes_into_the_root_that_exists() {
    let sandbox = Sandbox::new();
    sandbox.write("home/kustomize/plugin/other", "");
    sandbox.command("unclobber install kustomize").run().ok();
    assert!(sandbox.path("home/kustomize/plugin/unclobber/v1/unclobber/Unclobber").exists());
    assert!(!sandbox.path("home/.config").exists());
}

#[test]
#[ignore = "needs scripts/test"]
fn a_created_namespace_is_part_of_the_build() {
    let resources = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}";
    let rules = "namespaces: [{name: shop, create: true, from: own.yaml}]";
    for sandbox in bases("", resources, rules) {
        sandbox.write("base/own.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
        let output = sandbox.command(BUILD).arg("base").run().objects();
        find(&output, "Namespace", "shop");
        find(&output, "ConfigMap", "a");
    }
}

#[test]
fn a_created_namespace_goes_inside_the_resource_list() {
    let sandbox = Sandbox::new();
    sandbox.write("own.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
    sandbox.write("unclobber.yaml", "namespaces: [{name: shop, create: true, from: own.yaml}]");
    let list = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n\
                - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}\n";
    let [list] = sandbox.command("unclobber").on(list).objects().try_into().unwrap();
    assert_eq!([&list["items"][0]["kind"], &list["items"][1]["kind"]], ["Namespace", "ConfigMap"]);
}
