//! Finds the same place in another version of an object, where lists may be in another order.

use std::cell::RefCell;
use std::collections::HashMap;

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
    pub fn new(from: &Value, pointer: &Pointer, to: &'a Value) -> Self {
        Tracer::default().trace(from, pointer, to)
    }
}

/// Makes many traces, and pairs the items of two lists only once. It tells lists apart by their
/// addresses, so keep it only for as long as you borrow the objects.
#[derive(Default)]
pub struct Tracer {
    partners: RefCell<HashMap<[*const Value; 2], Vec<Option<usize>>>>,
}

impl Tracer {
    pub fn trace<'a>(&self, mut from: &Value, pointer: &Pointer, to: &'a Value) -> Trace<'a> {
        let mut trace = Trace { field: Field::root(to), lacks_item: false };
        for token in pointer.tokens() {
            let key = token.decoded();
            let here = &trace.field;
            trace.field = match (from, key.parse::<usize>()) {
                (Value::Array(items), Ok(index)) => {
                    from = &from[index];
                    let partner = self.partner(items, index, here.as_slice());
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

    fn partner(&self, left: &[Value], position: usize, right: &[Value]) -> Option<usize> {
        if ItemKey::Usual.is_in_place(left, position, right) {
            return Some(position);
        }
        let mut known = self.partners.borrow_mut();
        let lists = [left.as_ptr(), right.as_ptr()];
        *known.entry(lists).or_insert_with(|| ItemKey::Usual.pair(left, right)).get(position)?
    }
}
