//! Documents that no rule can touch are not parsed, in an input long enough for that to matter.

use crate::support::*;

fn long(document: &str) -> String {
    let filler =
        format!("apiVersion: v1\nkind: ConfigMap\ndata: &shared\n  a: {}\n---\n", "x".repeat(4000));
    format!("{}{}{document}", filler, filler.replace(" &shared", "").repeat(20))
}

#[test]
fn a_skipped_document_is_not_validated_unless_asked() {
    let input = long("apiVersion: v1\nkind: ConfigMap\ndata:\n  a: b: c\n");
    assert_eq!(configured("{}").on(&input).ok(), input);
    for flag in ["--parse-all", "--strict", "check"] {
        assert_mentions(&configured("{}").arg(flag).on(&input).fails(2), &["line 109"]);
    }
}

#[test]
fn a_class_that_no_rule_reaches_is_seen_in_capitals_too() {
    let input = long("apiVersion: example.test/v1\nkind: Db\nspec: {STORAGE_CLASS: slow}\n");
    let ran = unclobber("--allow-unmatched --storage-class fast").on(input);
    assert_mentions(&ran.stderr, &["unreached-class"]);
}

#[test]
fn no_disguise_gets_a_document_skipped() {
    let claim = "{resources: {requests: {storage: 1Gi}}}";
    let disguises = [
        "apiVersion: v1\nkind: ConfigMap\n<<: {kind: Namespace}\n".to_owned(),
        "apiVersion: v1\nkind: ConfigMap\n\"kind\": Namespace\n".into(),
        "apiVersion: v1\nkind: ConfigMap\nitems: [{apiVersion: v1, kind: Namespace}]\n".into(),
        "apiVersion: v1\nkind: ConfigMap\ndata: *shared\n".into(),
        format!(
            "apiVersion: example.test/v1\nkind: Db\nspec: {}\n",
            claim.replace("storage", r#""stor\x61ge""#)
        ),
        "apiVersion: rabbitmq.com/v1beta1\nkind: RabbitmqCluster\n".into(),
    ];
    for input in disguises.map(|document| long(&document)) {
        let [skipping, whole] = ["", "--parse-all"].map(|flag| {
            unclobber("--allow-unmatched --namespace-label a=b --storage-class a")
                .args(flag)
                .on(&input)
                .ok()
        });
        assert!(skipping == whole && skipping != input, "{}", &skipping[input.len() - 80..]);
    }
}
