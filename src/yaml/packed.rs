//! A value as JSON text, which takes a fraction of the memory.

use serde::Deserialize;
use serde_json::{Deserializer, Value};

/// Unpacks to exactly what was packed, the order of keys included.
#[derive(Debug, Clone)]
pub struct Packed(Box<str>);

impl Packed {
    pub fn new(value: &Value) -> Self {
        // A copy, so that the buffer's spare room is not kept with it.
        Self(serde_json::to_string(value).expect("a value serializes into memory").as_str().into())
    }

    pub fn unpack(&self) -> Value {
        let mut json = Deserializer::from_str(&self.0);
        json.disable_recursion_limit();
        Value::deserialize(&mut json).expect("serde_json reads what it wrote")
    }
}
