//! Every field that an update changes, by the model of its applier. Defaults, other managers'
//! fields that stay, and other spellings of one value are no change.

use itertools::Itertools;
use serde_json::Value;

use super::{Known, LiveField, Method, Update};
use crate::catalog::SecretValue;
use crate::catalog::defaults::{
    has_no_default, is_default, is_derived, is_free_form, is_same, is_unset,
};
use crate::catalog::lists::{Merge, is_replaced, merge_of, retains_keys, second_key};
use crate::manifest::{Field, Kind, Pointer, PointerBuf, keys};

pub struct FieldChange<'a> {
    /// Null if the live field goes. A list item that goes is `-` of its list.
    pub wanted: Field<'a>,
    pub live: LiveField<'a>,
    /// Whether it is sure to change. A snapshot may withhold that.
    pub certainty: Known<()>,
}

#[derive(Clone)]
struct Place<'a> {
    wanted: Field<'a>,
    live: LiveField<'a>,
    previous: LiveField<'a>,
    /// It is in something that is written whole, so that whatever the object lacks here goes.
    is_replaced: bool,
}

struct Walk<'a, 'u> {
    update: &'u Update<'a>,
    kind: Kind<'a>,
    /// Only the way here, and what is below, is looked at.
    within: &'u Pointer,
    found: Vec<FieldChange<'a>>,
}

impl<'a> Update<'a> {
    pub fn field_changes(&self, within: &Pointer) -> Vec<FieldChange<'a>> {
        let mut walk =
            Walk { update: self, kind: self.object.identity.kind(), within, found: Vec::new() };
        walk.visit(Place {
            wanted: self.object.root(),
            live: self.live.root(),
            previous: self.previous.clone(),
            is_replaced: self.method == Method::Replace,
        });
        walk.found
    }

    /// Who has written a live field, or something in it, if that was not the applier.
    pub fn editor_of(&self, live: &LiveField) -> Option<&'a str> {
        let mut others = self.managers.iter().filter(|it| !self.applier.is_own(it.name));
        others.find(|manager| manager.reach(live.pointer()).is_some()).map(|manager| manager.name)
    }

    /// `None` if live state does not show who has written what.
    pub fn has_editors(&self) -> Option<bool> {
        let has_one = self.managers.iter().any(|manager| !self.applier.is_own(manager.name));
        (!self.managers.is_empty()).then_some(has_one)
    }

    /// Whether a live field is wholly another manager's, and was never the chart's.
    pub fn is_foreign(&self, live: &LiveField) -> Known<bool> {
        let pointer = live.pointer();
        let reaches = || self.managers.iter().filter_map(|it| Some((it.name, it.reach(pointer)?)));
        // Whoever edits an atomic list owns all of it, the chart's items too.
        let is_in_atomic = reaches().any(|(_, depth)| depth < pointer.count());
        Ok(!(reaches().any(|(name, _)| self.applier.is_own(name))
            || is_in_atomic && self.previous.trace(self.live.object.value(), pointer).is_set()?))
    }
}

impl<'a> Place<'a> {
    fn get(&self, key: &str) -> Self {
        let (wanted, live, previous) =
            (self.wanted.get(key), self.live.get(key), self.previous.get(key));
        Self { wanted, live, previous, is_replaced: self.is_replaced }
    }
}

impl<'a> Walk<'a, '_> {
    fn visit(&mut self, place: Place<'a>) {
        let pointer = place.live.pointer();
        if !pointer.starts_with(self.within) && !self.within.starts_with(pointer) {
            return;
        }
        let certainty = match self.changes(&place) {
            Ok(false) => return,
            result => result.map(drop),
        };
        self.found.push(FieldChange { wanted: place.wanted, live: place.live, certainty });
    }

    /// Whether the place changes as a whole. Changes further down are recorded on the way.
    fn changes(&mut self, place: &Place<'a>) -> Known<bool> {
        let Place { wanted, live, previous, .. } = place;
        if wanted.has_content() && live.shape() == wanted.value && live.read().is_ok() {
            return Ok(false);
        }
        if self.update.sends_differences()
            && !place.is_replaced
            && wanted.is_set()
            && previous.equals(wanted.value)?
        {
            return Ok(false);
        }
        let is_on_the_way = !live.pointer().starts_with(self.within);
        if !live.is_set()? && !is_on_the_way {
            // What was applied, and what nobody has taken out, has been pruned by the CRD's schema.
            let is_pruned = self.kind.is_custom()
                && self.update.has_editors() == Some(false)
                && live.pointer().as_str().contains("/metadata/")
                && previous.equals(wanted.value).unwrap_or(false);
            return Ok(!is_pruned && self.says_something(wanted));
        }
        match wanted.value {
            Value::Object(_) => self.visit_keys(place),
            Value::Array(_) => self.visit_items(place),
            Value::Null
                if is_on_the_way || is_free_form(live.pointer()) && !self.is_dropped(place)? =>
            {
                self.visit_keys(&Place { is_replaced: self.is_dropped(place)?, ..place.clone() })
            }
            Value::Null if self.is_dropped(place)? => self.loses_something(place),
            Value::Null if self.update.method == Method::ServerSide => self.visit_owned(place),
            Value::Null => Ok(false),
            _ if is_unset(self.kind, wanted) => self.loses_something(place),
            _ if live.is_digest() => Ok(!live.equals(wanted.value)?),
            _ => {
                Ok(!live.has_content()? && wanted.has_content() || !is_same(wanted, &live.read()?))
            }
        }
    }

    fn says_something(&self, wanted: &Field) -> bool {
        let is_open = wanted.value.is_object() && wanted.has_content() && !self.kind.is_custom();
        if is_open {
            return wanted.children().any(|child| self.says_something(&child));
        }
        !is_unset(self.kind, wanted)
    }

    fn visit_keys(&mut self, place: &Place<'a>) -> Known<bool> {
        let Place { wanted, live, .. } = place;
        let live_keys = match live.keys() {
            Err(_) if wanted.pointer == "/metadata" => METADATA.into(),
            Err(_) if !live.pointer().starts_with(self.within) => Vec::new(),
            keys => keys?,
        };
        let way = self.within.strip_prefix(live.pointer()).and_then(Pointer::first);
        let way = way.as_ref().map(|key| key.decoded());
        let is_patch = self.update.method == Method::ClientSide;
        let is_whole = is_patch
            && wanted.is_set()
            && (retains_keys(self.kind, &wanted.pointer)
                || is_replaced(self.kind, &wanted.pointer));
        let place = Place { is_replaced: place.is_replaced || is_whole, ..place.clone() };
        let is_secret = self.kind == Kind::SECRET && wanted.pointer.is_root();
        let keys = wanted.entries().map(|(key, _)| key).chain(live_keys).chain(way.as_deref());
        for key in keys.chain(is_secret.then_some("data")).unique() {
            match key {
                "stringData" if is_secret => {}
                "data" if is_secret => self.visit_secret_data(&place.get(key)),
                _ if self.is_ignored(wanted, key) => {}
                _ if way.as_ref().is_some_and(|way| way != key) => {}
                _ => self.visit(place.get(key)),
            }
        }
        Ok(false)
    }

    /// What the server and the applier keep for themselves.
    fn is_ignored(&self, map: &Field, key: &str) -> bool {
        match map.pointer.as_str() {
            "" => matches!(key, "apiVersion" | "kind" | "status"),
            "/metadata" => !METADATA.contains(&key),
            "/metadata/labels" if key == keys::MANAGED_BY => self.update.applier.is_helm(),
            "/metadata/labels" | "/metadata/annotations" => {
                let is_ours = key.starts_with("unclobber/") || key.starts_with(keys::HELM_HOOK);
                keys::is_bookkeeping(key)
                    && !is_ours
                    && (!map.has(key) || keys::tracks_document(key) || key == keys::LAST_APPLIED)
            }
            _ => key == "status" && map.pointer.as_str().starts_with("/spec/volumeClaimTemplates"),
        }
    }

    fn visit_secret_data(&mut self, data: &Place<'a>) {
        if !data.live.pointer().starts_with(self.within) {
            return;
        }
        let root = self.update.object.root();
        let rendered = ["data", "stringData"].into_iter().flat_map(|map| root.get(map).entries());
        let live_keys = match data.live.keys() {
            Ok(keys) => keys,
            Err(unknown) => {
                let (wanted, live) = (data.wanted.clone(), data.live.clone());
                return self.found.push(FieldChange { wanted, live, certainty: Err(unknown) });
            }
        };
        let is_dropped = !data.wanted.is_set() && self.is_dropped(data).unwrap_or(false);
        for key in rendered.map(|(key, _)| key).chain(live_keys).unique() {
            let (value, place) = (SecretValue::of(&root, key), data.get(key));
            if !value.field().is_set() {
                self.visit(Place { is_replaced: place.is_replaced || is_dropped, ..place });
                continue;
            }
            let certainty = match self.update.live.secret_value(key) {
                Ok(live) if live == value.bytes() => continue,
                // What a snapshot withholds is never blank.
                Err(_) if !value.field().has_content() => Ok(()),
                live => live.map(drop),
            };
            self.found.push(FieldChange {
                wanted: value.field().clone(),
                live: place.live,
                certainty,
            });
        }
    }

    fn visit_items(&mut self, place: &Place<'a>) -> Known<bool> {
        let merge = merge_of(self.kind, &place.wanted.pointer);
        let is_replaced = place.is_replaced || merge == Merge::Atomic && !self.is_shared(place);
        let (wanted, live) = (place.wanted.items().collect_vec(), place.live.children()?);
        let previous = place.previous.children().unwrap_or_default();
        let is_named = |item: &Field| item.get("name").is_set();
        let merge = match merge {
            Merge::Atomic if !wanted.is_empty() && wanted.iter().all(is_named) => Merge::By("name"),
            other => other,
        };
        if merge == Merge::Atomic
            && wanted.len() != live.len()
            && self.within.count() <= place.live.pointer().count()
        {
            return if wanted.is_empty() { self.loses_something(place) } else { Ok(true) };
        }
        let mut unmatched = live.iter().enumerate().collect_vec();
        let mut order = Vec::new();
        for (index, item) in wanted.iter().enumerate() {
            let is_it = |at, other: &LiveField| match merge {
                Merge::Atomic => at == index,
                Merge::Set => other.equals(item.value).unwrap_or(false),
                Merge::By(key) => has_keys_of(other.shape(), item, key),
            };
            let found = unmatched.iter().position(|(at, other)| is_it(*at, other));
            let found = found.map(|found| unmatched.remove(found));
            order.extend(found.map(|(at, _)| at));
            let live = found.map_or_else(|| place.live.get("-"), |(_, live)| live.clone());
            // Most lists keep their order, so the search starts at the same index.
            let mut others = previous.iter().enumerate().cycle().skip(index).take(previous.len());
            let previous = others.find(|(at, other)| is_it(*at, other));
            let previous = previous.map_or_else(|| place.previous.get("-"), |(_, it)| it.clone());
            self.visit(Place { wanted: item.clone(), live, previous, is_replaced });
        }
        for (_, live) in unmatched {
            let previous = place
                .previous
                .trace(place.live.shape(), &PointerBuf::from_tokens(live.pointer().last()));
            let previous = match (merge, live.read()) {
                (Merge::By(key), Ok(item)) => {
                    find(&place.previous, |it| has_keys_of(it.shape(), &item, key))
                }
                (Merge::Set, Ok(item)) => {
                    find(&place.previous, |it| it.equals(item.value).unwrap_or(false))
                }
                _ => previous,
            };
            self.visit(Place {
                wanted: place.wanted.get("-"),
                live: live.clone(),
                previous,
                is_replaced,
            });
        }
        Ok(!order.is_sorted() && merge != Merge::Set)
    }

    /// Whether server-side apply merges a custom resource's list by key.
    fn is_shared(&self, place: &Place) -> bool {
        let first = place.live.pointer().with_trailing_token(0);
        self.update.method == Method::ServerSide
            && self.update.managers.iter().any(|it| it.reach(&first) == Some(first.count()))
    }

    /// Whether a live field goes as a whole, where the object lacks it or holds null.
    fn is_dropped(&self, place: &Place) -> Known<bool> {
        let Place { wanted, live, previous, is_replaced } = place;
        let (update, pointer) = (self.update, live.pointer());
        let is_null = wanted.pointer.resolve(update.object.value()).is_ok();
        if update.method != Method::ServerSide || update.managers.is_empty() {
            // The applier adds keys of its own, so it always sends these maps.
            let is_sent = pointer == "/metadata/annotations" && update.method != Method::Replace
                || pointer == "/metadata/labels" && update.applier.is_helm();
            return Ok(*is_replaced || !is_sent && (is_null || previous.exists()?));
        }
        let reaches = || update.managers.iter().filter_map(|it| Some((it, it.reach(pointer)?)));
        let is_atomic = reaches().any(|(_, depth)| depth < pointer.count());
        let is_ours = reaches().next().is_some() && reaches().all(|(it, _)| update.speaks_for(it));
        let is_metadata = pointer.as_str().starts_with("/metadata") && is_free_form(pointer);
        Ok(*is_replaced
            || is_atomic
            || !is_metadata && (is_ours || is_null && !live.shape().is_object()))
    }

    /// Server-side apply takes the applier's own fields out of what it shares with others.
    fn visit_owned(&mut self, place: &Place<'a>) -> Known<bool> {
        let update = self.update;
        let mut ours = update.managers.iter().filter(|it| update.speaks_for(it));
        match place.live.shape() {
            _ if !ours.any(|manager| manager.reach(place.live.pointer()).is_some()) => Ok(false),
            Value::Array(_) => self.visit_items(place),
            _ => self.visit_keys(place),
        }
    }

    /// Whether the server will not put the same back, once the field is gone.
    fn loses_something(&self, place: &Place) -> Known<bool> {
        let Place { live, previous, .. } = place;
        let (update, pointer) = (self.update, live.pointer());
        if has_no_default(update.object, pointer) {
            return live.has_content();
        }
        let keeps_one = update.method == Method::ClientSide || update.applier.is_helm();
        let has_record = keeps_one && update.previous.is_set()?;
        let was_written = if has_record {
            previous.is_set()? || update.editor_of(live).is_some()
        } else {
            update.managers.is_empty()
                || update.managers.iter().any(|it| it.reach(pointer).is_some())
        };
        if !was_written || is_derived(self.kind, pointer) && !previous.has_content()? {
            return Ok(false);
        }
        if live.is_digest() {
            return Ok(true);
        }
        let children = live.children()?;
        if children.is_empty() {
            let field = live.read()?;
            return Ok(!is_unset(self.kind, &field) && !is_default(self.kind, &field));
        }
        let losses = children.into_iter().filter_map(|live| {
            let key = live.pointer().last()?.decoded().into_owned();
            let map = Field { pointer: pointer.to_buf(), value: &Value::Null };
            let child = Place { live, ..place.get(&key) };
            let loss = (!self.is_ignored(&map, &key)).then(|| self.loses_something(&child));
            loss.filter(|loss| !matches!(loss, Ok(false)))
        });
        losses.find_or_first(Result::is_ok).unwrap_or(Ok(false))
    }
}

pub(super) const METADATA: [&str; 4] = ["labels", "annotations", "finalizers", "ownerReferences"];

fn find<'a>(list: &LiveField<'a>, is_it: impl Fn(&LiveField) -> bool) -> LiveField<'a> {
    list.children().unwrap_or_default().into_iter().find(is_it).unwrap_or_else(|| list.get("-"))
}

/// Whether `other` is the same list item as `item`.
pub(super) fn has_keys_of(other: &Value, item: &Field, key: &str) -> bool {
    let agrees = |(key, default): (&str, Value)| {
        let or_default =
            |value: &Value| if value.is_null() { default.clone() } else { value.clone() };
        or_default(&other[key]) == or_default(item.get(key).value)
    };
    [(key, Value::Null)].into_iter().chain(second_key(key)).all(agrees)
}
