//! Workflow commands, which GitHub shows as annotations at a file.

use itertools::Itertools;

use super::text::printable;
use crate::manifest::{Finding, Position, Severity};

pub fn findings(findings: &[Finding]) -> String {
    let annotation = |it: &Finding| {
        let level =
            if it.severity == Severity::Note { "notice".into() } else { it.severity.to_string() };
        let object = it.object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
        let path = (!it.path.is_root()).then(|| format!("at {}", it.path));
        let rule = it.rule.place().map(|place| format!("by {} in {place}", it.rule));
        let advice = it.advice.iter().map(|advice| format!("help: {advice}"));
        let lines =
            [format!("{object}{}", it.message)].into_iter().chain(path).chain(rule).chain(advice);
        command(
            &level,
            &it.position,
            it.id.name(),
            &lines.map(|line| printable(&line).into_owned()).join("\n"),
        )
    };
    findings.iter().map(annotation).collect()
}

/// A line of the render is no line of its template, so a template gets none.
pub fn command(level: &str, position: &Position, title: &str, message: &str) -> String {
    let escaped = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |(key, text): (&str, &str)| {
        format!("{key}={}", escaped(&printable(text)).replace(':', "%3A").replace(',', "%2C"))
    };
    let file = position.template.as_deref().or(position.file.as_deref());
    let line = position
        .line
        .filter(|_| position.template.is_none() && file.is_some())
        .map(|it| it.to_string());
    let properties = [("file", file), ("line", line.as_deref()), ("title", Some(title))];
    let properties = properties.into_iter().filter_map(|(key, text)| Some((key, text?)));
    format!("::{level} {}::{}\n", properties.map(property).join(","), escaped(message))
}
