//! `audit` against a mock of the API server. The stories run it against a real one.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::support::server::Server;
use crate::support::*;

const CLUSTER: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: db, namespace: shop}
spec:
  template:
    spec:
      containers:
      - name: db
        image: postgres:16
        envFrom: [{secretRef: {name: db}}]
        volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: used}}]
---
{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, data: {POSTGRES_PASSWORD: aHVzaC1odXNoLTEy}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: used, namespace: shop}, spec: {volumeName: one}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: left, namespace: shop}, spec: {volumeName: two}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: one}, spec: {persistentVolumeReclaimPolicy: Delete}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: two}, spec: {persistentVolumeReclaimPolicy: Retain}}
";

fn record(manifest: &str) -> Value {
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(json!({"manifest": manifest}).to_string().as_bytes()).unwrap();
    let data = BASE64_STANDARD.encode(BASE64_STANDARD.encode(packed.finish().unwrap()));
    let labels = json!({"owner": "helm", "name": "shop", "status": "deployed", "version": "1"});
    let metadata = json!({"name": "record", "namespace": "shop", "labels": labels});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"release": data}})
}

fn run(line: &str, manifest: &str) -> Ran {
    let server = Server::start([objects(CLUSTER), vec![record(manifest)]].concat(), &[]);
    Sandbox::new().connect(&server).capped(&format!("unclobber {line} --context mock")).on(CLUSTER)
}

#[test]
fn it_names_each_risk_and_no_password() {
    let report = run("audit -A -o json", CLUSTER).stdout;
    assert!(!report.contains("hush") && !report.contains("aHVzaC"));
    let report: Value = serde_json::from_str(&report).unwrap();
    let named =
        |it: &Value| format!("{} {}", it["id"].as_str().unwrap(), it["name"].as_str().unwrap());
    let found = Vec::from_iter(report["findings"].as_array().unwrap().iter().map(named));
    assert_eq!(found, ["unprotected-data used", "only-copy db", "unused-claim left"]);
}

#[test]
fn a_record_that_unpacks_past_the_limit_is_not_read() {
    let manifest = format!("{{apiVersion: v1, kind: A, list: [{}]}}", "[],".repeat(2 << 20));
    let audit = run("audit -A", &manifest);
    assert_mentions(&(audit.stdout + &audit.stderr), &["not-checked", "more than 4 MiB"]);
    let check = run("check -n shop --applier helm --release shop", &manifest).fails(3);
    assert_mentions(&check, &["release shop", "more than 4 MiB"]);
}
