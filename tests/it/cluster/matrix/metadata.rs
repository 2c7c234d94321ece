use super::*;

/// The base64 of a certificate's first line.
const CERTIFICATE: &str = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg==";
const INJECT: &str = r#"patch validatingwebhookconfiguration @ --field-manager injector -p {"webhooks":[{"name":"a.example.test","clientConfig":{"caBundle":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg=="}}]}"#;
const INJECTED: &str = "validatingwebhookconfiguration/@ /webhooks/0/clientConfig/caBundle=LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg==";
const USERS_KEYS: &[&str] = &[
    "namespace/@-x /metadata/labels/mesh=enabled",
    "namespace/@-x /metadata/annotations/owner=us",
];

fn namespace(version: &str) -> String {
    object("v1", "Namespace", &format!("@-x, labels: {{release: {version}}}"), "")
}

fn service(spec: &str) -> String {
    object("v1", "Service", "db", &format!("spec: {{ports: [{{port: 80}}], {spec}}}"))
}

fn webhook(bundle: &str) -> String {
    let hook = format!(
        "{{name: a.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {{service: {{name: a, namespace: a}}, {bundle}}}}}"
    );
    object(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        "@",
        &format!("webhooks: [{hook}]"),
    )
}

fn secret(rest: &str) -> String {
    object("v1", "Secret", "s", rest)
}

fn binding(role: &str) -> String {
    object(
        "rbac.authorization.k8s.io/v1",
        "RoleBinding",
        "b",
        &format!("roleRef: {{kind: ClusterRole, name: {role}}}"),
    )
}

fn config_map(value: &str, rest: &str) -> String {
    object("v1", "ConfigMap", "c", &format!("data: {{key: {value}}}\n{rest}"))
}

cases! {
    namespace_keys_from_the_users_client_side_apply: Case {
        harms: &[Kubectl, ServerSide, Replace],
        meddling: &["apply -f -\n{apiVersion: v1, kind: Namespace, metadata: {name: @-x, labels: {mesh: enabled}, annotations: {owner: us}}}"],
        intact: USERS_KEYS,
        ..Case::new("lost-metadata", namespace("v1"), namespace("v1"))
    };
    namespace_keys_from_the_users_server_side_apply: Case {
        harms: &[ServerSide, Replace],
        appliers: &[ServerSide, Replace, Helm3, Helm4],
        meddling: &["apply --server-side -f -\n{apiVersion: v1, kind: Namespace, metadata: {name: @-x, labels: {mesh: enabled}, annotations: {owner: us}}}"],
        intact: USERS_KEYS,
        ..Case::new("lost-metadata", namespace("v1"), namespace("v2"))
    };
    namespace_keys_from_kubectl_label: Case {
        harms: &[Replace],
        meddling: &["label namespace @-x mesh=enabled", "annotate namespace @-x owner=us"],
        intact: USERS_KEYS,
        ..Case::new("lost-metadata", namespace("v1"), namespace("v2"))
    };
    a_namespace_that_drops_its_whole_label_map: Case {
        harms: &[Kubectl],
        appliers: &[Kubectl, Helm3, Helm4],
        meddling: &["label namespace @-x mesh=enabled"],
        intact: &["namespace/@-x /metadata/labels/mesh=enabled"],
        ..Case::new("lost-metadata", namespace("v1"), object("v1", "Namespace", "@-x", ""))
    };
    a_controllers_service_annotation: Case {
        harms: &[Replace],
        meddling: &["annotate service db pool=north --field-manager metallb"],
        intact: &["service/db /metadata/annotations/pool=north"],
        ..Case::new("lost-metadata", service(""), service("selector: {app: db}"))
    };
    an_injected_ca_that_is_omitted: Case {
        harms: &[Replace],
        meddling: &[INJECT],
        intact: &[INJECTED],
        needs_cluster: true,
        ..Case::new("injected-ca", webhook(""), webhook(""))
    };
    an_injected_ca_under_a_placeholder: Case {
        harms: ALL,
        meddling: &[INJECT],
        intact: &[INJECTED],
        needs_cluster: true,
        ..Case::new("injected-ca", webhook("caBundle: Cg=="), webhook("caBundle: Cg=="))
    };
    an_injected_ca_that_is_blanked: Case {
        harms: ALL,
        meddling: &[INJECT],
        intact: &[INJECTED],
        needs_cluster: true,
        ..Case::new("injected-ca", webhook(""), webhook("caBundle: ''"))
    };
    a_charts_own_new_ca: Case::new("", webhook("caBundle: Cg=="), webhook(&format!("caBundle: {CERTIFICATE}")));
    a_cluster_ip: Case { harms: ALL, refuses: ALL, ..Case::new("immutable-field", service(""), service("clusterIP: None")) };
    a_secrets_type: Case {
        harms: ALL,
        refuses: ALL,
        ..Case::new("immutable-field", secret("stringData: {a: hush}"), secret("stringData: {a: hush}\ntype: example.test/other"))
    };
    a_secrets_default_type_spelt_out: Case::new("", secret("data: {a: aHVzaA==}"), secret("data: {a: aHVzaDI=}\ntype: Opaque"));
    an_immutable_secret: Case {
        harms: ALL,
        refuses: ALL,
        needs_cluster: true,
        ..Case::new("immutable-field", secret("stringData: {a: hush}\nimmutable: true"), secret("stringData: {a: hush2}\nimmutable: true"))
    };
    an_immutable_config_map: Case {
        harms: ALL,
        refuses: ALL,
        ..Case::new("immutable-field", config_map("a", "immutable: true"), config_map("b", "immutable: true"))
    };
    a_role_reference: Case { harms: ALL, refuses: ALL, ..Case::new("immutable-field", binding("view"), binding("edit")) };
    a_role_reference_with_its_defaults: Case::new("", binding("view"), binding("view"));
    a_field_that_someone_edited: Case {
        harms: &[ServerSide, Helm4],
        refuses: ALL,
        meddling: &[r#"patch configmap c -p {"data":{"key":"edited"}}"#],
        ..Case::new("field-conflict", config_map("a", ""), config_map("b", ""))
    };
    a_field_that_someone_set_to_the_same: Case {
        meddling: &[r#"patch configmap c -p {"data":{"key":"b"}}"#],
        ..Case::new("", config_map("a", ""), config_map("b", ""))
    };
    a_namespace_that_leaves_the_render: Case {
        harms: &[Helm3, Helm4],
        refuses: ALL,
        intact: &["namespace/@-x /metadata/deletionTimestamp=null"],
        ..Case::new("pruned-state", namespace("v1"), filler())
    };
    a_namespace_that_helm_is_told_to_keep: Case {
        appliers: &[Helm3, Helm4],
        meddling: &["annotate namespace @-x helm.sh/resource-policy=keep"],
        intact: &["namespace/@-x /metadata/deletionTimestamp=null"],
        ..Case::new("", namespace("v1"), filler())
    };
}
