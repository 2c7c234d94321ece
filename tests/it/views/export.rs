use insta::assert_snapshot;

use crate::support::cluster::Cluster;
use crate::support::flux::post_rendered;
use crate::support::*;

const SCALED: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web.a}\n---
apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web.a}}\n---
apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingWebhookConfiguration\nmetadata: {name: hook}
webhooks: [{name: a.example.test, clientConfig: {caBundle: Cg==}}]\n";

#[test]
fn flux_finds_drift_in_the_releases_namespace() {
    let namesake =
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web.a, namespace: other}\n";
    let export = unclobber("export flux -n shop").on(format!("{SCALED}{namesake}")).ok();
    assert!(export.contains("namespace: shop") && !export.contains("default"), "{export}");
}

#[test]
fn what_controllers_set_is_ignored() {
    let exports =
        ["argocd", "flux"].map(|system| unclobber("export -n shop").arg(system).on(SCALED).ok());
    assert_snapshot!(exports.concat(), @r#"
    # Add these to the Application. Generated values are found only with --second-render.
    # Argo CD then keeps the whole live value of each of these fields, even if you change a part of it in Git:
    # Deployment shop/web.a: /spec/replicas
    # ValidatingWebhookConfiguration hook: /webhooks/0/clientConfig/caBundle
    spec:
      ignoreDifferences:
        - group: apps
          kind: Deployment
          name: web.a
          namespace: shop
          jsonPointers:
            - /spec/replicas
        - group: admissionregistration.k8s.io
          kind: ValidatingWebhookConfiguration
          name: hook
          jqPathExpressions:
            - ".[\"webhooks\"][]? | select(.name == \"a.example.test\") | .[\"clientConfig\"][\"caBundle\"]"
      syncPolicy:
        syncOptions:
          - RespectIgnoreDifferences=true
    # Add these to the HelmRelease, and export them again when the chart changes.
    spec:
      postRenderers:
        - kustomize:
            patches: []
      driftDetection:
        ignore:
          - target:
              kind: Deployment
              name: "web\\.a"
              group: apps
            paths:
              - /spec/replicas
          - target:
              kind: ValidatingWebhookConfiguration
              name: hook
              group: "admissionregistration\\.k8s\\.io"
            paths:
              - /webhooks/0/clientConfig/caBundle
    "#);
}

#[test]
#[ignore = "needs scripts/test"]
fn a_flux_patch_fails_where_a_list_has_been_reordered() {
    let with = |first: &str, second: &str| {
        format!(
            "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {{name: db}}\nspec:\n  volumeClaimTemplates:\n  - {{metadata: {{name: {first}}}, spec: {{}}}}\n  - {{metadata: {{name: {second}}}, spec: {{}}}}\n"
        )
    };
    let export = configured("storage: [{class: fast, claim: data}]")
        .args("export flux")
        .on(with("data", "log"))
        .ok();
    let patched = post_rendered(&export, &with("data", "log")).objects();
    assert_eq!(patched[0]["spec"]["volumeClaimTemplates"][0]["spec"]["storageClassName"], "fast");
    assert_mentions(&post_rendered(&export, &with("log", "data")).fails(1), &["test failed"]);
}

#[test]
fn what_flux_cannot_express_is_an_error() {
    let input = testdata("shop.yaml") + "---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\n";
    let configs = [
        "env: [{lift: ['*']}]",
        "keep: [{paths: [/data/a]}]",
        "namespaces: [{name: new, create: true}]",
        "patches: [{select: {kind: Secret}, merge: {stringData: {a: hush}}}]",
        "patches: [{select: {kind: StatefulSet}, json: [{op: add, path: /spec/template/spec/containers/0/env/-, value: {name: A_TOKEN, value: hush}}]}]",
    ];
    for config in configs {
        let message = configured(config).args("export flux").on(&input).fails(2);
        assert!(
            message.contains("line 1")
                && message.contains("cannot be expressed")
                && !leaks(&message),
            "{message}"
        );
    }
    let export = configured("env: [{lift: ['*'], into: {secret: given}}]")
        .args("export flux")
        .on(&input)
        .ok();
    assert!(export.contains("secretKeyRef") && !leaks(&export), "{export}");
}

#[test]
#[ignore = "needs scripts/test"]
fn the_policy_denies_deleting_what_holds_data_until_it_is_released() {
    let cluster = Cluster::new();
    let claim = |name| {
        format!(
            "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: {name}}}\nspec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}\n"
        )
    };
    let stateful_set = "---\napiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\nspec: {volumeClaimTemplates: [{metadata: {name: wal}, spec: {}}]}\n";
    let export =
        unclobber("export policy -n").arg(&cluster.namespace).on(claim("data") + stateful_set).ok();
    let all = export.clone() + &["data", "wal-db-0", "other"].map(claim).concat();
    cluster.kubectl("apply -f -").on(all).ok();

    let namespace = format!("namespace/{}", cluster.namespace);
    let delete = |what: &str| cluster.kubectl("delete --dry-run=server").args(what).run();
    // The server takes up a new policy within a second or so.
    assert!((0..100).any(|_| delete("pvc/data").code == 1));
    let collection =
        format!("--raw /api/v1/namespaces/{}/persistentvolumeclaims?dryRun=All", cluster.namespace);
    assert_mentions(&cluster.kubectl("delete").args(&collection).run().fails(1), &["holds data"]);
    delete("pvc/other").ok();
    for object in ["pvc/data", "pvc/wal-db-0", &namespace] {
        assert_mentions(&delete(object).fails(1), &["unclobber/allow-delete=true"]);
        cluster.kubectl("annotate").arg(object).arg("unclobber/allow-delete=true").run().ok();
        delete(object).ok();
    }
    cluster.kubectl("delete -f -").on(export).ok();
}
