//! The names that an operator gives to what it makes: `data-{metadata.name}-{#spec.size}`.

use std::str::FromStr;

use serde_with::DeserializeFromStr;

use super::{FieldPath, Found};

/// More replicas than anyone runs, so that a mistyped count cannot exhaust memory.
const MOST_NAMES: usize = 10_000;

#[derive(Debug, Clone, PartialEq, DeserializeFromStr)]
pub struct Template(Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
enum Part {
    Text(String),
    /// `{path}` or `{path|default}`: the field's value.
    Value(Lookup),
    /// `{#path}` or `{#path|default}`: each number below the field's value.
    Ordinal(Lookup),
}

#[derive(Debug, Clone, PartialEq)]
struct Lookup {
    path: FieldPath,
    default: Option<String>,
}

impl Template {
    /// Every name, or none if a field that it needs is unset.
    pub fn names(&self, place: &Found) -> Vec<String> {
        self.0.iter().fold(vec![String::new()], |names, part| {
            let endings: Vec<String> = match part {
                Part::Text(text) => vec![text.clone()],
                Part::Value(lookup) => lookup.text(place).into_iter().collect(),
                Part::Ordinal(lookup) => {
                    let count = lookup.text(place).and_then(|count| count.parse().ok());
                    (0..count.unwrap_or(0).min(MOST_NAMES))
                        .map(|ordinal| ordinal.to_string())
                        .collect()
                }
            };
            let longer =
                names.iter().flat_map(|name| endings.iter().map(move |end| format!("{name}{end}")));
            longer.take(MOST_NAMES).collect()
        })
    }
}

impl Lookup {
    fn text(&self, place: &Found) -> Option<String> {
        let value = place.beside(&self.path).and_then(|field| field.text());
        value.filter(|text| !text.is_empty()).or_else(|| self.default.clone())
    }
}

impl FromStr for Lookup {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (path, default) =
            text.split_once('|').map_or((text, None), |(path, default)| (path, Some(default)));
        Ok(Self { path: path.parse()?, default: default.map(Into::into) })
    }
}

impl FromStr for Template {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut chunks = text.split('{');
        let mut parts = vec![Part::Text(chunks.next().unwrap_or_default().into())];
        for chunk in chunks {
            let (inside, after) =
                chunk.split_once('}').ok_or(format!("`{text}` lacks a closing `}}`"))?;
            parts.push(match inside.strip_prefix('#') {
                Some(count) => Part::Ordinal(count.parse()?),
                None => Part::Value(inside.parse()?),
            });
            parts.push(Part::Text(after.into()));
        }
        Ok(Self(parts))
    }
}
