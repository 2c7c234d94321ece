//! `testdata/cases`: faults that users of other tools have reported. Each file's first line says
//! what must come out.

use serde_json::json;

use super::{files, labelling, lost_lines};
use crate::support::*;

/// kubectl cannot read these as they are, or would lose something.
const REPAIRED: [&str; 4] =
    ["cross-document-alias", "duplicate-namespace", "flow-style-document", "helm-pulled-preamble"];

fn case(name: &str) -> String {
    testdata(&format!("cases/{name}.yaml"))
}

#[test]
fn an_edit_changes_no_other_line() {
    for (name, input) in
        files("cases").into_iter().filter(|(name, _)| !REPAIRED.contains(&name.as_str()))
    {
        assert_eq!(configured("{}").on(&input).ok().as_bytes(), input, "{name}");
        let expected: &[&str] = if name == "null-labels" { &["  labels: null\n"] } else { &[] };
        assert_eq!(lost_lines(&input, &labelling().on(&input).ok()), expected, "{name}");
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn kubectl_reads_the_edit_and_no_other_change() {
    for (name, input) in files("cases") {
        let mut expected = read_by_kubectl(configured("{}").on(&input).ok()).unwrap();
        for object in &mut expected {
            object["metadata"]["labels"]["added"] = "here".into();
        }
        assert_eq!(read_by_kubectl(labelling().on(&input).ok()), Ok(expected), "{name}");
    }
}

#[test]
fn what_kubectl_cannot_read_is_repaired() {
    let [aliased, duplicated, flow, pulled] = REPAIRED.map(|name| labelling().on(case(name)));
    assert_mentions(&pulled.stderr, &["note[helm-preamble]"]);
    assert_eq!(pulled.objects().len(), 1);
    assert_eq!(aliased.objects()[1]["data"], json!({"colour": "green"}));
    let labels = json!({"mesh": "enabled", "added": "here", "vendor.example.test/release": "v2"});
    assert_eq!(
        Vec::from_iter(duplicated.objects().iter().map(|object| &object["metadata"]["labels"])),
        [&labels]
    );
    assert_mentions(
        &flow.ok(),
        &["\nkind: ConfigMap\n", "postrender-filename: fig/templates/conf.yaml"],
    );
}

#[test]
fn new_lines_follow_the_files_line_endings() {
    let output = labelling().on(case("crlf")).ok();
    assert_eq!(
        (output.matches("added: here\r\n").count(), output.replace("\r\n", "").contains('\n')),
        (2, false)
    );
}

#[test]
fn a_replaced_value_keeps_its_quotes_and_is_not_wrapped() {
    let long = "word ".repeat(40) + "{{ .Values.x }}";
    let output =
        configured(&format!("patches: [{{merge: {{data: {{audit: a, port: '{long}'}}}}}}]"))
            .on(case("quoted-placeholder"))
            .ok();
    assert_mentions(&output, &["audit: \"a\"\n", &format!("port: '{long}'\n")]);
}

#[test]
fn both_claim_templates_get_the_class() {
    let input = case("claim-templates");
    assert_eq!(
        unclobber("--storage-class brisk").on(&input).ok(),
        input.replace("Gi}}\n", "Gi}}\n      storageClassName: brisk\n")
    );
}
