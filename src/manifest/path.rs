//! Paths with wildcards: `spec.pools[].name`, `spec.storages.*.volume`, or `/data/*`.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use super::{Field, PointerBuf};

#[derive(Debug, Clone, PartialEq, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct FieldPath {
    text: String,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// A key of a map, or an index of a list.
    Key(PointerBuf),
    /// `[]`
    EachItem,
    /// `*`
    EachChild,
}

/// One place that a path leads to. It binds the path's wildcards, for other paths too.
#[derive(Clone)]
pub struct Found<'a> {
    pub field: Field<'a>,
    root: Field<'a>,
    steps: &'a [Step],
}

impl FieldPath {
    /// Wildcards lead only to what exists; keys lead on to null.
    pub fn find<'a>(&'a self, root: &Field<'a>) -> Vec<Found<'a>> {
        let found = |field| Found { field, root: root.clone(), steps: &self.steps };
        walk(root.clone(), &self.steps).into_iter().map(found).collect()
    }

    pub fn fields<'a>(&self, root: &Field<'a>) -> Vec<Field<'a>> {
        walk(root.clone(), &self.steps)
    }

    pub fn is_pointer(&self) -> bool {
        self.text.starts_with('/')
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.steps.starts_with(&prefix.steps)
    }
}

impl<'a> Found<'a> {
    /// The whole object, with no wildcard bound.
    pub fn whole(root: Field<'a>) -> Self {
        Self { field: root.clone(), root, steps: &[] }
    }

    /// Follows `other`, through the same items as this for as long as the two paths agree.
    pub fn all_beside(&self, other: &FieldPath) -> Vec<Field<'a>> {
        let shared =
            self.steps.iter().zip(&other.steps).take_while(|(ours, theirs)| ours == theirs).count();
        let prefix = self.field.pointer.get(..shared).unwrap_or(&self.field.pointer);
        walk(self.root.follow(prefix), &other.steps[shared..])
    }

    pub fn beside(&self, other: &FieldPath) -> Option<Field<'a>> {
        self.all_beside(other).into_iter().next()
    }
}

fn walk<'a>(start: Field<'a>, steps: &[Step]) -> Vec<Field<'a>> {
    steps.iter().fold(vec![start], |fields, step| match step {
        Step::Key(key) => fields.iter().map(|field| field.follow(key)).collect(),
        Step::EachItem => fields.iter().flat_map(Field::items).collect(),
        Step::EachChild => fields.iter().flat_map(Field::children).collect(),
    })
}

impl FromStr for FieldPath {
    type Err = String;

    /// Takes a JSON Pointer, keys joined by `.`, or a lone `.` for the whole object.
    fn from_str(text: &str) -> Result<Self, String> {
        let step = |key: &str| match key {
            "*" => Step::EachChild,
            _ => Step::Key(PointerBuf::from_tokens([key])),
        };
        let mut steps = Vec::new();
        if let Ok(pointer) = PointerBuf::parse(text).as_deref()
            && !text.is_empty()
        {
            steps.extend(pointer.tokens().map(|token| step(&token.decoded())));
        } else if text != "." {
            for part in text.split('.') {
                let key = part.trim_end_matches("[]");
                if key != "*" && (key.is_empty() || key.contains(|c| "[]*/ {}".contains(c))) {
                    return Err(format!(
                        "`{text}` is not a path: join keys with `.`, and write `[]` for each item \
                         of a list and `*` for each value of a map; or write a JSON Pointer such \
                         as /data/password, with `~1` for a `/` in a key"
                    ));
                }
                steps.push(step(key));
                steps.extend(part[key.len()..].matches("[]").map(|_| Step::EachItem));
            }
        }
        Ok(Self { text: text.into(), steps })
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.text.fmt(formatter)
    }
}
