//! When a row applies: `spec.kes`, or `spec.storage.type=persistent-claim`.

use std::str::FromStr;

use schemars::JsonSchema;
use serde_json::Value;
use serde_with::DeserializeFromStr;

use crate::manifest::{Field, FieldPath, Found, Quantity};

#[derive(Debug, Clone, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Condition {
    pub path: FieldPath,
    /// Without one, the field must be set and not false.
    value: Option<String>,
}

impl Condition {
    pub fn all_hold(when: &[Self], unless: &[Self], place: &Found) -> bool {
        when.iter().all(|condition| condition.holds(place))
            && !unless.iter().any(|condition| condition.holds(place))
    }

    pub fn holds(&self, place: &Found) -> bool {
        place.all_beside(&self.path).iter().any(|field| self.accepts(field))
    }

    pub fn accepts(&self, field: &Field) -> bool {
        let Some(expected) = &self.value else {
            return !matches!(field.value, Value::Null | Value::Bool(false));
        };
        let same_amount =
            || Quantity::of(field).is_some_and(|amount| Some(amount) == Quantity::parse(expected));
        field.text().as_ref() == Some(expected) || same_amount()
    }
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (path, value) =
            text.split_once('=').map_or((text, None), |(path, value)| (path, Some(value)));
        Ok(Self { path: path.parse()?, value: value.map(Into::into) })
    }
}
