//! The JSON that scripts read. Keys are only ever added.

use serde_json::{Value, json};

use super::palette::steers_terminal;
use super::plan::Plan;
use crate::findings::{Finding, Origin};
use crate::manifest::Identity;

pub fn check(findings: &[Finding]) -> String {
    text(&json!({ "findings": self::findings(findings) }))
}

pub fn plan(plan: &Plan) -> String {
    let changes = plan.objects.iter().flat_map(|object| {
        let identity = object.identity;
        object.changes.iter().map(move |(record, patch)| {
            let change = json!({
                "id": record.id.to_string(),
                "rule": record.origin.to_string(),
                "group": identity.group,
                "kind": identity.kind,
                "namespace": identity.namespace,
                "name": identity.name,
                "reason": record.reason,
                "patch": patch,
            });
            with_place_of(record.origin, change)
        })
    });
    text(&json!({"findings": findings(plan.findings), "changes": Value::from_iter(changes)}))
}

pub fn identity(Identity { group, kind, namespace, name }: &Identity) -> Value {
    json!({"group": group, "kind": kind, "namespace": namespace, "name": name})
}

fn findings(findings: &[Finding]) -> Value {
    findings.iter().map(finding).collect()
}

pub fn finding(finding: &Finding) -> Value {
    let object = finding.object.as_ref();
    let json = json!({
        "id": finding.id.to_string(),
        "severity": finding.severity.to_string(),
        "kind": object.map(|object| &object.kind),
        "namespace": object.and_then(|object| object.namespace.as_ref()),
        "name": object.map(|object| &object.name),
        "path": finding.path.as_str(),
        "message": finding.message,
        "advice": Vec::from_iter(finding.advice.iter().map(ToString::to_string)),
        "file": finding.position.file,
        "line": finding.position.line,
        "source": finding.position.template,
    });
    with_place_of(finding.rule, json)
}

fn with_place_of(rule: Origin, mut json: Value) -> Value {
    if let Some(place) = rule.place() {
        json["rule"] = rule.to_string().into();
        json["ruleFile"] = place.file.into();
        json["ruleLine"] = place.line.into();
    }
    json
}

/// JSON itself escapes only the first 32 control characters.
pub fn text(value: &Value) -> String {
    let escape = |c: char| {
        if c != '\n' && steers_terminal(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }
    };
    format!("{value:#}\n").chars().map(escape).collect()
}
