//! `unclobber helm` turns the guards on by itself.

use crate::support::cluster::{Cluster, kubeconfig};
use crate::support::*;

fn wrapper(cluster: &Cluster, helm: &str, args: &str) -> Call {
    let line = format!(
        "unclobber helm {args} -n {} --set extraNamespace= --kubeconfig",
        cluster.namespace
    );
    cluster
        .sandbox
        .command(&line)
        .arg(kubeconfig())
        .arg(repository("examples/shop"))
        .env("HELM_BIN", helm)
}

#[test]
#[ignore = "needs scripts/test"]
fn adopting_the_filter_keeps_the_class_and_lets_the_rest_through() {
    for helm in ["helm3", "helm"] {
        let cluster = Cluster::new().with_classes();
        cluster.sandbox.write("unclobber.yaml", "{}");
        wrapper(&cluster, helm, "install shop").run().ok();
        let ran = wrapper(&cluster, helm, "upgrade shop --storage-class fast --lift-env *").run();
        assert_mentions(&ran.stderr, &["note[kept-class]"]);
        ran.ok();
        assert!(cluster.get("statefulset/db")["spec"]["volumeClaimTemplates"][0]["spec"]["storageClassName"].is_null());
        cluster.get("secret/db-statefulset-env");
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn helm_4s_method_and_force_conflicts_are_followed() {
    for (first, conflicts) in [("helm", true), ("helm3", false)] {
        let cluster = Cluster::new();
        wrapper(&cluster, first, "install shop").run().ok();
        cluster.kubectl("set env statefulset/db SHOP_MODE=by-hand").run().ok();
        let upgrade = |flags| {
            wrapper(&cluster, "helm", "upgrade shop --lift-env SHOP_MODE").args(flags).run()
        };
        let ran = upgrade("");
        assert_eq!(
            (ran.code != 0, ran.stderr.contains("error[field-conflict]")),
            (conflicts, conflicts),
            "{}",
            ran.stderr
        );
        if conflicts {
            upgrade("--force-conflicts").ok();
        }
        let variable =
            &cluster.get("statefulset/db")["spec"]["template"]["spec"]["containers"][0]["env"][0];
        assert!(variable["value"].is_null() && variable["valueFrom"].is_object());
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn keep_pins_a_password_until_it_is_allowed_to_rotate() {
    let cluster = Cluster::new();
    cluster.sandbox.write(
        "unclobber.yaml",
        "env: [{lift: ['*PASSWORD']}]\nkeep: [{select: {kind: Secret}, paths: [/data/*]}]",
    );
    let upgrade = |flags: &str| {
        wrapper(&cluster, "helm", "upgrade --install shop").args(flags).run().ok();
        (
            decoded(&cluster.get("secret/db-statefulset-env")["data"]["main.SHOP_PASSWORD"]),
            cluster.get("statefulset/db")["spec"]["template"].take(),
        )
    };
    let first = upgrade("--set env.SHOP_PASSWORD=first");
    assert_eq!(upgrade("--set env.SHOP_PASSWORD=second"), first);
    let rotated =
        upgrade("--set env.SHOP_PASSWORD=third --allow kept-value=Secret/db-statefulset-env");
    assert!(rotated.0 == "third" && rotated.1 != first.1);
    assert_mentions(
        &wrapper(&cluster, "helm", "template shop").run().fails(2),
        &["keep[0] needs live state"],
    );
}

#[test]
#[ignore = "needs scripts/test"]
fn a_created_namespace_that_exists_outside_the_release_is_only_checked() {
    let cluster = Cluster::new();
    let create = |name: &str| {
        cluster
            .sandbox
            .write("unclobber.yaml", format!("namespaces: [{{name: {name}, create: true}}]"));
        wrapper(&cluster, "helm3", "upgrade --install shop").run()
    };
    create(&cluster.namespace).ok();
    let own = cluster.get(&format!("namespace/{}", cluster.namespace));
    assert!(own["metadata"]["annotations"]["meta.helm.sh/release-name"].is_null());
    for _ in 0..2 {
        create(&format!("{}-new", cluster.namespace)).ok();
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn an_empty_current_context_gives_way_to_a_later_kubeconfigs() {
    let cluster = Cluster::new();
    cluster.sandbox.write("first", "current-context: ''\n");
    let list = std::env::join_paths([cluster.sandbox.path("first"), kubeconfig()]).unwrap();
    let install = format!("unclobber helm install notes --dry-run=server -n {}", cluster.namespace);
    cluster
        .sandbox
        .command(&install)
        .arg(repository("examples/notes"))
        .env("KUBECONFIG", list)
        .run()
        .ok();
}

#[test]
#[ignore = "needs scripts/test"]
fn helms_own_connection_flags_are_followed() {
    let cluster = Cluster::new();
    for (flag, status) in [("--kube-token wrong", "401"), ("--kube-as-user nobody", "403")] {
        // With --create-namespace we ask the cluster before Helm does.
        let ran =
            wrapper(&cluster, "helm", &format!("install shop --create-namespace {flag}")).run();
        assert_mentions(&ran.stderr, &["cannot read live state", status]);
    }
}
