use insta::assert_snapshot;
use itertools::Itertools;
use serde_json::json;

use super::{against, class, pvc, with_config};
use crate::support::*;

fn deployment(replicas: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web, namespace: orchard}}\nspec: {{paused: true{replicas}}}\n"
    )
}

#[test]
fn a_live_file_with_a_misspelt_kind_is_not_taken_for_an_empty_cluster() {
    let sandbox = Sandbox::new();
    sandbox.write("live.yaml", "apiVersion: v1\nkind: namespace\nmetadata: {name: shop}\n");
    let call = sandbox.command("unclobber --live-file live.yaml --applier replace -n shop");
    assert_mentions(&call.on(testdata("shop.yaml")).fails(3), &["live.yaml", "`namespace shop`"]);
}

#[test]
fn a_stored_snapshot_still_opens() {
    let input = testdata("cases/immutable-claim-labels.yaml");
    let expected = against(&testdata("cases/live/immutable-claim-labels.yaml"), "").on(&input).ok();
    assert_ne!(expected, input);
    for applier in ["kubectl", "server-side", "helm --release ledger"] {
        let flags = format!("-n orchard --applier {applier}");
        let (ran, _) =
            as_far_as_it_goes("{}", &testdata("stored/snapshot-v1.yaml"), &flags, &input);
        assert_eq!(ran.ok(), expected);
    }
}

/// Switches off each guard for which the snapshot is too old, and says whether there was one.
fn as_far_as_it_goes(config: &str, snapshot: &str, flags: &str, input: &str) -> (Ran, bool) {
    let mut allows = String::new();
    for _ in 0..10 {
        let ran = with_config(config, snapshot, flags).args(&allows).on(input);
        let Some((_, way_out)) = ran.stderr.split_once("without that protection: ") else {
            return (ran, !allows.is_empty());
        };
        assert_eq!((ran.code, &*ran.stdout), (3, ""));
        assert_mentions(&ran.stderr, &["take a new snapshot"]);
        allows += way_out;
    }
    panic!("the advice does not help: {allows}");
}

/// These lack a fact that a later guard needs.
const TOO_OLD: [&str; 14] = [
    "revision-1/class-added-to-a-template.server-side.txt",
    "revision-1/class-dropped-from-a-template.helm.txt",
    "revision-1/class-that-does-not-exist.helm-server-side.txt",
    "revision-1/custom-resources-claim-grows.kubectl.txt",
    "revision-1/leftover-pvc.helm-server-side.txt",
    "revision-1/perconaxtradbcluster.helm.txt",
    "revision-1/templates-size-after-its-pvcs-were-grown.server-side.txt",
    "revision-2/class-added-to-a-template.server-side.txt",
    "revision-2/data-deployment-becomes-statefulset.helm.txt",
    "revision-2/data-harmless-postgres-minor.server-side.txt",
    "revision-2/data-postgres-major.helm.txt",
    "revision-2/harmless-unused-configmap-dropped.helm-server-side.txt",
    "revision-2/template-spelt-another-way.helm.txt",
    "revision-3/new-claim.kubectl.txt",
];

/// Each file holds a snapshot that an earlier release wrote, and what that release made of it.
#[test]
fn earlier_snapshots_give_the_same_results() {
    let files = glob::glob(repository("testdata/stored/*/*.txt").to_str().unwrap()).unwrap();
    let files: Vec<_> = files.map(Result::unwrap).collect();
    assert!(files.len() > 20);
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        let parts = text.split("==== ").skip(1).map(|part| part.split_once('\n').unwrap().1);
        let (flags, config, input, snapshot, expected) = parts.collect_tuple().unwrap();
        if expected.starts_with("exit 3") {
            with_config(config, snapshot, flags).on(input).fails(3);
            continue;
        }
        let (ran, is_too_old) = as_far_as_it_goes(config, snapshot, flags, input);
        assert_eq!(is_too_old, TOO_OLD.iter().any(|name| file.ends_with(name)), "{file:?}");
        let (verdict, manifests) = expected.split_once('\n').unwrap();
        let refusals = |text: &'_ str| {
            let words = text.split([' ', ':', '\n']).filter(|word| word.starts_with("error["));
            words.map(String::from).unique().collect_vec()
        };
        assert!(verdict.starts_with(&format!("exit {}", ran.code)), "{file:?}");
        assert_eq!(refusals(&ran.stderr), refusals(verdict), "{file:?}");
        assert_eq!(ran.stdout, manifests, "{file:?}");
    }
}

#[test]
fn it_records_what_was_sought_and_what_was_withheld() {
    let live = testdata("cases/live/value-to-valuefrom.yaml");
    assert_snapshot!(against(&live, "snapshot --lift-env *").on(testdata("cases/value-to-valuefrom.yaml")).ok(), @r#"
    # Written by `unclobber snapshot`. It holds no secret values.
    apiVersion: unclobber/v1
    kind: Snapshot
    revision: 4
    sought:
      "Deployment.apps orchard/peach":
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: peach
            namespace: orchard
            ownerReferences: null
          spec:
            selector:
              matchLabels:
                app: peach
            template:
              metadata: "<withheld>"
              spec:
                containers:
                  - name: main
                    image: "<withheld>"
                    env:
                      - name: SHOP_WORD
                        value: "<withheld>"
      "HorizontalPodAutoscaler.autoscaling orchard/*": []
      "Secret orchard/peach-deployment-env": []
    complete: true
    "#);
}

#[test]
fn what_it_does_not_hold_is_exit_3() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: a}\ndata: {key: aHVzaA==}\n";
    let snapshot = against(secret, "snapshot").on(secret).ok();
    assert_eq!(against(&snapshot, "").on(secret).ok(), secret);
    assert_mentions(
        &with_config("keep: [{paths: [/data/key]}]", &snapshot, "").on(secret).fails(3),
        &["does not store /data/key"],
    );
    assert_mentions(
        &against(&snapshot, "").on(pvc("b", "slow", "1Gi")).fails(3),
        &["never looked for"],
    );
    assert_mentions(
        &against(&snapshot, "--applier server-side").on(secret).fails(3),
        &["field ownership"],
    );
    assert_mentions(
        &against(&snapshot.replace("complete: true\n", ""), "").on(secret).fails(3),
        &["cut short"],
    );
    let header = snapshot.split_inclusive('\n').next().unwrap();
    for begun in [header, &header[..20]] {
        assert_mentions(&against(begun, "").on(secret).fails(3), &["cut short"]);
    }

    let paused = against(&deployment(""), "snapshot").on(deployment("")).ok();
    assert_mentions(
        &with_config("keep: [{paths: [/spec/paused]}]", &paused, "").on(deployment("")).fails(3),
        &["does not store /spec/paused"],
    );
}

#[test]
fn a_count_that_may_be_stale_is_never_copied() {
    let snapshot = |applied: &str| {
        let mut live = objects(&deployment(", replicas: 5")).remove(0);
        live["metadata"]["annotations"] = json!({"kubectl.kubernetes.io/last-applied-configuration": objects(&deployment(applied))[0].to_string()});
        let autoscaler = json!({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": live["metadata"], "spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}}});
        against(&format!("{live}{autoscaler}"), "snapshot").on(deployment("")).ok()
    };
    assert_eq!(against(&snapshot(""), "").on(deployment(", replicas: 5")).ok(), deployment(""));
    assert_mentions(
        &against(&snapshot(", replicas: 2"), "").on(deployment(", replicas: 2")).fails(1),
        &["autoscaled-replicas"],
    );
}

#[test]
fn a_ca_that_may_be_stale_is_never_copied() {
    let service = |bundle: &str| {
        format!(
            "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {{name: a}}\nspec: {{group: a{bundle}}}\n"
        )
    };
    let snapshot =
        against(&service(", caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg=="), "snapshot")
            .on(service(""))
            .ok();
    assert_eq!(against(&snapshot, "").on(service(", caBundle: Cg==")).ok(), service(""));
    assert_mentions(
        &against(&snapshot, "--applier replace").on(service("")).fails(1),
        &["injected-ca"],
    );
}

fn resource(api_version: &str, kind: &str, storage: &str) -> String {
    format!(
        "---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a, namespace: a}}\nspec: {{storage: {storage}}}\n"
    )
}

/// The output and diagnostics, which must be the same from `live` and from its snapshot.
fn from_both(live: &str, input: &str) -> Ran {
    let live = format!("{live}{}{}", class("slow"), class("fast"));
    let online = against(&live, "").on(input);
    let offline = against(&against(&live, "snapshot").on(input).ok(), "").on(input);
    assert_eq!((&offline.stdout, &offline.stderr), (&online.stdout, &online.stderr));
    offline
}

#[test]
fn the_field_that_a_rows_condition_reads_is_recorded() {
    let pool = |class| {
        let storage = format!("{{type: persistent-claim, size: 1Gi, class: {class}}}");
        resource("kafka.strimzi.io/v1", "KafkaNodePool", &storage)
    };
    let ran = from_both(&pool("slow"), &pool("fast"));
    assert_mentions(&ran.stderr, &["claim-template"]);
    assert_eq!(ran.ok(), pool("slow"));
}

#[test]
fn what_is_withheld_is_never_copied_into_a_manifest() {
    let cluster = |storage| resource("postgresql.cnpg.io/v1", "Cluster", storage);
    let live = cluster("{storageClass: slow, pvcTemplate: {volumeMode: Filesystem}}");
    let input = cluster(
        "{storageClass: fast, pvcTemplate: {volumeMode: Filesystem, storageClassName: fast}}",
    );
    assert_eq!(from_both(&live, &input).objects(), objects(&live));
}

#[test]
fn it_says_its_age_only_on_request() {
    let input = deployment("");
    let [plain, dated] =
        ["snapshot", "snapshot --timestamp"].map(|it| against(&input, it).on(&input).ok());
    let time = dated.lines().find(|line| line.starts_with("takenAt: ")).unwrap();
    assert_eq!(dated.replace(&format!("{time}\n"), ""), plain);
    against(&dated, "--max-age 1h").on(&input).ok();
    assert_mentions(&against(&plain, "--max-age 1h").on(&input).fails(3), &["--timestamp"]);

    let old = dated.replace(time, "takenAt: '2020-01-02T03:04:05Z'");
    against(&old, "").on(&input).ok();
    assert_mentions(
        &with_config("live: {maxAge: 7d}", &old, "").on(&input).fails(3),
        &["2020-01-02"],
    );
    assert_mentions(&against(&old, "--max-age soon").on(&input).fails(2), &["`12h`"]);
}

#[test]
fn arguments_and_config_maps_are_compared_by_their_digests() {
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a, namespace: a}\n\
        spec: {template: {spec: {containers: [{name: a, command: [hush], args: [--password=hush, --user=hush-1]}]}}}\n";
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: a}\nimmutable: true\ndata: {url: hush-1}\n";
    for live in [job, map] {
        let snapshot = against(live, "snapshot").on(live).ok();
        assert!(!leaks(&snapshot), "{snapshot}");
        assert_eq!(against(&snapshot, "").on(live).ok(), live);
        assert_mentions(
            &against(&snapshot, "").on(live.replace("-1", "-2")).fails(1),
            &["immutable-field"],
        );
    }
    let snapshot = against(job, "snapshot").on(job).ok();
    assert_mentions(&against(&snapshot, "").on(job).stderr, &["note[not-checked]", "secret part"]);
    let keep = "keep: [{paths: [/data/url]}]";
    let snapshot = with_config(keep, map, "snapshot").on(map).ok();
    assert_eq!(with_config(keep, &snapshot, "").on(map.replace("-1", "-2")).ok(), map);
}

/// A database on the PVC `data`, which it keeps in `folder`.
fn database(image: &str, folder: &str) -> String {
    let container = format!(
        "{{name: db, image: '{image}', env: [{{name: PGDATA, value: {folder}}}], volumeMounts: [{{name: data, mountPath: /d}}]}}"
    );
    let pod = format!(
        "{{containers: [{container}], volumes: [{{name: data, persistentVolumeClaim: {{claimName: data}}}}]}}"
    );
    deployment(&format!(", template: {{spec: {pod}}}")) + &pvc("data", "slow", "1Gi")
}

#[test]
fn a_database_is_guarded_whether_it_is_older_or_newer_than_the_snapshot() {
    let first = database("postgres:16.3", "/d/a");
    for live in [class("slow"), first.clone() + &class("slow")] {
        let snapshot = against(&live, "snapshot").on(&first).ok();
        for harmless in [first.clone(), database("postgres:16.4", "/d/a")] {
            let ran = against(&snapshot, "--strict").on(&harmless);
            assert_eq!((ran.stderr.clone(), ran.ok()), (String::new(), harmless));
        }
        let refusal = |input: String| against(&snapshot, "").on(input).fails(1);
        assert_mentions(&refusal(database("postgres:17.1", "/d/a")), &["error[data-version]"]);
        assert_mentions(&refusal(database("postgres:16.3", "/d/b")), &["error[moved-mount]"]);
        assert_mentions(
            &refusal(first.replace("mountPath: /d", "mountPath: /e")),
            &["error[moved-mount]"],
        );
    }
}
