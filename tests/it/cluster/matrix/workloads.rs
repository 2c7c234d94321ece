use super::*;

const AUTOSCALE: &[&str] = &[
    "autoscale deployment db --max 9",
    r#"patch deployment db --subresource scale --type merge --field-manager autoscaler -p {"spec":{"replicas":5}}"#,
];

fn deployment(settings: &str, container: &str) -> String {
    workload("Deployment", settings, container)
}

fn autoscaled(harms: &'static [Applier], before: &str, after: &str) -> Case {
    Case {
        harms,
        meddling: AUTOSCALE,
        intact: &["deployment/db /spec/replicas=5"],
        needs_cluster: true,
        ..Case::new("autoscaled-replicas", deployment(before, ""), deployment(after, ""))
    }
}

/// What the filter makes offline of a Deployment with one variable.
fn lifted() -> String {
    unclobber("--lift-env A").on(deployment("", "env: [{name: A, value: hush}]")).ok()
}

fn job(container: &str) -> String {
    let pod = format!("{{restartPolicy: Never, containers: [{{name: main, {container}}}]}}");
    object("batch/v1", "Job", "once", &format!("spec: {{template: {{spec: {pod}}}}}"))
}

cases! {
    replicas_that_were_never_in_the_manifest: autoscaled(&[Replace], "", "");
    replicas_in_the_manifest: autoscaled(ALL, "replicas: 2", "replicas: 2");
    replicas_newly_removed: autoscaled(&[Kubectl, Replace, Helm3], "replicas: 2", "");
    replicas_without_an_autoscaler: Case::new("", deployment("replicas: 2", ""), deployment("replicas: 3", ""));
    a_shipped_value_lifted: Case::new("", deployment("", "env: [{name: A, value: hush}]"), lifted());
    a_value_added_by_hand_and_then_lifted: Case {
        harms: &[Kubectl, ServerSide, Helm3, Helm4],
        refuses: &[ServerSide, Helm4],
        meddling: &["set env deployment/db A=hush2"],
        ..Case::new("env-source", deployment("", ""), lifted())
    };
    a_shipped_value_changed_by_hand_and_then_lifted: Case {
        harms: &[ServerSide, Helm4],
        refuses: ALL,
        meddling: &["set env deployment/db A=hush2"],
        ..Case::new("env-source", deployment("", "env: [{name: A, value: hush}]"), lifted())
    };
    a_reference_added_by_hand_under_a_value: Case {
        harms: &[Kubectl, ServerSide, Helm3, Helm4],
        refuses: &[ServerSide, Helm4],
        meddling: &["create secret generic s --from-literal A=hush", "set env deployment/db --from secret/s"],
        ..Case::new("env-source", deployment("", ""), deployment("", "env: [{name: A, value: hush}]"))
    };
    a_value_lifted_while_switching_to_server_side: Case {
        harms: &[ServerSide],
        appliers: &[ServerSide],
        earlier: Some(Kubectl),
        ..Case::new("env-source", deployment("", "env: [{name: A, value: hush}]"), lifted())
    };
    a_change_while_switching_to_server_side: Case {
        appliers: &[ServerSide],
        earlier: Some(Kubectl),
        ..Case::new("", deployment("replicas: 2", "args: [a]"), deployment("replicas: 3", "args: [b]"))
    };
    someone_elses_secret: Case {
        harms: ALL,
        refuses: ALL,
        meddling: &["create secret generic db-deployment-env --from-literal main.A=hush2"],
        intact: &["secret/db-deployment-env /data/main.A=aHVzaDI="],
        ..Case::new("foreign-secret", filler(), lifted())
    };
    a_selector_that_gains_a_label: Case {
        harms: ALL,
        refuses: ALL,
        ..Case::new("immutable-field", deployment("", ""), deployment("", "").replace("{app: db}", "{app: db, tier: a}"))
    };
    a_selector_that_loses_a_label: Case {
        harms: ALL,
        refuses: ALL,
        ..Case::new("immutable-field", deployment("", "").replace("{app: db}", "{app: db, tier: a}"), deployment("", ""))
    };
    a_jobs_image: Case { harms: ALL, refuses: ALL, ..Case::new("immutable-field", job("image: db:1"), job("image: db:2")) };
    a_job_that_drops_a_variable: Case {
        harms: ALL,
        refuses: ALL,
        ..Case::new("immutable-field", job("image: db:1, env: [{name: A, value: hush}]"), job("image: db:1"))
    };
    a_job_with_its_defaults_spelt_out: Case {
        harms: &[Replace],
        refuses: ALL,
        ..Case::new(
            "immutable-field",
            job("image: db:1, resources: {limits: {cpu: 1, memory: 1Gi}}, terminationMessagePolicy: File"),
            job("image: db:1, resources: {limits: {cpu: 1000m, memory: 1024Mi}}, imagePullPolicy: IfNotPresent, tty: false, args: []"),
        )
    };
}
