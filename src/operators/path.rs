//! Paths into a custom resource: `spec.pools[].name`, `spec.storages.*.volume`.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use crate::manifest::Field;

#[derive(Debug, Clone, PartialEq, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct FieldPath(Vec<Step>);

#[derive(Debug, Clone, PartialEq)]
enum Step {
    Key(String),
    /// `[]`
    EachItem,
    /// `*`
    EachValue,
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
        let found = |field| Found { field, root: root.clone(), steps: &self.0 };
        walk(root.clone(), &self.0).into_iter().map(found).collect()
    }

    pub fn fields<'a>(&self, root: &Field<'a>) -> Vec<Field<'a>> {
        walk(root.clone(), &self.0)
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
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
            self.steps.iter().zip(&other.0).take_while(|(ours, theirs)| ours == theirs).count();
        let prefix = self.field.pointer.get(..shared).unwrap_or(&self.field.pointer);
        walk(self.root.follow(prefix), &other.0[shared..])
    }

    pub fn beside(&self, other: &FieldPath) -> Option<Field<'a>> {
        self.all_beside(other).into_iter().next()
    }
}

fn walk<'a>(start: Field<'a>, steps: &[Step]) -> Vec<Field<'a>> {
    steps.iter().fold(vec![start], |fields, step| match step {
        Step::Key(key) => fields.iter().map(|field| field.get(key)).collect(),
        Step::EachItem => fields.iter().flat_map(Field::items).collect(),
        Step::EachValue => fields.iter().flat_map(Field::entries).map(|(_, field)| field).collect(),
    })
}

impl FromStr for FieldPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut steps = Vec::new();
        for part in text.split('.') {
            let key = part.trim_end_matches("[]");
            steps.push(match key {
                "*" => Step::EachValue,
                _ if key.is_empty() || key.contains(['[', ']', '*', '/', ' ', '{', '}']) => {
                    return Err(format!(
                        "`{text}` is not a path: join keys with `.`, and write `[]` for each item \
                         of a list and `*` for each value of a map"
                    ));
                }
                _ => Step::Key(key.into()),
            });
            steps.extend(part[key.len()..].matches("[]").map(|_| Step::EachItem));
        }
        Ok(Self(steps))
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (index, step) in self.0.iter().enumerate() {
            let dot = if index == 0 { "" } else { "." };
            match step {
                Step::Key(key) => write!(formatter, "{dot}{key}")?,
                Step::EachItem => formatter.write_str("[]")?,
                Step::EachValue => write!(formatter, "{dot}*")?,
            }
        }
        Ok(())
    }
}
