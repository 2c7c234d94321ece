use insta::assert_snapshot;

use crate::support::*;

fn pvc(metadata: &str, spec: &str) -> String {
    format!(
        "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{{metadata}}}\nspec: {{volumeMode: Block{spec}}}\n"
    )
}

fn stateful_set(classes: &[(&str, &str)]) -> String {
    let template = |(name, class): &(&str, &str)| {
        format!("  - {{metadata: {{name: {name}}}, spec: {{storageClassName: {class}}}}}\n")
    };
    let templates: String = classes.iter().map(template).collect();
    format!(
        "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {{name: db}}\nspec:\n  volumeClaimTemplates:\n{templates}"
    )
}

#[test]
fn class_reaches_claims_in_a_custom_resource_and_creates_none() {
    assert_snapshot!(unclobber("--storage-class gp3").on(testdata("operators/percona-mongodb.yaml")).diff(), @"
    …
             persistentVolumeClaim:
    -          storageClassName: custom
    +          storageClassName: gp3
               resources: {requests: {storage: 3Gi}}
    …
               resources: {requests: {storage: 1Gi}}
    +          storageClassName: gp3
       backup:
    ");
}

#[test]
fn class_reaches_ephemeral_volumes() {
    let input = "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: a}\nspec: {jobTemplate: {spec: {template: {spec: \
                 {volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {volumeMode: Block}}}}, {name: b, emptyDir: {}}]}}}}}\n";
    let expected = input.replace("Block", "Block, storageClassName: fast");
    assert_eq!(configured("storage: [{class: fast, claim: tmp}]").on(input).ok(), expected);
}

#[test]
fn claim_and_only_unset_narrow_a_rule() {
    let input = stateful_set(&[("data", "old"), ("log", "null"), ("wal", "old")]);
    let config = "storage: [{class: fast, onlyUnset: true}, {class: wal, claim: 'w*'}]";
    assert_eq!(
        configured(config).on(input).ok(),
        stateful_set(&[("data", "old"), ("log", "fast"), ("wal", "wal")])
    );
}

#[test]
fn inherit_spreads_the_one_class_even_if_a_later_rule_sets_it() {
    let input = stateful_set(&[("data", "null"), ("log", "null")]);
    let output =
        configured("storage: [{inherit: true}, {class: fast, claim: data}]").on(input).ok();
    assert_eq!(output, stateful_set(&[("data", "fast"), ("log", "fast")]));
}

#[test]
fn inherit_refuses_to_choose() {
    let input = stateful_set(&[("data", "a"), ("wal", "b"), ("log", "null")]);
    assert_snapshot!(configured("storage: [{inherit: true}]").on(input).fails(1), @r#"
    error[ambiguous-class]: StatefulSet db: storage[0] cannot choose a class for claim log: the others name a and b
      in the input, line 1
      by storage[0] in unclobber.yaml, line 1
      help: use `class` with `onlyUnset: true` for this object
      see: unclobber explain ambiguous-class
    unclobber refused, and printed no manifests
    "#);
}

#[test]
fn a_claim_bound_on_purpose_is_left_with_a_warning() {
    for spec in [
        "storageClassName: ''",
        "storageClassName: slow, volumeName: disk",
        "selector: {matchLabels: {a: b}}",
    ] {
        let input = pvc("name: a", &format!(", {spec}"));
        let ran = unclobber("--storage-class fast").on(&input);
        assert_mentions(&ran.stderr, &["warning[static-claim]"]);
        assert_eq!(ran.ok(), input);
        unclobber("--storage-class fast --strict").on(&input).fails(1);
    }
}

#[test]
fn with_no_live_state_a_claim_that_names_only_its_volume_is_never_left_without_a_class() {
    let run = |volume: &str| {
        unclobber("--storage-class fast").on(pvc("name: a", &format!(", volumeName: {volume}")))
    };
    assert_mentions(
        &run("pvc-0b5e1d0c-7f0e-4c52-9f43-2f5a6f1c9d11").ok(),
        &["storageClassName: fast"],
    );
    assert_mentions(&run("disk").fails(1), &["error[static-claim]"]);
}

#[test]
fn the_beta_annotation_is_kept_equal() {
    let claim = |class: &str, spec| {
        pvc(
            &format!("name: a, annotations: {{volume.beta.kubernetes.io/storage-class: {class}}}"),
            spec,
        )
    };
    assert_eq!(
        unclobber("--storage-class fast").on(claim("old", "")).ok(),
        claim("fast", ", storageClassName: fast")
    );
    assert_eq!(
        configured("storage: [{class: fast, onlyUnset: true}]").on(claim("old", "")).ok(),
        claim("old", "")
    );
}

#[test]
fn a_schema_and_a_status_hold_no_claim() {
    let claim = "{resources: {requests: {storage: 1Gi}}}";
    let input = format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: a}}\nspec: {{default: {claim}}}\n---\n\
         apiVersion: example.test/v1\nkind: Db\nmetadata: {{name: a}}\nstatus: {{last: {claim}}}\n"
    );
    assert_mentions(&unclobber("--storage-class fast").on(input).fails(1), &["unmatched-rule"]);
}

#[test]
fn a_namespace_selector_does_not_guess() {
    let config = "storage: [{class: fast, select: {namespace: prod}}]";
    let input = pvc("name: a", "");
    assert_snapshot!(configured(config).on(&input).fails(2), @"error: unclobber.yaml, line 1: storage[0]: it selects by namespace, but PersistentVolumeClaim a names none; pass -n NAMESPACE, or set `namespace:` in the config");
    assert_eq!(
        configured(config).args("-n prod").on(&input).ok(),
        pvc("name: a", ", storageClassName: fast")
    );
    configured(config).args("-n test").on(&input).fails(1);
}
