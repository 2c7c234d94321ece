//! An object's value, which a long input keeps packed while nothing looks at it.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::Value;

use crate::yaml::Packed;

#[derive(Debug, Clone)]
pub enum Body {
    Open(Box<Value>),
    /// With the value too, once something has borrowed it.
    Packed(Packed, OnceLock<Box<Value>>),
}

impl Body {
    pub fn new(value: Value) -> Self {
        Self::Open(value.into())
    }

    pub fn get(&self) -> &Value {
        match self {
            Self::Open(value) => value,
            Self::Packed(packed, open) => open.get_or_init(|| packed.unpack().into()),
        }
    }

    pub fn peek(&self) -> Cow<'_, Value> {
        match self {
            Self::Packed(packed, open) if open.get().is_none() => Cow::Owned(packed.unpack()),
            _ => Cow::Borrowed(self.get()),
        }
    }

    pub fn pack(&mut self) {
        match self {
            Self::Open(value) => *self = Self::Packed(Packed::new(value), OnceLock::new()),
            Self::Packed(_, open) => drop(open.take()),
        }
    }

    pub fn to_mut(&mut self) -> &mut Value {
        if let Self::Packed(packed, open) = self {
            *self = Self::Open(open.take().unwrap_or_else(|| packed.unpack().into()));
        }
        match self {
            Self::Open(value) => value,
            Self::Packed(..) => unreachable!("it has just been opened"),
        }
    }
}
