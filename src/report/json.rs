//! The JSON that scripts read. Keys are only ever added.

use serde_json::{Value, json};

use crate::outcome::Finding;

pub fn check(findings: &[Finding]) -> String {
    format!("{:#}\n", json!({ "findings": Value::from_iter(findings.iter().map(finding)) }))
}

fn finding(finding: &Finding) -> Value {
    let object = finding.object.as_ref();
    json!({
        "id": finding.id.to_string(),
        "severity": finding.severity.to_string(),
        "kind": object.map(|object| &object.kind),
        "namespace": object.and_then(|object| object.namespace.as_ref()),
        "name": object.map(|object| &object.name),
        "path": finding.path.as_str(),
        "message": finding.message,
        "advice": finding.advice,
    })
}
