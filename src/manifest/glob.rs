//! Shell-style patterns on names.

use std::fmt;
use std::str::FromStr;

use glob::{MatchOptions, Pattern};
use schemars::JsonSchema;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde_with::DeserializeFromStr;

#[derive(Debug, Clone, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Glob(Pattern);

/// One glob, or a list of which any may match.
#[derive(Debug, Clone, JsonSchema)]
#[schemars(inline, extend("type" = ["string", "array"], "minItems" = 1))]
pub struct Globs(Vec<Glob>);

impl Glob {
    pub fn matches(&self, name: &str) -> bool {
        self.0.matches(name)
    }

    pub fn matches_in_any_case(&self, name: &str) -> bool {
        self.0.matches_with(name, MatchOptions { case_sensitive: false, ..MatchOptions::new() })
    }

    /// The one name that this matches, if it has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|text| !text.contains(['*', '?', '[']))
    }
}

impl FromStr for Glob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let problem = |why| format!("`{text}` is not a glob ({why}); use `*`, `?` and `[abc]`");
        if text.contains(['{', '}', ',']) {
            return Err(problem("it has no alternatives, so give each its own glob"));
        }
        Pattern::new(text).map(Self).map_err(|error| problem(error.msg))
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Globs {
    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(name))
    }
}

impl fmt::Display for Globs {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&itertools::join(&self.0, ", "))
    }
}

impl<'de> Deserialize<'de> for Globs {
    /// Asks for text, so that a name such as `on` or `1.10` stays as it was typed.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Globs {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a glob, or a list of globs")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![text.parse().map_err(E::custom)?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(glob) = items.next_element()? {
            self.0.push(glob);
        }
        if self.0.is_empty() {
            Err(de::Error::custom("an empty list matches nothing"))
        } else {
            Ok(self)
        }
    }
}
