//! What is sent to the API server, and what is said where it cannot answer.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::applier::Applier;
use crate::support::cluster::{Cluster, kubeconfig_with, our_writes, reader_kubeconfig};
use crate::support::*;

fn service(name: &str, port: u32) -> String {
    format!(
        "---\napiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\nspec: {{ports: [{{port: {port}}}]}}\n"
    )
}

fn under<'a>(cluster: &'a Cluster, name: &'a str) -> Applier<'a> {
    Applier { cluster, name, is_strict: false }
}

fn ids(ran: &Ran) -> Vec<&str> {
    let heads = ran.stdout.lines().filter_map(|line| line.split_once("]: ")?.0.split_once('['));
    heads.filter(|(severity, _)| !severity.starts_with(' ')).map(|(_, id)| id).collect()
}

#[test]
#[ignore = "needs scripts/test"]
fn only_changes_are_sent_and_every_rejection_is_reported() {
    for name in ["kubectl", "server-side", "helm", "helm-server-side"] {
        let cluster = Cluster::new();
        let real = under(&cluster, name);
        real.apply(&["a", "b", "c"].map(|name| service(name, 80)).concat()).unwrap();
        let input = service("a", 80) + &service("b", 70000) + &service("c", 70000);
        let sent = || {
            let ours = our_writes()
                .into_iter()
                .filter(|uri| uri.contains(&format!("/{}/", cluster.namespace)));
            ours.map(|uri| uri.split(['/', '?']).nth(6).unwrap().to_owned()).sorted().join(" ")
        };
        assert_eq!(real.unclobber("check --context local --ask-server never").on(&input).ok(), "");
        assert_eq!(sent(), "");
        let check = real.unclobber("check --context local").on(&input);
        assert_mentions(
            &check.stdout,
            &["/b: the server", "/c: the server", "between 1 and 65535"],
        );
        assert_eq!((check.code, sent().as_str()), (1, "b c"));
        let allowed = "check --context local --allow server-rejects=Service/b --allow server-rejects=Service/c";
        assert_eq!(real.unclobber(allowed).on(&input).ok(), "");
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn the_read_only_role_gives_one_note_and_the_other_role_an_answer() {
    let cluster = Cluster::new();
    let input = service("a", 70000) + &service("b", 80);
    let check = |args: &str, kubeconfig: &std::path::Path| {
        under(&cluster, "kubectl")
            .unclobber("check --context local")
            .args(args)
            .env("KUBECONFIG", kubeconfig)
            .on(&input)
    };
    let ran = check("--strict", reader_kubeconfig());
    assert_eq!((ran.code, ids(&ran)), (0, vec!["not-checked"]));
    assert_mentions(&check("--ask-server always", reader_kubeconfig()).fails(3), &["forbidden"]);
    let writer = kubeconfig_with("writer", &["unclobber-reader", "unclobber-dry-run"]);
    assert_eq!(ids(&check("--ask-server always", &writer))[0], "server-rejects");
}

#[test]
#[ignore = "needs scripts/test"]
fn a_fault_that_the_model_finds_too_goes_by_its_id_and_its_allow() {
    let cluster = Cluster::new();
    let real = under(&cluster, "kubectl");
    let secret = |kind, key| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\ntype: {kind}\nstringData: {{{key}: hush}}\n"
        )
    };
    real.apply(&secret("one", "a")).unwrap();
    let check =
        |args, key| real.unclobber("check --context local").args(args).on(secret("two", key));
    assert_eq!(ids(&check("", "a")), ["immutable-field"]);
    assert_eq!(check("--allow immutable-field", "a").ok(), "");
    let other = check("--allow immutable-field", "no/key");
    assert!(ids(&other) == ["server-rejects"] && !leaks(&other.stdout), "{other:?}");
}

#[test]
#[ignore = "needs scripts/test"]
fn a_resource_is_held_against_the_crd_that_comes_with_it() {
    let cluster = Cluster::new();
    let (real, group) =
        (under(&cluster, "server-side"), format!("{}.example.test", cluster.namespace));
    let crd = |properties: Value| {
        let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}});
        json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": format!("dbs.{group}")},
            "spec": {"group": group, "scope": "Namespaced", "names": {"kind": "Db", "plural": "dbs"},
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}]}})
    };
    let db = |spec: &Value| json!({"apiVersion": format!("{group}/v1"), "kind": "Db", "metadata": {"name": "a"}, "spec": spec});
    let old = crd(json!({"size": {"type": "integer", "maximum": 3}}));
    let new = crd(
        json!({"size": {"type": "integer", "maximum": 5}, "mode": {"type": "string", "pattern": "^a+$"}}),
    );
    let specs = [
        json!({"size": 5, "mode": "aa"}),
        json!({"size": 6}),
        json!({"size": "1"}),
        json!({"mode": "b"}),
        json!({"other": 1}),
    ];
    let foretell = || {
        specs.each_ref().map(|spec| {
            real.unclobber("check --context local").on(format!("{new}{}", db(spec))).code
        })
    };
    let apply = |crd: &Value, spec| {
        real.apply(&crd.to_string()).unwrap();
        assert!((0..50).any(|_| {
            cluster.kubectl("create --dry-run=server -f -").on(db(spec).to_string()).code == 0
        }));
    };

    let as_new = foretell();
    let nothing = json!({});
    apply(&old, &nothing);
    let as_changed = foretell();
    apply(&new, &specs[0]);
    let verdicts = specs
        .each_ref()
        .map(|spec| cluster.kubectl("create --dry-run=server -f -").on(db(spec).to_string()).code);
    assert_eq!([as_new, as_changed, verdicts], [[0, 1, 1, 1, 1]; 3]);
}

#[test]
#[ignore = "needs scripts/test"]
fn helm_installs_over_a_failed_release_and_adopts_when_told_to() {
    for name in ["helm", "helm-server-side"] {
        let cluster = Cluster::new().with_classes();
        let real = under(&cluster, name);
        let claim = "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: a}\n\
                     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
        real.apply(&(service("a", 70000) + claim)).unwrap_err();
        drop(real.upgrade("helm", &service("a", 80)));
        real.helm("unclobber helm install r ./chart --replace").run().ok();
        cluster.get("pvc/a");

        cluster.kubectl("create -f -").on(service("b", 80)).ok();
        let upgrade = || real.upgrade("unclobber helm", &service("b", 80));
        assert_mentions(&upgrade().run().stderr, &["error[foreign-object]", "--take-ownership"]);
        upgrade().arg("--take-ownership").run().ok();
    }
}
