//! The names that an operator gives to what it makes: `data-{metadata.name}-{#spec.size}`.

use std::ops::Range;
use std::str::FromStr;

use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use crate::manifest::{Field, FieldPath, Found};

/// More replicas than anyone runs, so that a mistyped count cannot exhaust memory.
const MAX_NAMES: usize = 10_000;

#[derive(Debug, Clone, PartialEq, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct NameTemplate(Vec<NamePart>);

#[derive(Debug, Clone, PartialEq)]
enum NamePart {
    Text(String),
    /// `{path}` or `{path|default}`: the field's value.
    Value(Lookup),
    /// `{#path}` or `{#path|default}`: each number below the field's value.
    Ordinal(Lookup),
}

#[derive(Debug, Clone, PartialEq)]
struct Lookup {
    path: FieldPath,
    default: Option<NameTemplate>,
}

/// A template with one object's values filled in.
#[derive(Debug, Clone)]
pub struct NamePattern(Vec<Choice>);

#[derive(Debug, Clone)]
enum Choice {
    OneOf(Vec<String>),
    Ordinal(Range<u64>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    InUse,
    /// The name of a replica that does not exist at the present count.
    OnScaleUp,
}

impl NameTemplate {
    /// It fits no name if a field that it needs is unset.
    pub fn pattern(&self, place: &Found, first: u64) -> NamePattern {
        let choice = |part: &NamePart| match part {
            NamePart::Text(text) => Choice::OneOf(vec![text.clone()]),
            NamePart::Value(lookup) => Choice::OneOf(lookup.texts(place)),
            NamePart::Ordinal(lookup) => {
                let counts = lookup.texts(place).into_iter().filter_map(|count| count.parse().ok());
                Choice::Ordinal(first..first.saturating_add(counts.max().unwrap_or(0)))
            }
        };
        NamePattern(self.0.iter().map(choice).collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &FieldPath> {
        self.0.iter().filter_map(|part| match part {
            NamePart::Text(_) => None,
            NamePart::Value(lookup) | NamePart::Ordinal(lookup) => Some(&lookup.path),
        })
    }

    pub fn names(&self, place: &Found) -> Vec<String> {
        self.pattern(place, 0).names()
    }
}

impl NamePattern {
    /// Those that are in use.
    pub fn names(&self) -> Vec<String> {
        self.0.iter().fold(vec![String::new()], |names, choice| {
            let endings = match choice {
                Choice::OneOf(texts) => texts.clone(),
                Choice::Ordinal(range) => {
                    range.clone().take(MAX_NAMES).map(|ordinal| ordinal.to_string()).collect()
                }
            };
            let longer =
                names.iter().flat_map(|name| endings.iter().map(move |end| format!("{name}{end}")));
            longer.take(MAX_NAMES).collect()
        })
    }

    pub fn fit(&self, name: &str) -> Option<Fit> {
        fit(&self.0, name)
    }

    /// Whether `name` is in use now. With no replicas, every name that fits counts.
    pub fn takes(&self, name: &str) -> bool {
        let is_scaled_to_zero = self
            .0
            .iter()
            .any(|choice| matches!(choice, Choice::Ordinal(range) if range.is_empty()));
        self.fit(name).is_some_and(|fit| fit == Fit::InUse || is_scaled_to_zero)
    }

    /// What each name that fits starts with.
    pub fn prefix(&self) -> String {
        let fixed = self.0.iter().map_while(|choice| match choice {
            Choice::OneOf(texts) if texts.len() == 1 => Some(&*texts[0]),
            _ => None,
        });
        fixed.collect()
    }
}

fn fit(choices: &[Choice], name: &str) -> Option<Fit> {
    match choices.split_first() {
        None => name.is_empty().then_some(Fit::InUse),
        Some((Choice::OneOf(texts), rest)) => {
            texts.iter().filter_map(|text| fit(rest, name.strip_prefix(text)?)).min()
        }
        Some((Choice::Ordinal(range), rest)) => {
            let after = name.trim_start_matches(|digit: char| digit.is_ascii_digit());
            let ordinal = name[..name.len() - after.len()].parse().ok()?;
            let own = if range.contains(&ordinal) { Fit::InUse } else { Fit::OnScaleUp };
            Some(fit(rest, after)?.max(own))
        }
    }
}

impl Lookup {
    fn texts(&self, place: &Found) -> Vec<String> {
        let texts = |field: &Field| match field.text().filter(|text| !text.is_empty()) {
            Some(text) => vec![text],
            None => self.default.iter().flat_map(|default| default.names(place)).collect(),
        };
        place.all_beside(&self.path).iter().flat_map(texts).collect()
    }
}

impl FromStr for Lookup {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (path, default) =
            text.split_once('|').map_or((text, None), |(path, default)| (path, Some(default)));
        Ok(Self { path: path.parse()?, default: default.map(str::parse).transpose()? })
    }
}

impl FromStr for NameTemplate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some((before, opened)) = rest.split_once('{') {
            // A default may hold fields of its own.
            let mut depth = 1;
            let end = opened.find(|character| {
                depth += i32::from(character == '{') - i32::from(character == '}');
                depth == 0
            });
            let end = end.ok_or(format!("`{text}` lacks a closing `}}`"))?;
            parts.push(NamePart::Text(before.into()));
            parts.push(match opened[..end].strip_prefix('#') {
                Some(count) => NamePart::Ordinal(count.parse()?),
                None => NamePart::Value(opened[..end].parse()?),
            });
            rest = &opened[end + 1..];
        }
        parts.push(NamePart::Text(rest.into()));
        Ok(Self(parts))
    }
}
