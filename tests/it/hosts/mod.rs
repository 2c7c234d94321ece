//! Under the real Helm, helmfile and kustomize, and as Argo CD runs a plugin.

mod argocd;
mod argocd_live;
mod github;
mod helm;
mod kustomize;
mod wrapper;

use serde_json::Value;

use crate::support::*;

/// The command in `plugin.yaml`, in the app's folder, with Argo CD's variables and no stdin.
fn generate(sandbox: &Sandbox, folder: &str, parameters: Value) -> Call {
    let plugin =
        &objects(&std::fs::read_to_string(repository("plugins/argocd/plugin.yaml")).unwrap())[0];
    let command = plugin["spec"]["generate"]["command"]
        .as_array()
        .unwrap()
        .iter()
        .map(|word| word.as_str().unwrap());
    let source_path = folder.split_once('/').unwrap().1;
    (sandbox.command(&itertools::join(command, " ")).within(folder))
        .env("ARGOCD_APP_NAME", "team_shop")
        .env("ARGOCD_APP_NAMESPACE", "shop")
        .env("ARGOCD_APP_SOURCE_PATH", source_path)
        .env("ARGOCD_APP_PARAMETERS", parameters.to_string())
        .env("KUBE_VERSION", "1.33.1")
        .env("KUBE_API_VERSIONS", "v1,example.test/v1")
}

#[test]
#[ignore = "needs scripts/test"]
fn one_chart_and_one_config_give_the_same_objects_under_every_host() {
    let sandbox = Sandbox::with(&["examples"]);
    let sorted = |call: Call| {
        let mut objects = read_by_kubectl(call.run().ok()).unwrap();
        objects.sort_by_key(|object| object["kind"].to_string());
        objects
    };
    let run = |line: &str| sandbox.command(line).within("examples");
    let template = "template shop ./shop -n shop";
    let post_renderer =
        "--post-renderer unclobber --post-renderer-args --config=shop/unclobber.yaml";

    let expected = sorted(run(&format!("helm3 {template} {post_renderer}")));
    assert_eq!(
        Vec::from_iter(expected.iter().map(|object| &object["kind"])),
        ["Namespace", "Secret", "Service", "StatefulSet"]
    );
    let same = |host: &str, call| assert_eq!(sorted(call), expected, "{host}");

    let wrapper = format!("unclobber helm {template} -c shop/unclobber.yaml");
    same("the wrapper on Helm 3", run(&wrapper).env("HELM_BIN", "helm3"));
    same("the wrapper on Helm 4", run(&wrapper));
    same(
        "helmfile on Helm 3",
        run("helmfile --helm-binary helm3 -f helmfile/helmfile.yaml template"),
    );
    same(
        "a KRM function",
        run("kustomize build --enable-alpha-plugins --enable-exec kustomize/function"),
    );
    same("Argo CD", generate(&sandbox, "examples/shop", Value::Null));

    run("unclobber install helm").run().ok();
    run("unclobber install kustomize").run().ok();
    same("Helm 4", run(&format!("helm {template} {post_renderer}")));
    same("the wrapper beside the plugin", run(&wrapper));
    same("helmfile on Helm 4", run("helmfile -f helmfile/helmfile.yaml template"));
    same("a legacy plugin", run("kustomize build --enable-alpha-plugins kustomize/legacy"));
    same("kubectl kustomize", run("kubectl kustomize --enable-alpha-plugins kustomize/legacy"));

    let shipped = Sandbox::with(&["examples", "plugins"]);
    let run = |line: &str| shipped.command(line).within("examples");
    run("helm plugin install ../plugins/helm").run().ok();
    same("the shipped Helm plugin", run(&format!("helm {template} {post_renderer}")));
    let legacy = run("kubectl kustomize --enable-alpha-plugins kustomize/legacy");
    same(
        "the shipped kustomize plugin",
        legacy.env("KUSTOMIZE_PLUGIN_HOME", shipped.path("plugins/kustomize")),
    );
}

/// A chart `chart` with these templates.
fn chart(templates: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 0.1.0\n");
    for (name, text) in templates {
        sandbox.write(&format!("chart/templates/{name}"), text);
    }
    sandbox
}
