//! Gathers the holes that are copies of one generated value, and finds the live value of each.

use std::collections::HashMap;

use itertools::Itertools;

use super::copies::Form;
use super::hole::{Counterpart, Doubt, Hole};
use super::renders::Renders;
use super::tokens::TokenClass;
use super::usage::Usage;
use crate::manifest::Kind;

/// One hole, as a copy of a value.
pub struct Copy<'a> {
    /// The index of its field.
    pub field: usize,
    /// Its index among the holes of that field.
    pub position: usize,
    pub hole: &'a Hole,
    /// The forms that fit the rendered text. The live text can rule some of them out.
    forms: Vec<Form>,
    pub live: Counterpart,
}

/// One generated value, with all of its copies.
pub struct Value<'a> {
    /// As the second render has it. A PEM block has plain line breaks and no indentation.
    pub second: String,
    pub copies: Vec<Copy<'a>>,
    /// The fields that hold it inside a longer value, where it cannot be replaced.
    pub buried_in: Vec<usize>,
    pub is_credential: bool,
}

/// What goes out for a value.
#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    Rendered,
    /// The live value, with the text for each copy.
    Kept {
        value: String,
        copies: Vec<String>,
    },
    /// With the index of the field that is in doubt.
    Refused(usize, Doubt),
}

/// In the order of their first copies. No copy has a live counterpart yet.
pub fn values<'a>(renders: &'a Renders) -> Vec<Value<'a>> {
    let mut values: Vec<Value> = Vec::new();
    let mut indices = HashMap::new();
    let mut buried = Vec::new();
    for (field, generated) in renders.fields.iter().enumerate() {
        let holes = generated.template.holes().into_iter().enumerate();
        for (position, hole) in holes.filter(|(_, hole)| !hole.is_time) {
            let (second, mut forms) = match renders.known.get(&hole.second) {
                Some(spelling) => (spelling.value.clone(), spelling.forms.clone()),
                None if hole.class == Some(TokenClass::Pem) => {
                    (plain_pem(&hole.second), vec![Form::Plain])
                }
                None => {
                    buried
                        .extend(renders.known.values_in(&hole.second).map(|value| (value, field)));
                    (hole.second.clone(), vec![Form::Plain])
                }
            };
            let is_the_field = hole.first.len() == generated.text().len();
            if is_the_field && forms.contains(&Form::Plain) {
                forms = vec![Form::Plain];
            }
            let index = *indices.entry(second.clone()).or_insert(values.len());
            if index == values.len() {
                values.push(Value {
                    second,
                    copies: Vec::new(),
                    buried_in: Vec::new(),
                    is_credential: false,
                });
            }
            let may_be_short = is_the_field && generated.object.is(Kind::SECRET);
            values[index].is_credential |=
                generated.usage == Usage::Credential && (may_be_short || !hole.is_short());
            values[index].copies.push(Copy {
                field,
                position,
                hole,
                forms,
                live: Counterpart::New,
            });
        }
    }
    for (value, field) in buried {
        if let Some(index) = indices.get(value) {
            values[*index].buried_in.push(field);
        }
    }
    for value in &mut values {
        let is_in_a_name = value.fields().any(|field| renders.fields[field].usage == Usage::Name);
        value.is_credential &= !is_in_a_name;
    }
    values
}

impl Value<'_> {
    pub fn fields(&self) -> impl Iterator<Item = usize> {
        self.copies.iter().map(|copy| copy.field).chain(self.buried_in.iter().copied())
    }

    pub fn class(&self) -> Option<TokenClass> {
        self.copies[0].hole.class
    }

    /// The one value that explains every live copy. `live_fields` has the live text of each field.
    pub fn decide(&self, live_fields: &[Option<&str>]) -> Decision {
        let readable = || self.copies.iter().filter(|copy| !copy.is_digest());
        let Some(source) = readable()
            .filter(|copy| copy.live.text().is_some())
            .min_by_key(|copy| copy.forms.len())
        else {
            let doubt = readable().find_map(|copy| match copy.live {
                Counterpart::Unsure(doubt) => Some(Decision::Refused(copy.field, doubt)),
                _ => None,
            });
            return doubt.unwrap_or(Decision::Rendered);
        };
        let explains_all = |value: &String| {
            readable().all(|copy| copy.live.text().is_none() || copy.live_values().contains(value))
        };
        let candidates = source.live_values().into_iter().filter(explains_all).collect_vec();
        let Some(value) = candidates.first() else {
            return Decision::Refused(source.field, Doubt::CopiesDiffer);
        };
        let mut copies = Vec::new();
        for copy in &self.copies {
            match copy.text_for(&candidates, live_fields[copy.field]) {
                Some(text) => copies.push(text),
                None => return Decision::Refused(copy.field, Doubt::Escaping),
            }
        }
        Decision::Kept { value: value.clone(), copies }
    }
}

impl Copy<'_> {
    fn is_digest(&self) -> bool {
        self.forms.iter().all(|form| form.is_digest())
    }

    /// The values that the live text can stand for.
    fn live_values(&self) -> Vec<String> {
        let Some(live) = self.live.text() else { return Vec::new() };
        if self.hole.class == Some(TokenClass::Pem) {
            return vec![plain_pem(live)];
        }
        self.forms.iter().filter_map(|form| form.decode(live)).unique().collect()
    }

    /// How this copy spells the kept value, which is one of `candidates`. `None` if that is unclear.
    fn text_for(&self, candidates: &[String], live_field: Option<&str>) -> Option<String> {
        if self.hole.class == Some(TokenClass::Pem) {
            return Some(candidates[0].replace('\n', line_break_of(&self.hole.first)));
        }
        if let Some(live) = self.live.text()
            && !self.is_digest()
        {
            return Some(live.into());
        }
        let spellings = self.forms.iter().cartesian_product(candidates);
        let mut spellings =
            spellings.map(|(form, value)| form.encode(value)).unique().collect_vec();
        if spellings.len() > 1 {
            spellings.retain(|spelling| live_field.is_some_and(|text| text.contains(spelling)));
        }
        spellings.into_iter().exactly_one().ok()
    }
}

/// What separates the lines of a PEM block: a line break with any indentation, or an escape.
fn line_break_of(pem: &str) -> &str {
    let Some(start) = pem.find(['\r', '\n', '\\']) else { return "\n" };
    let mut rest = &pem[start..];
    while let Some(after) =
        ["\r", "\n", "\\r", "\\n", " ", "\t"].iter().find_map(|part| rest.strip_prefix(part))
    {
        rest = after;
    }
    &pem[start..pem.len() - rest.len()]
}

fn plain_pem(pem: &str) -> String {
    pem.replace(line_break_of(pem), "\n")
}
