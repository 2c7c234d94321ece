use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_findings_page_and_the_role_are_current() {
    for (command, file) in
        [("explain --markdown", "docs/reference/findings.md"), ("role", "plugins/rbac/role.yaml")]
    {
        let committed = std::fs::read_to_string(repository(file)).unwrap();
        assert!(unclobber(command).run().ok() == committed, "run: cargo run -- {command} > {file}");
    }
}

#[test]
fn an_id_is_explained_and_a_typo_is_corrected() {
    assert_mentions(
        &unclobber("explain autoscaled-replicas").run().ok(),
        &["--allow autoscaled-replicas=KIND/NAMESPACE/NAME", "HorizontalPodAutoscaler"],
    );
    assert_mentions(&unclobber("explain duplicate-key").run().ok(), &["keeps the last"]);
    assert_mentions(&unclobber("explain bound-clam").run().fails(2), &["`bound-claim`"]);
}

#[test]
fn a_finding_names_its_file_line_and_template() {
    let input = "kind: A\napiVersion: v1\n---\n# Source: shop/templates/map.yaml\napiVersion: v1\n\
                 kind: ConfigMap\nmetadata:\n  name: a\n  labels:\n    count: 1\n";
    let sandbox = Sandbox::new();
    sandbox.write("all.yaml", input);
    let place = |ran: Ran| {
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        json!(["file", "line", "source"].map(|key| &report["findings"][0][key]))
    };
    let from_file = place(sandbox.command("unclobber check -o json all.yaml").run());
    assert_eq!(from_file, json!(["all.yaml", 10, "shop/templates/map.yaml"]));
    assert_eq!(
        place(unclobber("check -o json").on(input)),
        json!([null, 10, "shop/templates/map.yaml"])
    );
    assert_mentions(
        &sandbox.command("unclobber check all.yaml").run().stdout,
        &["all.yaml", "line 10", "shop/templates/map.yaml", "unclobber explain invalid-object"],
    );
}
