//! Finds the same place in another version of an object, where lists may be in another order.

use serde_json::Value;

use super::{Field, Pointer};

/// The keys by which a list's items are told apart, where they have one.
pub const ITEM_KEYS: [&str; 4] = ["/mountPath", "/name", "/metadata/name", "/id"];

pub struct Trace<'a> {
    /// Null if the place does not exist.
    pub field: Field<'a>,
    /// How many steps of the way exist. The last of them may hold null.
    pub depth: usize,
    /// Whether a list on the way lacks the item, so that the place cannot be written to.
    pub lacks_item: bool,
}

impl<'a> Trace<'a> {
    /// Follows `pointer`, which is a place in `from`, through `to`.
    pub fn new(mut from: &Value, pointer: &Pointer, to: &'a Value) -> Self {
        let mut trace = Self { field: Field::root(to), depth: 0, lacks_item: false };
        for (step, token) in pointer.tokens().enumerate() {
            let key = token.decoded();
            let here = &trace.field;
            let (exists, next) = match (from, key.parse::<usize>()) {
                (Value::Array(_), Ok(index)) => {
                    from = &from[index];
                    let item = same_item(from, index, here);
                    trace.lacks_item |= item.is_none();
                    (item.is_some(), item.unwrap_or_else(|| here.get("-")))
                }
                _ => {
                    from = &from[&*key];
                    (here.has(&key), here.get(&key))
                }
            };
            if exists {
                trace.depth = step + 1;
            }
            trace.field = next;
        }
        trace
    }

    pub fn is_whole(&self) -> bool {
        self.depth == self.field.pointer.count()
    }
}

fn same_item<'a>(item: &Value, index: usize, list: &Field<'a>) -> Option<Field<'a>> {
    let key_of = |item| ITEM_KEYS.iter().find_map(|key| Value::pointer(item, key));
    let items = list.value.as_array()?;
    let is_it = |other| key_of(other) == key_of(item);
    // The server prunes a name that a CRD does not declare.
    let index = if items.get(index).is_some_and(|other| is_it(other) || key_of(other).is_none()) {
        index
    } else {
        key_of(item).and_then(|_| items.iter().position(is_it))?
    };
    Some(Field { pointer: list.pointer.with_trailing_token(index), value: &items[index] })
}
