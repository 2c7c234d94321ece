//! The values that Flux gives to a chart.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::release_spec::{HelmRelease, ValuesFrom};
use super::settings;
use crate::hosts::gitops::failure::not_understood;
use crate::hosts::gitops::scope::AppScope;
use crate::hosts::render::{lay_over, parse_yaml};

/// Helm's limit.
const MAX_INDEX: usize = 65536;

/// Each of `valuesFrom`, and then `values`.
pub fn of(scope: &AppScope, release: &HelmRelease) -> Result<Value> {
    let mut inline = if release.values.is_null() { json!({}) } else { release.values.clone() };
    let mut values = json!({});
    for from in &release.values_from {
        let Some(mut data) = settings::data_of(scope, from.kind, &from.name, from.optional)? else {
            continue;
        };
        let key = from.values_key.as_deref().unwrap_or("values.yaml");
        let Some(text) = data.remove(key) else {
            ensure!(from.optional, "{} has no key {key}", from.name);
            continue;
        };
        if from.target_path.is_empty() {
            let layer =
                parse_yaml(&text).with_context(|| format!("the values under the key {key}"))?;
            scope.gate.secrets().learn_settings(&layer);
            lay_over(&mut values, layer);
            continue;
        }
        let (path, value) = (steps_of(&from.target_path)?, typed(from, &text)?);
        if writes_through(&values, &inline, &path) {
            assign(&mut inline, &path, value.clone());
        }
        lay_over(&mut values, inline.clone());
        assign(&mut values, &path, value);
    }
    lay_over(&mut values, inline);
    Ok(values)
}

#[derive(Debug, PartialEq)]
enum ValuesStep {
    Key(String),
    Index(usize),
}

/// A path as `helm --set` takes it.
fn steps_of(path: &str) -> Result<Vec<ValuesStep>> {
    let mut steps = Vec::new();
    for part in path.replace("\\.", "\0").split('.') {
        let mut pieces = part.split('[');
        steps.push(ValuesStep::Key(
            pieces.next().unwrap_or_default().replace('\0', ".").replace('\\', ""),
        ));
        for piece in pieces {
            let index = piece
                .strip_suffix(']')
                .and_then(|it| it.parse().ok())
                .filter(|it| *it <= MAX_INDEX);
            steps.push(ValuesStep::Index(
                index.with_context(|| format!("`{path}` is not a valid `targetPath`"))?,
            ));
        }
    }
    Ok(steps)
}

/// A value as `helm --set` reads it. In quotes it is always a text.
fn typed(from: &ValuesFrom, text: &str) -> Result<Value> {
    if from.literal {
        return Ok(text.into());
    }
    let is_quoted =
        ['"', '\''].iter().any(|quote| text.starts_with(*quote) && text.ends_with(*quote));
    let text = if is_quoted { text.trim_matches(['"', '\'']) } else { text }.replace("\\,", "\0");
    let scalar = |text: &str| {
        let text = text
            .replace("\\\\", "\u{1}")
            .replace('\\', "")
            .replace('\u{1}', "\\")
            .replace('\0', ",");
        let is_a_number = text == "0" || !text.starts_with('0');
        match text.to_lowercase().as_str() {
            _ if is_quoted => text.into(),
            "true" => true.into(),
            "false" => false.into(),
            "null" => Value::Null,
            _ => text.parse::<i64>().ok().filter(|_| is_a_number).map_or(text.into(), Value::from),
        }
    };
    match text.strip_prefix('{').and_then(|list| list.strip_suffix('}')) {
        Some(list) => Ok(list.split(',').map(scalar).collect()),
        None if text.contains(',') || text.starts_with('{') => bail!(not_understood(format!(
            "Helm would read the value for `{}` as several settings; set `literal: true`, or escape its commas",
            from.target_path
        ))),
        None => Ok(scalar(&text)),
    }
}

/// Flux lays `values` over the result once more at the end. But where that result has taken a whole
/// map or list from `values`, the two share it, and a `targetPath` inside it wins.
fn writes_through(before: &Value, inline: &Value, path: &[ValuesStep]) -> bool {
    let [ValuesStep::Key(key), rest @ ..] = path else { return false };
    match (&before[key], &inline[key]) {
        _ if rest.is_empty() => false,
        (Value::Object(_), Value::Object(_)) => writes_through(&before[key], &inline[key], rest),
        (_, inner) => inner.is_object() || inner.is_array(),
    }
}

fn assign(mut place: &mut Value, path: &[ValuesStep], value: Value) {
    for step in path {
        place = match step {
            ValuesStep::Key(key) => {
                if !place.is_object() {
                    *place = json!({});
                }
                &mut place[key]
            }
            ValuesStep::Index(index) => {
                let mut items = place.as_array().cloned().unwrap_or_default();
                items.resize(items.len().max(index + 1), Value::Null);
                *place = items.into();
                &mut place[*index]
            }
        };
    }
    *place = value;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_path_has_the_syntax_of_helm_set() {
        let mut values = json!({});
        for (path, text) in
            [(r"hosts[1].a\.b", "'1234'"), ("list", "{1,x}"), ("zip", "0123"), ("on", "TRUE")]
        {
            assign(
                &mut values,
                &steps_of(path).unwrap(),
                typed(&ValuesFrom::default(), text).unwrap(),
            );
        }
        assert_eq!(
            values,
            json!({"hosts": [null, {"a.b": "1234"}], "list": [1, "x"], "zip": "0123", "on": true})
        );
        assert!(typed(&ValuesFrom::default(), "a,b=c").is_err());
    }
}
