use super::*;

const AWAIT_PVC: &str = "wait --for create pvc/data-db-0";
const VOLUME: &str = "create -f -\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: @}, spec: {storageClassName: slow, \
                      claimRef: {namespace: @, name: data-db-0}, \
                      capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}";
const BIND: &str = r#"patch pvc data-db-0 --field-manager binder -p {"spec":{"volumeName":"@"}}"#;
const AWAIT_BOUND: &str = "wait pvc/data-db-0 --for jsonpath={.status.phase}=Bound --timeout 120s";
const GROW: &str =
    r#"patch pvc data-db-0 -p {"spec":{"resources":{"requests":{"storage":"3Gi"}}}}"#;
const UPGRADED: &str = "statefulset/db /spec/minReadySeconds=5";

fn spec(class: &str, size: &str) -> String {
    let class = if class.is_empty() { String::new() } else { format!("storageClassName: {class}") };
    format!(
        "spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}, {class}}}"
    )
}

fn stateful_set(metadata: &str, class: &str, size: &str) -> String {
    workload(
        "StatefulSet",
        &format!("volumeClaimTemplates: [{{metadata: {{{metadata}}}, {}}}]", spec(class, size)),
        "",
    )
}

/// The same with another change, which must go through.
fn upgraded(metadata: &str, class: &str, size: &str) -> String {
    stateful_set(metadata, class, size)
        .replace("volumeClaimTemplates", "minReadySeconds: 5, volumeClaimTemplates")
}

fn pvc(class: &str, size: &str) -> String {
    object("v1", "PersistentVolumeClaim", "data-db-0", &spec(class, size))
}

fn template_change(before: String, after: String) -> Case {
    Case {
        harms: ALL,
        meddling: &[AWAIT_PVC],
        intact: &[UPGRADED],
        ..Case::new("claim-template", before, after)
    }
}

fn new_class() -> String {
    object("storage.k8s.io/v1", "StorageClass", "@", "provisioner: example.test/disk")
}

cases! {
    a_class_added_to_a_template: template_change(stateful_set("name: data", "", "2Gi"), upgraded("name: data", "fast", "2Gi"));
    a_class_dropped_from_a_template: template_change(stateful_set("name: data", "slow", "2Gi"), upgraded("name: data", "", "2Gi"));
    a_templates_label: template_change(
        stateful_set("name: data, labels: {chart: v1}", "slow", "2Gi"),
        upgraded("name: data, labels: {chart: v2}, annotations: {a: b}", "slow", "2Gi"),
    );
    a_templates_size: Case { refuses: ALL, ..template_change(stateful_set("name: data", "slow", "2Gi"), upgraded("name: data", "slow", "3Gi")) };
    a_templates_size_after_its_pvcs_were_grown: Case {
        meddling: &[AWAIT_PVC, VOLUME, BIND, AWAIT_BOUND, GROW],
        ..template_change(stateful_set("name: data", "slow", "2Gi"), upgraded("name: data", "slow", "3Gi"))
    };
    a_renamed_template: Case { refuses: ALL, ..template_change(stateful_set("name: data", "slow", "2Gi"), upgraded("name: rows", "slow", "2Gi")) };
    a_template_spelt_another_way: Case {
        harms: &[],
        ..template_change(stateful_set("name: data", "", "1Gi"), upgraded("name: data, labels: {}", "null, volumeMode: Filesystem", "1024Mi"))
    };
    an_unchanged_template_while_switching_to_server_side: Case {
        harms: &[ServerSide],
        refuses: ALL,
        appliers: &[ServerSide],
        earlier: Some(Kubectl),
        ..Case::new("field-conflict", stateful_set("name: data", "slow", "1Gi"), stateful_set("name: data", "slow", "1Gi"))
    };
    a_pvcs_class: Case {
        harms: ALL,
        meddling: &[VOLUME, BIND, AWAIT_BOUND],
        intact: &["pvc/data-db-0 /spec/volumeName=@"],
        ..Case::new("bound-claim", pvc("slow", "2Gi"), pvc("fast", "2Gi"))
    };
    a_pvcs_class_that_the_manifest_drops: Case { harms: ALL, ..Case::new("bound-claim", pvc("slow", "2Gi"), pvc("", "2Gi")) };
    a_pvcs_defaulted_class: Case {
        harms: &[Replace],
        meddling: &[r#"patch pvc data-db-0 --field-manager defaulter -p {"spec":{"storageClassName":"slow"}}"#],
        ..Case::new("bound-claim", pvc("", "2Gi"), pvc("", "2Gi"))
    };
    a_pvcs_unset_class_filled_in: Case::new("", pvc("", "1Gi"), pvc("slow", "1024Mi"));
    a_pvc_that_was_expanded: Case {
        harms: ALL,
        meddling: &[VOLUME, BIND, AWAIT_BOUND, GROW],
        intact: &["pvc/data-db-0 /spec/resources/requests/storage=3Gi"],
        ..Case::new("bound-claim", pvc("slow", "2Gi"), pvc("slow", "2Gi"))
    };
    a_pvc_that_grows: Case {
        harms: &[Replace],
        meddling: &[VOLUME, BIND, AWAIT_BOUND],
        intact: &["pvc/data-db-0 /spec/resources/requests/storage=3Gi"],
        ..Case::new("bound-claim", pvc("slow", "2Gi"), pvc("slow", "3Gi"))
    };
    a_pvc_that_cannot_grow: Case { harms: ALL, refuses: ALL, ..Case::new("bound-claim", pvc("rigid", "2Gi"), pvc("rigid", "3Gi")) };
    a_leftover_pvc: Case {
        harms: ALL,
        refuses: ALL,
        meddling: &["create -f -\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0}, spec: {storageClassName: slow, \
                     accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"],
        intact: &["pvc/data-db-0 /spec/storageClassName=fast"],
        ..Case::new("leftover-claim", filler(), stateful_set("name: data", "fast", "1Gi"))
    };
    a_class_that_does_not_exist: Case {
        harms: ALL,
        refuses: ALL,
        intact: &["storageclass/@ /metadata/name=@"],
        ..Case::new("unknown-class", filler(), pvc("@", "1Gi"))
    };
    a_class_that_the_same_input_creates: Case {
        intact: &["storageclass/@ /metadata/name=@"],
        ..Case::new("", filler(), new_class() + "---\n" + &pvc("@", "1Gi"))
    };
    a_pvc_that_leaves_the_render: Case {
        harms: &[Helm3, Helm4],
        refuses: ALL,
        intact: &["pvc/data-db-0 /metadata/deletionTimestamp=null"],
        ..Case::new("pruned-state", pvc("slow", "1Gi"), filler())
    };
}
