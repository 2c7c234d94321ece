//! One field in each version of an object: as rendered, as live, and as last applied.

use serde_json::Value;

use crate::catalog::Type;
use crate::changeset::LiveField;
use crate::changeset::live::ownership::Owners;
use crate::manifest::pairing::reversed;
use crate::manifest::{Field, ItemKey, Pointer};

#[derive(Clone)]
pub struct Place<'a> {
    /// A list item that is not rendered is `-` of its list.
    pub wanted: Field<'a>,
    pub live: LiveField<'a>,
    /// In the applier's record: Helm's last manifest, or the last-applied annotation.
    pub previous: LiveField<'a>,
    /// Those of the live field.
    pub owners: Owners<'a>,
    pub its_type: Type<'a>,
}

/// The items of one list.
pub struct Items<'a> {
    /// In the rendered order.
    pub wanted: Vec<Item<'a>>,
    /// The live items that are not rendered, in the live order.
    pub left_out: Vec<Item<'a>>,
}

pub struct Item<'a> {
    pub place: Place<'a>,
    /// Its position in the live list.
    pub live_position: Option<usize>,
}

impl<'a> Place<'a> {
    pub fn key(&self, key: &str) -> Self {
        Self {
            wanted: self.wanted.get(key),
            live: self.live.get(key),
            previous: self.previous.get(key),
            owners: self.owners.of_key(key, self.its_type),
            its_type: self.its_type.field(key),
        }
    }

    pub fn items(&self, key: &ItemKey) -> Items<'a> {
        let (wanted, live, previous) =
            (self.wanted.as_slice(), self.live.items(), self.previous.items());
        let (in_live, owners) = (key.pair(wanted, live), self.owners.of_items(live));
        let item = |wanted: Field<'a>, live_position: Option<usize>, previous_position| {
            let place = Self {
                wanted,
                live: self.live.item(live_position),
                previous: self.previous.item(previous_position),
                owners: live_position.map_or(self.owners.among(|_| false), |at| owners[at].clone()),
                its_type: self.its_type.item(),
            };
            Item { place, live_position }
        };
        let rendered = self.wanted.items().zip(&in_live).zip(key.pair(wanted, previous));
        let others = reversed(&in_live, live.len()).into_iter().zip(key.pair(live, previous));
        let others = others.enumerate().filter(|(_, (in_wanted, _))| in_wanted.is_none());
        Items {
            wanted: rendered
                .map(|((field, live), previous)| item(field, *live, previous))
                .collect(),
            left_out: others
                .map(|(at, (_, previous))| item(self.wanted.get("-"), Some(at), previous))
                .collect(),
        }
    }

    /// Goes one step down the rendered object.
    pub fn step(&self, token: &str) -> Self {
        let (Value::Array(wanted), Ok(index)) = (self.wanted.value, token.parse()) else {
            return self.key(token);
        };
        let in_live = ItemKey::Usual.find(wanted, index, self.live.items());
        let live_item = in_live.map(|at| &self.live.items()[at..=at]);
        let owners = live_item.and_then(|item| self.owners.of_items(item).pop());
        Self {
            wanted: self.wanted.item(index),
            live: self.live.item(in_live),
            previous: self.previous.item(ItemKey::Usual.find(wanted, index, self.previous.items())),
            owners: owners.unwrap_or_else(|| self.owners.among(|_| false)),
            its_type: self.its_type.item(),
        }
    }

    /// The place of `pointer`, which leads through the rendered object.
    pub fn follow(&self, pointer: &Pointer) -> Self {
        pointer.tokens().fold(self.clone(), |place, token| place.step(&token.decoded()))
    }
}
