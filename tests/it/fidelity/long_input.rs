//! A long input is read in batches, and its originals are not kept. That must not show.

use crate::support::*;

const COPIES: usize = 150;
const RULES: &str = "
patches: [{select: {kind: Service}, merge: {spec: {sessionAffinity: ClientIP}}}]
namespaces: [{labels: {team: db}}]
services: [{annotations: {owner: db}}]
storage: [{class: fast}]
env: [{lift: ['*PASSWORD*', 'MINIO_*'], checksum: plain}]
";

/// Objects that every rule changes, and some that rules look up.
fn release() -> String {
    let ballast = format!("apiVersion: v1\nkind: Secret\ndata:\n  a: {}\n", "a".repeat(2000));
    let tenant = (testdata("operators/minio.yaml").replace("orchard", "shop")).replacen(
        "metadata:\n",
        "metadata:\n  namespace: shop\n",
        1,
    );
    [testdata("shop.yaml"), tenant, ballast].join("---\n")
}

fn in_namespaces(text: &str) -> Vec<String> {
    let moved = |number| {
        (text.replace("namespace: shop", &format!("namespace: shop-{number}")))
            .replace("  name: shop\n", &format!("  name: shop-{number}\n"))
    };
    (0..COPIES).map(moved).collect()
}

fn as_list(stream: &str) -> String {
    let item = |document: &str| {
        let lines = document.lines().filter(|line| !line.starts_with('#'));
        format!("- {}\n", itertools::join(lines, "\n  "))
    };
    let items: String = stream.split("---\n").map(item).collect();
    format!("apiVersion: v1\nkind: List\nitems:\n{items}metadata: {{}}\n")
}

#[test]
fn many_releases_come_out_as_one_does() {
    let input = in_namespaces(&release()).join("---\n");
    let expected = in_namespaces(&configured(RULES).on(release()).ok()).join("---\n");
    assert!(as_list(&input).len() > 512 << 10, "it is too short");
    for (input, expected) in [(as_list(&input), as_list(&expected)), (input, expected)] {
        for input in [&input, &expected] {
            let output = configured(RULES).on(input).ok();
            assert!(
                output == expected,
                "{}",
                similar::TextDiff::from_lines(&expected, &output).unified_diff()
            );
        }
    }
}
