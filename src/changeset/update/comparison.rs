//! The one comparison of an object before and after the apply. It serves the guards and `diff`.

use itertools::Itertools;
use serde_json::{Map, Value};

use crate::catalog::{SecretValue, Type, TypeForm, is_restored};
use crate::changeset::live::object::UNKNOWN;
use crate::changeset::live::ownership::Owners;
use crate::changeset::live::unknown::DoWithout;
use crate::changeset::{Known, LiveField};
use crate::manifest::pairing::reversed;
use crate::manifest::{Field, ItemKey, Pointer, Quantity, keys};

pub struct FieldChange<'a> {
    /// The same place in the manifest. A list item that is not rendered is `-` of its list.
    pub wanted: Field<'a>,
    /// As the cluster has it.
    pub live: LiveField<'a>,
    /// The live value, with its defaults.
    pub(in crate::changeset) before: LiveField<'a>,
    pub(in crate::changeset) after: LiveField<'a>,
    pub(in crate::changeset) owners: Owners<'a>,
    /// Whether it is sure to change. A snapshot may withhold that.
    pub certainty: Known<()>,
    /// Both lists have the same items, in another order.
    pub is_reordered: bool,
}

impl FieldChange<'_> {
    pub fn is_certain(&self) -> bool {
        self.certainty.clone().if_known("the caller learns that it is not certain").is_some()
    }
}

/// One field before and after the apply.
#[derive(Clone)]
pub struct Pair<'a> {
    pub wanted: Field<'a>,
    pub before: LiveField<'a>,
    pub after: LiveField<'a>,
    pub owners: Owners<'a>,
    pub its_type: Type<'a>,
}

pub struct Comparison<'a> {
    /// The whole manifest.
    manifest: Field<'a>,
    /// The whole live object.
    live: LiveField<'a>,
    is_secret: bool,
    found: Vec<FieldChange<'a>>,
}

impl<'a> Comparison<'a> {
    /// The changes at and below `within`, which is a place in the manifest.
    pub fn run(root: Pair<'a>, live: LiveField<'a>, within: &Pointer) -> Vec<FieldChange<'a>> {
        let is_secret = root.its_type.name() == "Secret";
        let mut comparison =
            Self { manifest: root.wanted.clone(), live, is_secret, found: Vec::new() };
        let mut pair = root;
        for token in within.tokens() {
            if pair.before.is_withheld() && pair.before.shape() == pair.after.shape() {
                return Vec::new();
            }
            pair = pair.step(&token.decoded());
        }
        match pair.before.exists().and(pair.after.exists()) {
            Ok(_) => comparison.visit(pair),
            Err(unknown) => comparison.record(pair, Err(unknown), false),
        }
        comparison.found
    }

    fn visit(&mut self, pair: Pair<'a>) {
        let (before, after) = (pair.before.shape(), pair.after.shape());
        if before == after {
            return;
        }
        let is_made_of = |is_form: fn(&Value) -> bool| {
            [before, after].into_iter().all(|value| is_form(value) || value.is_null())
        };
        let is_map = pair.its_type.form() == TypeForm::Map && is_made_of(Value::is_object);
        let is_set =
            pair.its_type.apply_key() == Some(ItemKey::WholeValue) && is_made_of(Value::is_array);
        if is_map || (before.is_object() && after.is_object()) {
            self.visit_keys(&pair);
        } else if is_set || (before.is_array() && after.is_array()) {
            self.visit_items(pair);
        } else if let Some(certainty) =
            pair.differs().map(|differs| differs.then_some(())).transpose()
        {
            self.record(pair, certainty, false);
        }
    }

    fn visit_keys(&mut self, map: &Pair<'a>) {
        let keys_of =
            |field: &LiveField<'a>| field.shape().as_object().into_iter().flat_map(Map::keys);
        for key in keys_of(&map.after).chain(keys_of(&map.before)).unique() {
            let is_same = map.before.shape().get(key) == map.after.shape().get(key);
            if !is_same && !is_upkeep(map.before.pointer(), key) {
                self.visit(map.key(key));
            }
        }
    }

    fn visit_items(&mut self, list: Pair<'a>) {
        let (before, after) = (list.before.items(), list.after.items());
        let key = list.its_type.apply_key().unwrap_or(ItemKey::Usual);
        let has_keys = before.iter().chain(after).all(|item| key.of(item).is_some());
        let is_permutation = || ItemKey::WholeValue.pair(after, before).iter().all(Option::is_some);
        if !has_keys && (before.len() != after.len() || is_permutation()) {
            let is_reordered = before.len() == after.len();
            return self.record(list, Ok(()), is_reordered);
        }
        let (in_before, in_wanted) =
            (key.pair(after, before), key.pair(after, list.wanted.as_slice()));
        let owners = list.owners.of_items(before);
        let item = |before: Option<usize>, after: Option<usize>| Pair {
            wanted: after
                .and_then(|at| in_wanted[at])
                .map_or(list.wanted.get("-"), |at| list.wanted.item(at)),
            before: list.before.item(before),
            after: list.after.item(after),
            owners: before.map_or(list.owners.among(|_| false), |at| owners[at].clone()),
            its_type: list.its_type.item(),
        };
        for (position, partner) in in_before.iter().enumerate() {
            self.visit(item(*partner, Some(position)));
        }
        for (position, partner) in reversed(&in_before, before.len()).into_iter().enumerate() {
            if partner.is_none() && !is_restored(&before[position]) {
                self.visit(item(Some(position), None));
            }
        }
        if key != ItemKey::WholeValue && !in_before.iter().flatten().is_sorted() {
            self.record(list, Ok(()), true);
        }
    }

    fn record(&mut self, pair: Pair<'a>, certainty: Known<()>, is_reordered: bool) {
        let Pair { mut wanted, before, after, owners, .. } = pair;
        // A Secret's `stringData` ends up in `data`.
        if self.is_secret && wanted.pointer.parent().is_some_and(|map| map == "/data") {
            wanted = SecretValue::of(&self.manifest, &wanted.key()).field().clone();
        }
        let live = self.live.follow(before.pointer());
        self.found.push(FieldChange {
            wanted,
            live,
            before,
            after,
            owners,
            certainty,
            is_reordered,
        });
    }
}

impl Pair<'_> {
    fn key(&self, key: &str) -> Self {
        Self {
            wanted: self.wanted.get(key),
            before: self.before.get(key),
            after: self.after.get(key),
            owners: self.owners.of_key(key, self.its_type),
            its_type: self.its_type.field(key),
        }
    }

    /// Goes one step down the manifest.
    fn step(&self, token: &str) -> Self {
        let (Value::Array(wanted), Ok(index)) = (self.wanted.value, token.parse()) else {
            return self.key(token);
        };
        let partner_in = |list: &LiveField| ItemKey::Usual.find(wanted, index, list.items());
        let before = self.before.item(partner_in(&self.before));
        let owners = self.owners.of_items(std::slice::from_ref(before.shape())).remove(0);
        Self {
            wanted: self.wanted.item(index),
            before,
            after: self.after.item(partner_in(&self.after)),
            owners,
            its_type: self.its_type.item(),
        }
    }

    /// For two values that are not spelt alike.
    fn differs(&self) -> Known<bool> {
        let after = self.after.shape();
        if *after == UNKNOWN {
            self.after.read()?;
        }
        if self.before.is_digest() {
            return Ok(!self.before.equals(after)?);
        }
        // A snapshot never withholds a blank value.
        let is_blanked = !after.is_null() && !Field::root(after).has_content();
        if is_blanked && self.before.has_content()? {
            return Ok(true);
        }
        self.before.children()?;
        let (before, after) = (Field::root(self.before.shape()), Field::root(after));
        let is_same_number =
            before.value.as_f64().is_some_and(|number| Some(number) == after.value.as_f64());
        let is_same_amount = self.its_type.form() == TypeForm::Quantity
            && Quantity::of(&before).is_some_and(|amount| Some(amount) == Quantity::of(&after));
        Ok(!is_same_number && !is_same_amount)
    }
}

/// Whether the server, a controller or the applier rewrites this key as a matter of course.
fn is_upkeep(map: &Pointer, key: &str) -> bool {
    match map.as_str() {
        "" => matches!(key, "apiVersion" | "status"),
        "/metadata" => !METADATA.contains(&key),
        "/metadata/annotations" => key == keys::LAST_APPLIED || keys::COUNTERS.contains(&key),
        _ => false,
    }
}

/// The keys of `metadata` that an apply can change.
pub const METADATA: [&str; 4] = ["labels", "annotations", "finalizers", "ownerReferences"];
