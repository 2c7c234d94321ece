//! Finds the same list item in two versions of a list.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

/// The fields that usually tell a list's items apart, the strongest first.
pub const USUAL_KEYS: [&str; 4] = ["/mountPath", "/name", "/metadata/name", "/id"];

/// What makes two list items the same item.
#[derive(Debug, Clone, PartialEq)]
pub enum ItemKey<'a> {
    /// They agree in these fields.
    Fields(Vec<&'a str>),
    /// They are equal. The list is a set.
    WholeValue,
    /// No schema says. They agree in one of the usual keys, or else they have the same position.
    Usual,
}

impl ItemKey<'_> {
    /// For each item of `left`, the position of the same item in `right`. Items that share a key
    /// are paired in order.
    pub fn pair<'v>(
        &self,
        left: impl IntoIterator<Item = &'v Value>,
        right: impl IntoIterator<Item = &'v Value>,
    ) -> Vec<Option<usize>> {
        let mut by_key: HashMap<String, VecDeque<usize>> = HashMap::new();
        let mut is_keyless = Vec::new();
        for (position, item) in right.into_iter().enumerate() {
            let key = self.of(item);
            is_keyless.push(key.is_none());
            if let Some(key) = key {
                by_key.entry(key).or_default().push_back(position);
            }
        }
        let partner = |(position, item): (usize, &Value)| {
            let with_same_key = self.of(item).and_then(|key| by_key.get_mut(&key)?.pop_front());
            // This also pairs an item whose name the server has dropped as unknown.
            with_same_key.or((is_keyless.get(position) == Some(&true)).then_some(position))
        };
        left.into_iter().enumerate().map(partner).collect()
    }

    /// The partner in `right` of one item of `left`.
    pub fn find(&self, left: &[Value], position: usize, right: &[Value]) -> Option<usize> {
        if self.is_in_place(left, position, right) {
            return Some(position);
        }
        *self.pair(left, right).get(position)?
    }

    /// Most lists keep their order, and then there is nothing to search.
    pub fn is_in_place(&self, left: &[Value], position: usize, right: &[Value]) -> bool {
        let key = self.of(left.get(position).unwrap_or(&Value::Null));
        let other = right.get(position).map(|item| self.of(item));
        other.is_some_and(|other| other.is_none() || other == key)
    }

    /// `None` if the item has no key.
    pub fn of(&self, item: &Value) -> Option<String> {
        match self {
            Self::WholeValue => Some(item.to_string()),
            Self::Usual => {
                USUAL_KEYS.iter().find_map(|key| item.pointer(key)).map(Value::to_string)
            }
            Self::Fields(names) => {
                let part = |name: &&str| match &item[name] {
                    // This is the only key with a default.
                    Value::Null if *name == "protocol" => Value::from("TCP"),
                    value => value.clone(),
                };
                Some(Value::from_iter(names.iter().map(part)).to_string())
            }
        }
    }
}

/// The pairs of `ItemKey::pair`, from the side of the right list, which has `length` items.
pub fn reversed(pairs: &[Option<usize>], length: usize) -> Vec<Option<usize>> {
    let mut reversed = vec![None; length];
    for (left, right) in pairs.iter().enumerate() {
        if let Some(right) = right {
            reversed[*right] = Some(left);
        }
    }
    reversed
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pairs(key: &ItemKey, left: Value, right: Value) -> Vec<Option<usize>> {
        let (left, right) = (left.as_array().unwrap(), right.as_array().unwrap());
        let pairs = key.pair(left, right);
        let one_by_one = (0..left.len()).map(|position| key.find(left, position, right));
        assert_eq!(pairs, Vec::from_iter(one_by_one));
        pairs
    }

    #[test]
    fn ports_are_told_apart_by_their_protocol() {
        let key = ItemKey::Fields(vec!["port", "protocol"]);
        let left = json!([{"port": 53}, {"port": 53, "protocol": "UDP"}, {"port": 80}]);
        let right = json!([{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}]);
        assert_eq!(pairs(&key, left, right), [Some(1), Some(0), None]);
    }

    #[test]
    fn items_with_no_key_are_paired_by_position() {
        let left = json!([{"size": 1}, {"name": "b"}, {"size": 3}]);
        let right = json!([{"size": 2}, {"name": "c"}, {"name": "b"}]);
        assert_eq!(pairs(&ItemKey::Usual, left, right), [Some(0), Some(2), None]);
    }
}
