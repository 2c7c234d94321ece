//! Stands in for a provisioner and a cloud, and says what the application would see if it ran.

use serde_json::{Value, json};

use crate::support::cluster::Cluster;
use crate::support::decoded;

/// What the application needs to open its data, and to be reached.
#[derive(Debug, Clone, PartialEq)]
pub struct Access {
    /// `None` if the database's folder is on no claim.
    pub data: Option<Data>,
    pub password: Option<String>,
    pub key: Option<String>,
    pub address: Option<String>,
    /// Those of all Services that lead to it. A Service that Helm was told to keep is among them.
    pub served_addresses: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Data {
    volume: String,
    /// In the volume.
    folder: String,
    major: String,
}

/// Binds claims and gives addresses. `None` if the workload that `values` describe does not exist.
pub fn settle(cluster: &Cluster, values: &Value) -> Option<Access> {
    let name = values["name"].as_str().unwrap();
    let kind = if values["stateful"] == true || values["storage"] == "template" {
        "StatefulSet"
    } else {
        "Deployment"
    };
    for _ in 0..600 {
        let list = cluster.get("deployments,statefulsets,pvc,secrets,services");
        let all = list["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|object| object["metadata"]["deletionTimestamp"].is_null());
        let of_kind = |kind: &'static str| all.clone().filter(move |object| object["kind"] == kind);
        let named =
            |kind, name: &Value| of_kind(kind).find(|object| object["metadata"]["name"] == *name);
        let workload = named(kind, &name.into())?;
        let (pod, container) = (
            &workload["spec"]["template"]["spec"],
            &workload["spec"]["template"]["spec"]["containers"][0],
        );
        let claim = match &workload["spec"]["volumeClaimTemplates"] {
            Value::Null => pod["volumes"][0]["persistentVolumeClaim"]["claimName"].clone(),
            _ => format!("data-{name}-0").into(),
        };
        let pvc = named("PersistentVolumeClaim", &claim);
        let is_still_to_come = pvc.is_none() && workload["spec"]["volumeClaimTemplates"].is_array();
        let unbound = pvc.filter(|pvc| pvc["status"]["phase"] != "Bound");
        if let Some(pvc) = unbound {
            provision(cluster, pvc);
        }
        if is_still_to_come || unbound.is_some() {
            std::thread::sleep(std::time::Duration::from_millis(100));
            continue;
        }
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let secret = named("Secret", &container["env"][0]["valueFrom"]["secretKeyRef"]["name"]);
        let service = named("Service", &values["service"])
            .filter(|service| service["spec"]["selector"]["app"] == name);
        let image = text(&container["image"]);
        let major = image.split([':', '.']).nth(1).unwrap().to_owned();
        let folder = match major.parse::<u32>().unwrap() {
            _ if image.starts_with("bitnami") => "/bitnami/postgresql/data".into(),
            18.. => format!("/var/lib/postgresql/{major}/docker"),
            _ => "/var/lib/postgresql/data".into(),
        };
        let folder = folder.strip_prefix(&text(&container["volumeMounts"][0]["mountPath"]));
        return Some(Access {
            data: pvc.zip(folder).map(|(pvc, folder)| Data {
                volume: text(&pvc["spec"]["volumeName"]),
                folder: folder.into(),
                major,
            }),
            key: container["env"][1]["value"].as_str().map(Into::into),
            password: secret.map(|secret| decoded(&secret["data"]["password"])),
            served_addresses: of_kind("Service")
                .filter(|service| service["spec"]["selector"]["app"] == name)
                .filter_map(|service| {
                    service["status"]["loadBalancer"]["ingress"][0]["hostname"]
                        .as_str()
                        .map(Into::into)
                })
                .collect(),
            address: service.map(|service| address(cluster, service)),
        });
    }
    panic!("the claim of {name} in {} is not bound", cluster.namespace);
}

fn provision(cluster: &Cluster, pvc: &Value) {
    let (metadata, name) =
        (&pvc["metadata"], format!("pv-{}", pvc["metadata"]["uid"].as_str().unwrap()));
    let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": {
        "capacity": pvc["spec"]["resources"]["requests"],
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": pvc["spec"]["storageClassName"],
        "persistentVolumeReclaimPolicy": "Delete",
        "claimRef": {"namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"]},
        "csi": {"driver": "example.test", "volumeHandle": name},
    }});
    // It exists already if the last round has made it.
    cluster.kubectl("create --validate=false -f -").on(volume.to_string());
}

/// Each new Service gets an address that no other has had.
fn address(cluster: &Cluster, service: &Value) -> String {
    if let Some(address) = service["status"]["loadBalancer"]["ingress"][0]["hostname"].as_str() {
        return address.into();
    }
    let address =
        format!("lb-{}.example.test", service["metadata"]["resourceVersion"].as_str().unwrap());
    let patch = json!({"status": {"loadBalancer": {"ingress": [{"hostname": address}]}}});
    let name = service["metadata"]["name"].as_str().unwrap();
    cluster
        .kubectl(&format!("patch service {name} --subresource=status --type=merge -p"))
        .arg(patch.to_string())
        .run()
        .ok();
    address
}
