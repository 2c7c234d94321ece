use super::chart;
use crate::support::*;

const TEMPLATE: &str = "template r ./chart --post-renderer unclobber --post-renderer-args";

fn with_plugin(templates: &[(&str, &str)]) -> Sandbox {
    let sandbox = chart(templates);
    sandbox.command("unclobber install helm").run().ok();
    sandbox
}

#[test]
#[ignore = "needs scripts/test"]
fn the_plugin_installs_twice_where_helm_looks_even_with_blanks_in_the_path() {
    let sandbox = chart(&[("shop.yaml", &testdata("shop.yaml"))]);
    for variable in ["HELM_PLUGINS", "HELM_DATA_HOME", "XDG_DATA_HOME"] {
        let call = |line: &str| {
            sandbox.command(line).env(variable, sandbox.path(&format!("my {variable}")))
        };
        for _ in 0..2 {
            let ran = call("unclobber install helm").run();
            assert_mentions(&ran.stderr, &["Helm 3"]);
            ran.ok();
        }
        assert_mentions(
            &call(&format!("helm {TEMPLATE} --storage-class=fast")).run().ok(),
            &["storageClassName: fast"],
        );
    }
}

#[test]
fn the_plugin_is_not_installed_under_a_helm_3_unless_forced() {
    let sandbox = Sandbox::new();
    sandbox.program("helm", "echo v3.19.0+g0");
    let install =
        || sandbox.command("unclobber install helm").env("HELM_PLUGINS", sandbox.path("plugins"));
    assert_mentions(&install().run().fails(2), &["Helm 3", "--force"]);
    assert!(!sandbox.path("plugins").exists());
    install().arg("--force").run().ok();
    assert_eq!(
        objects(&sandbox.read("plugins/unclobber/plugin.yaml"))[0]["version"],
        env!("CARGO_PKG_VERSION")
    );
}

#[test]
#[ignore = "needs scripts/test"]
fn a_cause_that_helm_4_drops_reaches_the_log_file_and_the_terminal() {
    let sandbox = with_plugin(&[("shop.yaml", &testdata("shop.yaml"))]);
    for (flag, cause) in
        [("--lift-env=NOTHING", "unmatched-rule"), ("--no-such-flag", "--no-such-flag")]
    {
        let line = format!("helm {TEMPLATE} {flag}");
        let ran = sandbox.command(&line).env("UNCLOBBER_LOG_FILE", "log").run();
        assert!(ran.code != 0 && !ran.stderr.contains(cause), "Helm shows it now: {}", ran.stderr);
        assert_mentions(&sandbox.read("log"), &[cause]);

        let on_a_terminal = sandbox
            .command("python3 -c")
            .arg("import pty, sys; pty.spawn(sys.argv[1:])")
            .args(&line);
        assert_mentions(&on_a_terminal.run().stdout, &[cause]);
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn helm_4s_filename_survives_but_reaches_no_pod_template_or_checksum() {
    let deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  annotations: &shared\n    a: b\nspec:\n  \
                      template:\n    metadata:\n      annotations: *shared\n    spec:\n      containers:\n      \
                      - {name: app, env: [{name: A, value: b}]}\n";
    let render = |file| {
        with_plugin(&[(file, deployment)])
            .command(&format!("helm {TEMPLATE} --lift-env=A"))
            .run()
            .ok()
    };
    let (one, other) = (render("one.yaml"), render("other.yaml"));
    assert!(
        one.contains("# Source: chart/templates/one.yaml") && !one.contains("postrender-filename"),
        "{one}"
    );
    assert_eq!(objects(&one), objects(&other));
}

#[test]
#[ignore = "needs scripts/test"]
fn helm_4s_list_with_an_alias_between_items_works() {
    let list = "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Namespace, metadata: {name: a, labels: &l {k: v}}}\n\
                - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: *l}}\n";
    let output = with_plugin(&[("list.yaml", list)])
        .command(&format!("helm {TEMPLATE} --namespace-label=x=z"))
        .run()
        .objects();
    assert_eq!(
        find(&output, "Namespace", "a")["metadata"]["labels"],
        serde_json::json!({"k": "v", "x": "z"})
    );
    assert_eq!(
        find(&output, "ConfigMap", "b")["metadata"]["labels"],
        serde_json::json!({"k": "v"})
    );
}

#[test]
#[ignore = "needs scripts/test"]
fn a_chart_that_renders_nothing_fails_unless_that_is_allowed() {
    let sandbox = with_plugin(&[("none.yaml", "")]);
    for helm in ["helm", "helm3"] {
        let call = || sandbox.command(&format!("{helm} {TEMPLATE} --storage-class=a"));
        call().run().fails(1);
        call().args("--post-renderer-args --allow-empty").run().ok();
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn helm_3_shows_the_secret_with_its_workloads_template() {
    let line = "helm3 template r examples/shop -s templates/db.yaml --post-renderer unclobber --post-renderer-args --lift-env=*";
    let output = Sandbox::with(&["examples"]).command(line).run().objects();
    assert_eq!(
        Vec::from_iter(output.iter().map(|object| &object["kind"])),
        ["Secret", "StatefulSet"]
    );
}
