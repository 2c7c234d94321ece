//! One policy for many releases: under the real helmfile, and through Helm's plugins.

use serde_json::json;

use crate::support::applier::Applier;
use crate::support::cluster::Cluster;
use crate::support::*;

#[test]
#[ignore = "needs scripts/test"]
fn helmfile_gives_each_release_its_own_and_refuses_the_one_that_would_lose_data() {
    let cluster =
        Cluster { sandbox: Sandbox::with(&["examples/fleet"]), ..Cluster::new().with_classes() };
    let Cluster { sandbox, namespace: prefix } = &cluster;
    let file = "fleet/helmfile.yaml.gotmpl";
    sandbox
        .write(file, sandbox.read(file).replace("namespace: ", &format!("namespace: {prefix}-")));
    cluster.command("unclobber install helmfile bin").run().ok();
    let helmfile = |args: &str| {
        let call = cluster.command("helmfile").args(args).within("fleet");
        call.env("HELM_PLUGINS", repository("testdata/helm-plugins")).run()
    };

    let staging = helmfile("-e staging template").objects();
    assert!(staging.iter().all(|object| object["kind"] != "PodDisruptionBudget"));
    assert_eq!(find(&staging, "PersistentVolumeClaim", "data")["spec"]["storageClassName"], "slow");

    helmfile("-e production sync").ok();
    let state = |release: &str| {
        let namespace = format!("{prefix}-production-{release}");
        let found = cluster.get(&format!("-n {namespace} namespace/{namespace} pvc/data"));
        let labels = &found["items"][0]["metadata"]["labels"];
        let class = &found["items"][1]["spec"]["storageClassName"];
        json!([labels["example.com/tier"], labels["istio-injection"], class])
    };
    assert_eq!(state("wiki"), json!(["production", "enabled", "fast"]));
    assert_eq!(state("archive"), json!(["production", null, "slow"]));
    // Unfiltered, this would show the labels and the class going, and a new password.
    assert!(
        !helmfile("-e production -l name=wiki diff --detailed-exitcode --context 3")
            .ok()
            .contains("password")
    );

    let policy = "fleet/environments/production.yaml";
    sandbox.write(policy, sandbox.read(policy).replace("tier: production", "tier: gold"));
    let without_claim = "-e production --state-values-set tickets.persistence=false";
    for verb in ["-l name=tickets apply", "sync"] {
        let ran = helmfile(&format!("{without_claim} {verb}"));
        assert_eq!(ran.code, 1, "{}", ran.stderr);
        assert_mentions(&ran.stderr, &["error[pruned-state]", "tickets/data"]);
    }
    assert_eq!(state("tickets"), json!(["production", "enabled", "fast"]));
    assert_eq!(state("archive"), json!(["gold", null, "slow"]));
}

#[test]
#[ignore = "needs scripts/test"]
fn known_plugins_are_filtered_and_guarded() {
    for name in ["helm", "helm-server-side"] {
        let cluster = Cluster::new().with_classes();
        let real = Applier { cluster: &cluster, name, is_strict: false };
        cluster.sandbox.write("gone.yaml", "existingClaim: other");
        let run = |verb: &str, args: &str| {
            let call = real
                .helm(&format!("unclobber helm {verb} r --storage-class fast --allow-unmatched"));
            let call = call.env("HELM_PLUGINS", repository("testdata/helm-plugins"));
            call.arg(repository("examples/notes")).args(args).run()
        };
        run("secrets --backend sops upgrade --install", "").ok();
        assert_eq!(cluster.get("pvc/notes")["spec"]["storageClassName"], "fast");
        assert_eq!(run("diff upgrade", "--detailed-exitcode --context 3").ok(), "");
        let refusal = run("secrets upgrade", "-f gone.encrypted.yaml").fails(1);
        assert_mentions(&refusal, &["error[pruned-state]"]);
    }
}
