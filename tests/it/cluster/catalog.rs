use serde_json::Value;

use crate::support::cluster::{Cluster, reader_kubeconfig};
use crate::support::*;

#[test]
#[ignore = "needs scripts/test"]
fn the_rows_and_the_role_agree_with_the_servers_own_kinds() {
    let (cluster, rows) = (Cluster::new(), catalog_rows());
    let served = cluster.kubectl("api-resources --verbs create,get -o json").run().ok();
    let served: Value = serde_json::from_str(&served).unwrap();
    let crds = cluster.kubectl("get crd -o name").run().ok();
    let mut input = String::new();
    for resource in served["resources"].as_array().unwrap() {
        let [group, version, kind, plural] = ["group", "version", "kind", "name"]
            .map(|key| resource[key].as_str().unwrap_or_default());
        if crds.contains(&format!("/{plural}.{group}\n")) || kind == "Event" {
            continue;
        }
        let row = rows.iter().find(|row| row["group"] == group && row["kind"] == kind);
        let is_cluster_scoped = row.is_some_and(|row| row["api"]["clusterScoped"] == true);
        assert_eq!(resource["namespaced"], !is_cluster_scoped, "{kind}.{group}");
        let version = format!("{group}/{version}");
        let version = version.trim_start_matches('/');
        input += &format!("---\napiVersion: {version}\nkind: {kind}\nmetadata: {{name: none}}\n");
    }
    assert!(input.matches("---").count() > 45, "{input}");
    let snapshot =
        cluster.command("unclobber snapshot --context local --applier replace -n default");
    let snapshot = snapshot.env("KUBECONFIG", reader_kubeconfig()).on(&input).ok();
    assert!(snapshot.matches("none\": []").count() == input.matches("---").count(), "{snapshot}");
}
