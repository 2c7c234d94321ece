//! The config's types from a document. Where text is wanted, a scalar is taken as it was typed.
//! Everywhere else it means what it would mean in a manifest.

use std::fmt::Display;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, IntoDeserializer, Visitor};
use serde_json::Value;

use crate::manifest::{Field, PointerBuf};
use crate::support::suggest;

/// No message quotes a value that it found of another type, since that may be a secret.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Misfit {
    pub message: String,
    /// The innermost place that it is known to be in.
    pub place: Option<PointerBuf>,
}

#[derive(Clone)]
pub struct ConfigNode<'a> {
    pub typed: Field<'a>,
    pub meant: &'a Value,
}

type Entries<'de, 'a> =
    MapDeserializer<'de, std::vec::IntoIter<(ConfigNode<'a>, ConfigNode<'a>)>, Misfit>;

impl<'a> ConfigNode<'a> {
    fn children(&self) -> Vec<Self> {
        let meant = Field::root(self.meant).children().map(|child| child.value);
        self.typed.children().zip(meant).map(|(typed, meant)| Self { typed, meant }).collect()
    }

    /// Each key is a node too, so that a mistake in it has its place.
    fn with_entries<'de, T>(
        &self,
        visit: impl FnOnce(Entries<'de, '_>) -> Result<T, Misfit>,
    ) -> Result<T, Misfit> {
        let children = self.children();
        let keys: Vec<Value> = children.iter().map(|child| child.typed.key().into()).collect();
        let entries = keys.iter().zip(children).map(|(key, child)| {
            let typed = Field { pointer: child.typed.pointer.clone(), value: key };
            (ConfigNode { typed, meant: key }, child)
        });
        self.here(visit(MapDeserializer::new(Vec::from_iter(entries).into_iter())))
    }

    fn here<T>(&self, result: Result<T, Misfit>) -> Result<T, Misfit> {
        let place = |inner: Option<_>| inner.or_else(|| Some(self.typed.pointer.clone()));
        result.map_err(|misfit| Misfit { place: place(misfit.place), ..misfit })
    }
}

impl<'de> de::Deserializer<'de> for ConfigNode<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.here(match self.meant {
            Value::Object(_) => self.clone().deserialize_map(visitor),
            Value::Array(_) => self.clone().deserialize_seq(visitor),
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            _ => self.clone().deserialize_str(visitor),
        })
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.typed.str() {
            Some(text) => self.here(visitor.visit_str(text)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_str(visitor)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.meant.as_u64() {
            Some(number) => self.here(visitor.visit_u64(number)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if self.meant.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if !self.meant.is_array() && !self.meant.is_null() {
            return self.deserialize_any(visitor);
        }
        self.here(visitor.visit_seq(SeqDeserializer::new(self.children().into_iter())))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if !self.meant.is_object() && !self.meant.is_null() {
            return self.here(Err(de::Error::custom("expected a map")));
        }
        self.with_entries(|entries| visitor.visit_map(entries))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        known: &[&str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match self.typed.str() {
            Some(name) => self.here(visitor.visit_enum(name.into_deserializer())),
            None if self.meant.as_object().is_some_and(|map| map.len() == 1) => {
                self.with_entries(|entry| visitor.visit_enum(MapAccessDeserializer::new(entry)))
            }
            None => self
                .here(Err(de::Error::custom(format!("expected one of `{}`", known.join("`, `"))))),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u64 f32 f64 char bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct identifier
    }
}

impl IntoDeserializer<'_, Misfit> for ConfigNode<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl de::Error for Misfit {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), place: None }
    }

    fn invalid_type(_: de::Unexpected, expected: &dyn de::Expected) -> Self {
        Self::custom(format!("expected {expected}").replace("a sequence", "a list"))
    }

    fn unknown_field(key: &str, known: &[&str]) -> Self {
        unknown("key", key, known)
    }

    fn unknown_variant(value: &str, known: &[&str]) -> Self {
        unknown("value", value, known)
    }
}

fn unknown(noun: &str, given: &str, known: &[&str]) -> Misfit {
    let advice = suggest::did_you_mean(given, known.iter().copied());
    let advice = advice.unwrap_or_else(|| format!("expected `{}`", known.join("`, `")));
    de::Error::custom(format!("unknown {noun} `{given}`; {advice}"))
}
