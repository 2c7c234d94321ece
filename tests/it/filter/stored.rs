//! What we leave in clusters. If one of these fails, a release would rename users' Secrets or
//! restart their pods. The digests were computed apart from this code, from the documented format.

use super::{deployment, workload};
use crate::support::*;

const CHECKSUM: &str = "unclobber/env-checksum";

#[test]
fn checksums_never_change() {
    let input = deployment("{name: B, value: two}\n{name: A, value: one}");
    let of = |call: Call| {
        call.on(&input).objects()[1]["spec"]["template"]["metadata"]["annotations"][CHECKSUM]
            .clone()
    };
    assert_eq!(
        of(unclobber("--lift-env *")),
        "08020cc3df95fb1fce4335f421e573c9e0fb001c5aa525fe995903aa986de200"
    );
    assert_eq!(
        of(configured("env: [{lift: ['*'], checksum: plain}]")),
        "f4df974af8d5b3d3ed425b4c0348b0bfcb57325a8d878f218e6c7cacd4d02691"
    );
    let keyed =
        configured("env: [{lift: ['*'], checksum: keyed}]").env("UNCLOBBER_CHECKSUM_KEY", "key");
    assert_eq!(of(keyed), "0832c9aa10478e84d3212ef14cdafedcbd79d5c060bf699a881fd03f66c0f4a6");

    let output = configured("env: [{lift: [NOTHING], checksum: plain}]")
        .on(testdata("operators/minio.yaml"))
        .objects();
    assert_eq!(
        output[1]["spec"]["pools"][0]["annotations"][CHECKSUM],
        "63ec634559610e44d6d2530b3fb48485401425a320e226d125720b257d036490"
    );
}

#[test]
fn values_that_cannot_be_secret_keep_the_plain_checksum() {
    let is_plain = |variable: &str| {
        let input = deployment(variable);
        let plain = configured("env: [{lift: ['*'], checksum: plain}]").on(&input).ok();
        unclobber("--lift-env *").on(&input).ok() == plain
    };
    for value in ["'true'", "'8'", "/run/secrets/db", "''"] {
        assert!(is_plain(&format!("{{name: PASSWORD, value: {value}}}")), "{value}");
    }
    assert!(is_plain("{name: PORT, value: '5432'}"));
    assert!(!is_plain("{name: PASSWORD, value: '5432'}") && !is_plain("{name: A, value: word}"));
}

#[test]
fn secret_names_and_keys_never_change() {
    let secret = |name: &str| {
        let input = workload(
            "apps/v1",
            "DaemonSet",
            &format!("name: {name}"),
            "{name: A, value: x}\n{name: 'a b', value: x}",
        );
        unclobber("--lift-env *").on(input).objects().remove(0)
    };
    let short = secret("web");
    assert_eq!(short["metadata"]["name"], "web-daemonset-env");
    assert_eq!(short["metadata"]["annotations"]["unclobber/env-of"], "DaemonSet.apps");
    assert_eq!(
        Vec::from_iter(short["data"].as_object().unwrap().keys()),
        ["app.A", "app.a_b-d70ea8c738"]
    );
    assert_eq!(
        secret(&"x".repeat(250))["metadata"]["name"],
        format!("{}-648163c64d", "x".repeat(242))
    );
}

/// The output is the first release's.
#[test]
fn a_config_of_the_first_release_means_the_same() {
    let output =
        configured(&testdata("stored/configs/every-spelling.yaml")).on(testdata("shop.yaml"));
    assert_eq!(output.ok(), testdata("stored/configs/every-spelling.output"));
}
