use crate::support::cluster::Cluster;
use crate::support::*;

#[test]
#[ignore = "needs scripts/test"]
fn a_chart_installs_and_upgrades_through_the_post_renderer() {
    let cluster = Cluster::new();
    let config = "namespaces: [{labels: {team: on}}]\nservices: [{labels: {a: b}}]\nstorage: [{class: fast}]\nenv: [{lift: [SHOP_*]}]";
    cluster.sandbox.write("unclobber.yaml", config);
    let namespace = &cluster.namespace;
    let upgrade = |values: &str| {
        let line = format!(
            "helm3 upgrade --install -n {namespace} --post-renderer unclobber --set extraNamespace={namespace}-jobs shop"
        );
        cluster.command(&line).arg(repository("examples/shop")).args(values).run().ok();
        (
            cluster.get("statefulset/db")["spec"].clone(),
            cluster.get("secret/db-statefulset-env")["data"].clone(),
        )
    };

    let (first, data) = upgrade("");
    assert_eq!(
        cluster.get(&format!("namespace/{namespace}-jobs"))["metadata"]["labels"]["team"],
        "on"
    );
    assert_eq!(cluster.get("service/db")["metadata"]["labels"]["a"], "b");
    assert_eq!(first["volumeClaimTemplates"][0]["spec"]["storageClassName"], "fast");
    assert_eq!(decoded(&data["main.SHOP_PASSWORD"]), "sample-password");
    assert!(!first.to_string().contains("sample-password"));
    assert_eq!(upgrade("").0, first);

    let (second, data) = upgrade("--set env.SHOP_PASSWORD=changed");
    assert_eq!(decoded(&data["main.SHOP_PASSWORD"]), "changed");
    assert_ne!(second["template"], first["template"]);

    let (_, data) = upgrade("--set env.SHOP_MODE=null");
    assert_eq!(Vec::from_iter(data.as_object().unwrap().keys()), ["main.SHOP_PASSWORD"]);
}
