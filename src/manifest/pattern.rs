//! A JSON Pointer in which `*` is any one segment.

use std::str::FromStr;

use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use super::{Field, PointerBuf, WITHHELD};

#[derive(Debug, Clone, PartialEq, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct PointerPattern(PointerBuf);

impl PointerPattern {
    /// The places that hold something, or where a snapshot hides whether they do.
    pub fn find<'a>(&self, root: &Field<'a>) -> Vec<Field<'a>> {
        self.0.tokens().fold(vec![root.clone()], |fields, token| {
            let step = |field: &Field<'a>| match token.encoded() {
                _ if *field.value == WITHHELD => vec![field.clone()],
                "*" => field.children().collect(),
                _ => vec![field.follow(&PointerBuf::from_tokens([token.clone()]))],
            };
            fields.iter().flat_map(step).filter(Field::is_set).collect()
        })
    }

    /// For a Secret: the keys that this means, under `data` and under `stringData`.
    pub fn secret_keys(&self) -> Option<[Self; 2]> {
        let (_, key) = self
            .0
            .split_front()
            .filter(|(field, _)| matches!(field.encoded(), "data" | "stringData"))?;
        let key = if key.is_root() { "/*" } else { key.as_str() };
        let [data, text] =
            ["/data", "/stringData"].map(|field| format!("{field}{key}").parse().ok());
        Some([data?, text?])
    }
}

impl FromStr for PointerPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        PointerBuf::parse(text).ok().filter(|pointer| !pointer.is_root()).map(Self).ok_or_else(|| {
            format!("`{text}` is not a JSON Pointer such as /data/password; write a `/` in a key as `~1`")
        })
    }
}

impl std::fmt::Display for PointerPattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}
