use serde_json::json;

use super::{EMPTY_CLUSTER, with_config};
use crate::support::*;

const KEEP: &str = "keep: [{select: {kind: Secret, name: redis}, paths: [/data/password]}]";

fn secret(rest: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: redis, namespace: a}}\n{rest}\n")
}

#[test]
fn the_live_value_goes_into_the_field_that_holds_the_key() {
    let live = secret("data: {password: aHVzaA==, other: b2xk}");
    for (rendered, kept) in [
        ("data: {password: bmV3, other: bmV3}", "data: {password: aHVzaA==, other: bmV3}"),
        ("stringData: {password: new}", "stringData: {password: hush}"),
    ] {
        let ran = with_config(KEEP, &live, "").on(secret(rendered));
        assert!(
            ran.stderr.contains("kept-value")
                && !ran.stderr.contains("hush")
                && !ran.stderr.contains("aHVza")
        );
        assert_eq!(ran.ok(), secret(kept));
    }
    let binary = with_config(KEEP, &secret("data: {password: /w==}"), "")
        .on(secret("stringData: {password: new}"))
        .objects();
    assert_eq!(
        (&binary[0]["data"], &binary[0]["stringData"]),
        (&json!({"password": "/w=="}), &json!({}))
    );
}

#[test]
fn a_first_install_takes_the_rendered_value_and_a_wrong_path_refuses() {
    let rendered = secret("data: {password: bmV3}");
    assert_eq!(with_config(KEEP, EMPTY_CLUSTER, "").on(&rendered).ok(), rendered);
    assert_mentions(
        &with_config(&KEEP.replace("password", "pasword"), EMPTY_CLUSTER, "")
            .on(&rendered)
            .fails(1),
        &["unmatched-rule", "/data/password"],
    );
}

#[test]
fn list_items_are_matched_by_name() {
    let pod = |containers: &str| {
        format!(
            "apiVersion: example.test/v1\nkind: App\nmetadata: {{name: a, namespace: a}}\ncontainers: [{containers}]\n"
        )
    };
    let live = pod("{name: gone, image: x}, {name: b, image: live-b}, {name: a, image: live-a}");
    let output = with_config("keep: [{paths: [/containers/*/image]}]", &live, "")
        .on(pod("{name: a, image: new}, {name: b, image: new}"))
        .ok();
    assert_eq!(output, pod("{name: a, image: live-a}, {name: b, image: live-b}"));
}

#[test]
fn without_live_state_it_does_not_deploy_unless_allowed() {
    let rendered = secret("data: {password: bmV3}");
    assert_mentions(
        &configured(KEEP).on(&rendered).fails(2),
        &["live state", "--allow kept-value=Secret/a/redis"],
    );
    assert_eq!(
        configured(KEEP).args("--allow kept-value=Secret/redis").on(&rendered).ok(),
        rendered
    );
}
