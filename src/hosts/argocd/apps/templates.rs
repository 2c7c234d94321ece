//! Fills in the placeholders of an ApplicationSet. Helm runs the Go templates, since it has the same
//! engine and the same Sprig functions.

use std::fs;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex_lite::{Captures, Regex};
use serde_json::{Value, json};

use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::failure::{Failure, not_understood};
use crate::hosts::render::parse_yaml;
use crate::support::process::{self, Failed};

const CHART: &str = "{apiVersion: v2, name: set, version: 1.0.0}";
/// `normalize` is a function of Argo CD's own.
const TEMPLATE: &str = r#"
{{- define "normalize" }}{{ regexReplaceAll "^[-.]+|[-.]+$" (regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253) "" }}{{ end }}
{{- $filled := list }}
{{- range $job := .Values.jobs | fromJsonArray }}
{{- range $job.texts }}{{ $filled = append $filled (tpl . $job.parameters) }}{{ end }}
{{- end }}
filled: {{ $filled | toJson | b64enc }}
"#;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)\{\{(.*?)\}\}").expect("it is valid"));

#[derive(Clone, Copy, PartialEq)]
pub enum TemplateSyntax {
    /// `{{path.basename}}`. The parameters are one flat map.
    Plain,
    Go,
}

/// Each template, with each of its texts and keys filled from its parameters.
pub fn fill(gate: &Gate, syntax: TemplateSyntax, jobs: &[(&Value, &Value)]) -> Result<Vec<Value>> {
    if syntax == TemplateSyntax::Plain {
        let fill = |(template, parameters): &(&Value, &Value)| {
            map_texts(template, &mut |text| plain(text, parameters))
        };
        return Ok(jobs.iter().map(fill).collect());
    }
    let mut for_helm = Vec::new();
    for (template, parameters) in jobs {
        let mut texts = Vec::new();
        map_texts(template, &mut |text| {
            texts.push(with_helms_functions(text));
            String::new()
        });
        for_helm
            .extend((!texts.is_empty()).then(|| json!({"texts": texts, "parameters": parameters})));
    }
    let filled = if for_helm.is_empty() { Vec::new() } else { by_helm(gate, for_helm.into())? };
    let mut filled = filled.into_iter();
    Ok(jobs
        .iter()
        .map(|(template, _)| map_texts(template, &mut |_| filled.next().unwrap_or_default()))
        .collect())
}

/// An unknown name stays as it is.
fn plain(text: &str, parameters: &Value) -> String {
    let value =
        |found: &Captures| parameters[found[1].trim()].as_str().unwrap_or(&found[0]).to_owned();
    PLACEHOLDER.replace_all(text, value).into()
}

fn with_helms_functions(text: &str) -> String {
    static NORMALIZE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([{(|\s])normalize\b").expect("it is valid"));
    let action = |found: &Captures| {
        NORMALIZE.replace_all(&found[0], r#"${1}include "normalize""#).into_owned()
    };
    PLACEHOLDER.replace_all(text, action).into()
}

fn by_helm(gate: &Gate, jobs: Value) -> Result<Vec<String>> {
    // As a text, since Helm would drop the nulls among its values.
    let values = json!({"jobs": jobs.to_string()}).to_string();
    Ok(gate
        .templates
        .get(values.clone(), || run_helm(gate, &values).map_err(unless_a_function_is_missing))?)
}

fn run_helm(gate: &Gate, values: &str) -> Result<Vec<String>> {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let chart = gate.workspace.folder()?;
    fs::create_dir(chart.path().join("templates"))?;
    fs::write(chart.path().join("Chart.yaml"), CHART)?;
    fs::write(chart.path().join("templates/set.yaml"), TEMPLATE)?;
    let mut helm = gate.workspace.helm();
    let printed = process::run(helm.args(["template", "--values=-"]).arg(chart.path()), values)?;
    let filled = parse_yaml(&printed.text()?)?["filled"].take();
    Ok(serde_json::from_slice(
        &BASE64_STANDARD.decode(filled.as_str().context("Helm printed nothing")?)?,
    )?)
}

/// Helm's engine differs from Argo CD's in a few functions and options, so a template that fails
/// here may work there.
fn unless_a_function_is_missing(error: anyhow::Error) -> Failure {
    let Some(failed) = error.downcast_ref::<Failed>() else { return error.into() };
    let mut lines =
        failed.stderr.lines().filter(|line| !line.is_empty() && !line.starts_with("Use --debug"));
    let cause = lines.next_back().unwrap_or_default().rsplit("\": ").next().unwrap_or_default();
    not_understood(format!("Helm cannot fill its template: {}", cause.trim()))
}

/// Calls `fill` on each text and key that has a placeholder, always in the same order.
fn map_texts(value: &Value, fill: &mut impl FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) if text.contains("{{") => fill(text).into(),
        Value::Array(items) => items.iter().map(|item| map_texts(item, fill)).collect(),
        Value::Object(map) => {
            let mut filled = serde_json::Map::new();
            for (key, value) in map {
                let key = if key.contains("{{") { fill(key) } else { key.clone() };
                filled.insert(key, map_texts(value, fill));
            }
            filled.into()
        }
        other => other.clone(),
    }
}
