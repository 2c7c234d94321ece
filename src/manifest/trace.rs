//! Finds the same place in another version of an object, where lists may be in another order.

use serde_json::Value;

use super::{Field, ItemKey, Pointer};

pub struct Trace<'a> {
    /// Null if the place does not exist.
    pub field: Field<'a>,
    /// Whether a list on the way lacks the item, so that the place cannot be written to.
    pub lacks_item: bool,
}

impl<'a> Trace<'a> {
    /// Follows `pointer`, which is a place in `from`, through `to`.
    pub fn new(mut from: &Value, pointer: &Pointer, to: &'a Value) -> Self {
        let mut trace = Self { field: Field::root(to), lacks_item: false };
        for token in pointer.tokens() {
            let key = token.decoded();
            let here = &trace.field;
            trace.field = match (from, key.parse::<usize>()) {
                (Value::Array(items), Ok(index)) => {
                    from = &from[index];
                    let partner = ItemKey::Usual.find(items, index, here.as_slice());
                    trace.lacks_item |= partner.is_none();
                    partner.map_or_else(|| here.get("-"), |position| here.item(position))
                }
                _ => {
                    from = &from[&*key];
                    here.get(&key)
                }
            };
        }
        trace
    }
}
