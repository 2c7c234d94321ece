//! The one model of an apply: what an object holds once the applier has sent its manifest.
//!
//! The result has no defaults yet. Where a snapshot withholds a value that stays, the result
//! withholds it too. Where a snapshot cannot show what happens, the result says `UNKNOWN`.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::comparison::METADATA;
use super::place::{Item, Items, Place};
use crate::catalog::TypeForm;
use crate::changeset::live::object::UNKNOWN;
use crate::changeset::live::ownership::key_of;
use crate::changeset::{Known, Method, Update};
use crate::manifest::{ItemKey, Pointer, keys};

impl<'a> Update<'a> {
    pub(in crate::changeset) fn predict(&self) -> Value {
        self.merged(&self.root(), self.method == Method::Replace).unwrap_or_default()
    }

    /// Whether a live field would go if the manifest held its parent, but not the field.
    pub fn removes_if_omitted(&self, pointer: &Pointer) -> Known<bool> {
        let (mut place, mut is_replaced) = (self.root(), self.method == Method::Replace);
        for token in pointer.tokens() {
            is_replaced |= place.wanted.is_set() && self.replaces(&place);
            place = place.step(&token.decoded());
        }
        Ok(is_replaced || self.removes(&place)?)
    }

    /// What the field holds afterwards, or `None` if it is gone. `is_replaced` means that the
    /// applier writes something around the field as a whole.
    fn merged(&self, place: &Place<'a>, is_replaced: bool) -> Option<Value> {
        let as_it_is = || place.live.is_present().then(|| place.live.shape().clone());
        if place.wanted.is_set() && place.wanted.value == place.live.shape() {
            return as_it_is();
        }
        if self.sends_differences() && !is_replaced && place.wanted.is_set() && !is_metadata(place)
        {
            match place.previous.equals(place.wanted.value) {
                Ok(true) => return as_it_is(),
                Err(_) if !place.wanted.value.is_object() => return Some(UNKNOWN.into()),
                _ => {}
            }
        }
        if self.was_pruned(place) {
            return None;
        }
        let is_replaced = is_replaced || (place.wanted.is_set() && self.replaces(place));
        match place.wanted.value {
            Value::Object(_) => {
                let merged = self.merged_map(place, is_replaced);
                // Server-side apply removes a map with its last field, though the manifest has `{}`.
                let is_emptied = self.method == Method::ServerSide
                    && !is_replaced
                    && has_keys(place.live.shape())
                    && !has_keys(&merged);
                (!is_emptied).then_some(merged)
            }
            Value::Array(_) => Some(self.merged_list(place, is_replaced)),
            Value::Null => self.omitted(place, is_replaced),
            scalar => Some(scalar.clone()),
        }
    }

    /// What becomes of a live field that the manifest lacks, or sets to null.
    fn omitted(&self, place: &Place<'a>, is_replaced: bool) -> Option<Value> {
        let live = place.live.is_present().then(|| place.live.shape())?;
        if self.always_sends(place) && live.is_object() {
            return Some(self.merged_map(place, is_replaced));
        }
        let is_null = place.wanted.pointer.resolve(self.object.value()).is_ok();
        let is_nulled = is_null && (self.method != Method::ServerSide || !live.is_object());
        let goes = if is_replaced || is_nulled { Ok(true) } else { self.removes(place) };
        let has_our_parts = self.method == Method::ServerSide
            && place.owners.managers().any(|manager| self.speaks_for(&manager));
        match (goes, live) {
            (Err(_), _) => Some(UNKNOWN.into()),
            (Ok(true), _) => self.comes_back(place).then(|| live.clone()),
            (Ok(false), Value::Object(_)) if has_our_parts => Some(self.merged_map(place, false)),
            (Ok(false), Value::Array(_)) if has_our_parts && self.has_item_key(place) => {
                Some(self.merged_list(place, false))
            }
            (Ok(false), _) => Some(live.clone()),
        }
    }

    fn merged_map(&self, place: &Place<'a>, is_replaced: bool) -> Value {
        let wanted_keys = place.wanted.value.as_object().into_iter().flat_map(Map::keys);
        let live_keys = place.live.shape().as_object().into_iter().flat_map(Map::keys);
        let drops_other_keys =
            self.is_strategic() && place.its_type.retains_keys() && place.wanted.has_content();
        let mut merged = Map::new();
        for key in wanted_keys.chain(live_keys).unique() {
            let value = if self.is_upkeep(place, key) {
                place.live.shape().get(key).cloned()
            } else {
                self.merged(
                    &place.key(key),
                    is_replaced || (drops_other_keys && !place.wanted.has(key)),
                )
            };
            merged.extend(value.map(|value| (key.clone(), value)));
        }
        merged.into()
    }

    fn merged_list(&self, place: &Place<'a>, is_replaced: bool) -> Value {
        let shown_fields = place.owners.key_fields();
        let key = self.item_key(place).or(shown_fields.as_deref().map(key_of));
        let Items { wanted, left_out } = place.items(key.as_ref().unwrap_or(&ItemKey::Usual));
        let merged =
            |item: &Item<'a>| Some((item.live_position, self.merged(&item.place, is_replaced)?));
        let mut others = left_out.iter().filter(|_| !is_replaced).filter_map(merged).peekable();
        let mut list = Vec::new();
        for (index, item) in wanted.iter().enumerate() {
            // Other items keep their place ahead of the rendered ones that follow them now.
            let next_live = match self.method {
                Method::ServerSide if others.peek().is_some() => {
                    wanted[index..].iter().find_map(|item| item.live_position).or(Some(usize::MAX))
                }
                _ => item.live_position,
            };
            list.extend(others.peeking_take_while(|(position, _)| *position < next_live));
            list.push(merged(item).unwrap_or_default());
        }
        list.into_iter().chain(others).map(|(_, item)| item).collect()
    }

    /// Whether the applier writes this list or map as a whole.
    fn replaces(&self, place: &Place) -> bool {
        match (place.wanted.value, self.method) {
            (Value::Array(_), _) => !self.has_item_key(place),
            (_, Method::ServerSide) => place.owners.is_whole_map(place.its_type),
            _ => self.is_strategic() && place.its_type.is_replaced(),
        }
    }

    fn has_item_key(&self, place: &Place) -> bool {
        let is_shown = self.method == Method::ServerSide && place.owners.key_fields().is_some();
        is_shown || self.item_key(place).is_some()
    }

    fn item_key(&self, place: &Place<'a>) -> Option<ItemKey<'a>> {
        if self.method == Method::ServerSide {
            return place.its_type.apply_key();
        }
        let key = place.its_type.patch_key().filter(|_| self.is_strategic())?;
        // A patch gets items that share a key wrong. `not-as-rendered` reports that.
        let lists = [place.wanted.as_slice(), place.live.items()];
        let is_ambiguous =
            lists.iter().any(|list| !list.iter().map(|item| key.of(item)).all_unique());
        Some(place.its_type.apply_key().filter(|_| is_ambiguous).unwrap_or(key))
    }

    /// Whether the applier takes away a field that the manifest lacks, in a map that it merges.
    fn removes(&self, place: &Place) -> Known<bool> {
        if self.method != Method::ServerSide || self.owners.is_empty() {
            return place.previous.exists();
        }
        // A snapshot cuts ownership where it cuts the object.
        place.live.exists()?;
        // Labels that nobody owns stay, so a map goes key by key.
        let is_by_key = place.its_type.form() == TypeForm::Map && place.live.shape().is_object();
        let is_only_ours = place.owners.managers().all(|manager| self.speaks_for(&manager));
        Ok(!place.owners.is_empty() && is_only_ours && (!is_by_key || place.its_type.is_atomic()))
    }

    /// Whether a field that goes was a default, which the server fills in again. This is for the
    /// defaults that we cannot know: those of an unknown CRD, and those that a snapshot withholds.
    fn comes_back(&self, place: &Place) -> bool {
        let is_withheld = place.live.children().is_err();
        if !is_withheld && (!place.its_type.lacks_schema() || self.owners.is_empty()) {
            return false;
        }
        let has_record = (self.method == Method::ClientSide || self.applier.is_helm())
            && self.previous.is_set().unwrap_or(false);
        if has_record {
            let is_edited =
                place.owners.managers().any(|manager| !self.applier.is_own(manager.name));
            !is_edited && !place.previous.is_set().unwrap_or(true)
        } else {
            !self.owners.is_empty() && place.owners.is_empty()
        }
    }

    /// Whether an unknown CRD drops this field of an embedded `metadata`. The field was applied
    /// before, and is missing though nobody else has edited the object.
    fn was_pruned(&self, place: &Place) -> bool {
        place.its_type.lacks_schema()
            && place.wanted.is_set()
            && place.wanted.pointer.tokens().skip(1).any(|key| key.encoded() == "metadata")
            && !place.live.exists().unwrap_or(true)
            && self.has_editors() == Some(false)
            && place.previous.equals(place.wanted.value).unwrap_or(false)
    }

    /// The applier adds keys of its own to these maps, so it never removes a whole map.
    fn always_sends(&self, place: &Place) -> bool {
        match place.wanted.pointer.as_str() {
            "/metadata/annotations" => true,
            "/metadata/labels" => {
                self.applier.is_helm() || self.applier.adds_marks || self.method == Method::Replace
            }
            _ => false,
        }
    }

    /// Whether `key` of a map belongs to the server or the applier, whatever the manifest says.
    fn is_upkeep(&self, map: &Place, key: &str) -> bool {
        match map.wanted.pointer.as_str() {
            "" => matches!(key, "apiVersion" | "kind" | "status"),
            "/metadata" => !METADATA.contains(&key),
            "/metadata/labels" if key == keys::MANAGED_BY => self.applier.is_helm(),
            "/metadata/labels" | "/metadata/annotations" => {
                let is_rendered_by_choice =
                    key.starts_with("unclobber/") || key.starts_with(keys::HELM_HOOK);
                let is_sent =
                    map.wanted.has(key) && !keys::tracks_document(key) && key != keys::LAST_APPLIED;
                self.applier.is_own_mark(key, &self.live.object)
                    || (keys::is_bookkeeping(key) && !is_rendered_by_choice && !is_sent)
            }
            _ => false,
        }
    }
}

fn has_keys(value: &Value) -> bool {
    value.as_object().is_some_and(|map| !map.is_empty())
}

/// Whether the applier adds keys of its own here or below, so that it differs from its record.
fn is_metadata(place: &Place) -> bool {
    matches!(place.wanted.pointer.as_str(), "" | "/metadata")
}
