use insta::assert_snapshot;

use crate::support::*;

#[test]
fn what_holds_data_is_marked_and_its_lifted_secret_with_it() {
    let flags = "--protect --lift-env *PASSWORD";
    let output = unclobber(flags).on(testdata("shop.yaml")).ok();
    assert_eq!(unclobber(flags).on(&output).ok(), output);
    let is_kept = |it: &&serde_json::Value| {
        it["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"
    };
    let kinds: Vec<_> =
        objects(&output).iter().filter(is_kept).map(|it| it["kind"].clone()).collect();
    assert_eq!(kinds, ["Namespace", "Secret", "StatefulSet"]);
}

#[test]
fn a_select_takes_any_kind_and_other_sync_options_stay() {
    let input = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  annotations:\n    \
                 argocd.argoproj.io/sync-options: Prune=confirm, Replace=true\n";
    assert_snapshot!(configured("protect: [{select: {kind: Secret}}]").on(input).diff(), @r#"
    …
       annotations:
    -    argocd.argoproj.io/sync-options: Prune=confirm, Replace=true
    +    argocd.argoproj.io/sync-options: "Replace=true,Prune=false,Delete=false"
    +    helm.sh/resource-policy: keep
    +    kustomize.toolkit.fluxcd.io/prune: disabled
    "#);
    assert_mentions(&unclobber("--protect").on(input).fails(1), &["no object that holds data"]);
}

#[test]
fn a_hook_is_said_to_be_beyond_it() {
    let input = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a, annotations: {helm.sh/hook: pre-install}}\n";
    assert_mentions(&unclobber("--protect --strict").on(input).fails(1), &["unprotected-hook"]);
}
