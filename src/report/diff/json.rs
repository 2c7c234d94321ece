//! A diff for scripts. It is never grouped or folded.

use serde_json::{Value, json};

use super::section::Section;
use crate::changeset::{FieldDiff, ObjectDiff};
use crate::report::detail::worst_first;
use crate::report::json;

const UNKNOWN: &str = "<unknown>";

pub fn of(sections: &[Section], remarks: &[String]) -> String {
    let (mut findings, mut objects, mut hooks) = (Vec::new(), Vec::new(), Vec::new());
    for section in sections {
        let with_app = |mut entry: Value| {
            if !section.title.is_empty() {
                entry["app"] = section.title.clone().into();
            }
            entry
        };
        findings.extend(worst_first(&section.findings).iter().map(json::finding).map(with_app));
        objects.extend(section.objects().into_iter().map(|(diff, _)| with_app(object(diff))));
        hooks.extend(section.diff.hooks.iter().map(json::identity).map(with_app));
    }
    let mut report = json!({"findings": findings, "objects": objects, "hooks": hooks});
    if !remarks.is_empty() {
        report["remarks"] = remarks.into();
    }
    json::text(&report)
}

fn object(diff: &ObjectDiff) -> Value {
    let mut object = json::identity(&diff.identity);
    object["action"] = diff.action.to_string().into();
    object["restartsPods"] = json!(diff.restarts_pods());
    object["restartedBy"] =
        diff.rolling.iter().map(|&index| diff.fields[index].path.as_str()).collect();
    object["deletesData"] = diff.deletes_data.into();
    object["staleReaders"] = diff.stale_readers.iter().map(json::identity).collect();
    object["fields"] = diff.fields.iter().map(field).collect();
    object
}

fn field(diff: &FieldDiff) -> Value {
    let before = diff.before.clone().unwrap_or(UNKNOWN.into());
    json!({"path": diff.path.as_str(), "before": before, "after": diff.after, "unknown": diff.before.is_none(), "manager": diff.editor})
}
