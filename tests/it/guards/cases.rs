//! `testdata/cases/live`. Each case's first line says what must come out.

use insta::assert_snapshot;

use super::against;
use crate::support::*;

fn case(name: &str, flags: &str) -> String {
    let live = testdata(&format!("cases/live/{name}.yaml"));
    let input = testdata(&format!("cases/{name}.yaml"));
    let output = against(&live, flags).on(&input).ok();
    assert_eq!(against(&live, flags).on(&output).ok(), output);
    against(&live, "check").on(&output).ok();
    let snapshot = against(&live, &format!("snapshot {flags}")).on(&input).ok();
    assert_eq!(against(&snapshot, flags).on(&input).ok(), output);
    against(&live, flags).on(&input).diff()
}

#[test]
fn immutable_claim_labels() {
    assert_snapshot!(case("immutable-claim-labels", "--storage-class brisk"), @r#"
    note[kept-class]: StatefulSet orchard/ledger: it exists, so its PVCs keep class sluggish and do not get brisk
      at /spec/volumeClaimTemplates/0/spec/storageClassName
      in the input, line 21
      see: unclobber explain kept-class
    warning[claim-template]: StatefulSet orchard/ledger: the labels and annotations of claim template rows cannot change (chart); unclobber keeps the live ones
      at /spec/volumeClaimTemplates/0/metadata
      in the input, line 18
      help: to change the template itself, delete only the StatefulSet, which leaves its pods and PVCs, and deploy again: `kubectl -n orchard delete statefulset ledger --cascade=orphan`
      see: unclobber explain claim-template
    …
           name: rows
    -      labels: {chart: ledger-1.1.0}
    +      labels: {chart: ledger-1.0.0}
         spec:
    …
           resources: {requests: {storage: 4Gi}}
    +      storageClassName: sluggish
    "#);
}

#[test]
fn namespace_labels_wiped() {
    assert_snapshot!(case("namespace-labels-wiped", ""), @r#"
    note[lost-metadata]: Namespace orchard: it would lose the label `mesh`, the annotation `example.test/owner`; unclobber copies them into the manifest
      at /metadata/labels
      in the input, line 6
      help: unclobber cannot tell who set these keys; to remove one, list it under `remove` in a rule
      see: unclobber explain lost-metadata
    …
         vendor.example.test/release: v2
    +    mesh: enabled
    +  annotations:
    +    example.test/owner: pickers
    +    unclobber/rendered-keys: "{\"annotations\":[],\"labels\":[\"vendor.example.test/release\"]}"
    "#);
}

#[test]
fn null_vs_empty_class() {
    assert_snapshot!(case("null-vs-empty-class", ""), @r#"
    warning[bound-claim]: PersistentVolumeClaim orchard/crate: its class cannot change from sluggish to (unset); unclobber keeps the live class
      at /spec/storageClassName
      in the input, line 10
      help: set the class sluggish in the chart's values; without unclobber, the upgrade needs it there
      see: unclobber explain bound-claim
    …
       resources: {requests: {storage: 2Gi}}
    -  storageClassName:
    +  storageClassName: sluggish
     ---
    "#);
}

#[test]
fn operator_service_annotations() {
    assert_snapshot!(case("operator-service-annotations", ""), @r#"
    note[lost-metadata]: Tenant orchard/silo: its operator would wipe the annotation `metallb.io/ip-allocated-from-pool` from Service orchard/minio; unclobber copies them into the manifest
      at /spec/serviceMetadata/minioServiceAnnotations
      in the input, line 10
      help: unclobber cannot tell who set these keys; to remove one, list it under `remove` in a rule
      see: unclobber explain lost-metadata
    …
           example.test/owner: pickers
    +      metallb.io/ip-allocated-from-pool: north
    +      unclobber/rendered-keys: "{\"annotations\":[\"example.test/owner\"],\"labels\":[]}"
    "#);
}

#[test]
fn value_to_valuefrom() {
    assert_snapshot!(case("value-to-valuefrom", "--lift-env SHOP_WORD"), @r#"
    note[env-source]: Deployment orchard/peach: the live `value` of SHOP_WORD would stay beside its `valueFrom`, and the server would reject the two; unclobber clears the live one
      at /spec/template/spec/containers/0/env/0
      in the input, line 18
      see: unclobber explain env-source
    …
    +apiVersion: v1
    +kind: Secret
    +metadata:
    +  name: peach-deployment-env
    +  namespace: orchard
    +  annotations:
    +    unclobber/env-of: Deployment.apps
    +type: Opaque
    +data:
    +  main.SHOP_WORD: c2FtcGxlLW9uZQ==
    +---
     # Lifting SHOP_WORD MUST leave an object that applies, also over the hand-set value in the file of this name in live/.
    …
           labels: {app: peach}
    +      annotations:
    +        unclobber/env-checksum: a602c2eadd0a2e6fda3515f6fec7b3c05ea66ade449d7b892f80e06754ec008a
         spec:
    …
             - name: SHOP_WORD
    -          value: sample-one
    +          value: ""
    +          valueFrom:
    +            secretKeyRef:
    +              name: peach-deployment-env
    +              key: main.SHOP_WORD
    "#);
}
