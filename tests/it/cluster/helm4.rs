use std::time::Duration;

use crate::support::cluster::Cluster;
use crate::support::*;

/// Runs Helm, and stands in for the node that would run the hook's pod. Returns the password
/// that the pod would have seen.
fn with_hook(cluster: &Cluster, helm: Call) -> String {
    std::thread::scope(|scope| {
        let helm = scope.spawn(|| helm.args("--timeout 120s").run().ok());
        let mut seen = None;
        while !helm.is_finished() {
            let pods =
                cluster.get("pods -l job-name=migrate --field-selector status.phase=Pending");
            if let Some(pod) = pods["items"].get(0) {
                let reference =
                    &pod["spec"]["containers"][0]["env"][0]["valueFrom"]["secretKeyRef"];
                let secret =
                    cluster.get(&format!("secret {}", reference["name"].as_str().unwrap()));
                seen = Some(decoded(&secret["data"][reference["key"].as_str().unwrap()]));
                let succeed = r#"patch pod --subresource status --type merge -p {"status":{"phase":"Succeeded"}}"#;
                cluster.kubectl(succeed).arg(pod["metadata"]["name"].as_str().unwrap()).run().ok();
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        helm.join().unwrap();
        seen.expect("the hook ran")
    })
}

#[test]
#[ignore = "needs scripts/test"]
fn a_hook_with_a_lifted_variable_survives_install_upgrade_and_rollback() {
    let cluster = Cluster::new();
    cluster.command("unclobber install helm").run().ok();
    let helm = |args: &str| {
        let call = cluster.command(&format!("helm -n {} {args}", cluster.namespace));
        call.env("UNCLOBBER_CONFIG", "rules.yaml")
    };
    cluster.sandbox.write("rules.yaml", "env: [{lift: ['*PASSWORD'], includeJobs: true}]");
    let upgrade = |password: &str| {
        let values = format!("--set migrate=true,extraNamespace=,env.SHOP_PASSWORD={password}");
        helm("upgrade --install --post-renderer unclobber shop")
            .arg(repository("examples/shop"))
            .args(&values)
    };
    for (call, password) in [
        (upgrade("first"), "first"),
        (upgrade("second"), "second"),
        (helm("rollback shop 1"), "first"),
    ] {
        assert_eq!(with_hook(&cluster, call), password);
        assert_eq!(
            decoded(&cluster.get("secret/db-statefulset-env")["data"]["main.SHOP_PASSWORD"]),
            password
        );
    }
    helm("uninstall shop").run().ok();
    assert_eq!(cluster.kubectl("get secrets -o name").run().ok(), "");
}

#[test]
#[ignore = "needs scripts/test"]
fn a_new_release_is_server_side_under_either_verb() {
    let cluster = Cluster::new();
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n\
               spec: {containers: [{name: a, image: a, env: [{name: A, value: a}, {name: A, value: b}]}]}";
    cluster.sandbox.write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 0.1.0\n");
    cluster.sandbox.write("chart/templates/pod.yaml", pod);
    for verb in ["install", "upgrade --install"] {
        let line = format!("unclobber helm {verb} r ./chart -n {}", cluster.namespace);
        let ran = cluster.command(&line).run();
        assert!(ran.code == 1 && ran.stderr.contains("error[invalid-object]"), "{ran:?}");
    }
}
