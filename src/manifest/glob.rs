//! Shell-style patterns on names.

use std::fmt;
use std::str::FromStr;

use glob::{MatchOptions, Pattern};
use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

#[derive(Debug, Clone, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Glob(Pattern);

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
