//! Cuts live state down to what guards read. What is cut says so, and is not simply absent.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::catalog::{Type, View, ca_bundles, holds_certificate, no_objects, references};
use crate::changeset::live::ownership::{Manager, Owners, item_in};
use crate::changeset::live::state::LiveRelease;
use crate::changeset::live::unknown::DoWithout;
use crate::changeset::transitions::change_set::ChangeSet;
use crate::changeset::{Applier, Live, Method, Query, StoredRelease};
use crate::manifest::{Field, Kind, Object, Pointer, PointerBuf, Trace, USUAL_KEYS, keys};
use crate::masking::mask::{self, WITHHELD};
use crate::masking::{Masker, Secrecy, digest};

/// The keys of `metadata` that are absent from a snapshot only if the object lacks them.
pub const ALWAYS_RECORDED: [&str; 4] = ["name", "namespace", "labels", "annotations"];

/// The fields that guards read of one object.
pub struct Wanted {
    pub all: Vec<PointerBuf>,
    /// A guard copies these, so a digest will not do.
    pub copied: Vec<PointerBuf>,
    /// These name a folder, so they are stored even if they are env values.
    pub folders: Vec<PointerBuf>,
}

/// What guards read of an object, when it is an answer to the query.
type Reads<'a> = &'a dyn Fn(&Query, &Object) -> Wanted;

struct Redactor<'a> {
    changes: &'a ChangeSet,
    view: View<'a>,
    reads: Reads<'a>,
    masker: &'a Masker<'a>,
}

impl ChangeSet {
    /// Each answer that was read, by its query's text.
    pub fn redacted(
        &self,
        view: View,
        reads: Reads,
        masker: &Masker,
    ) -> BTreeMap<String, Vec<Value>> {
        let redactor = Redactor { changes: self, view, reads, masker };
        let mut sought = BTreeMap::new();
        for (query, answer) in &self.state.objects {
            let (Query::Objects { .. }, Ok(found)) = (query, answer) else { continue };
            let found = found.iter().map(|live| redactor.live(query, live));
            sought.insert(query.to_string(), found.collect());
        }
        if let Some((query, Ok(release))) = &self.state.release {
            sought.insert(
                query.to_string(),
                release.iter().map(|release| redactor.release(release)).collect(),
            );
        }
        sought
    }
}

impl Redactor<'_> {
    fn live(&self, query: &Query, live: &Live) -> Value {
        let (object, needed) = (&live.object, self.needed_in(query, &live.object));
        if query.is_list() {
            return self.reduced(object, &needed);
        }
        let server_side = self.server_side_applier(object);
        let mut redacted = self.reduced(object, &needed);
        if let Value::Object(mut record) = live.last_applied.clone() {
            record.extend(["apiVersion", "kind"].map(|key| (key.into(), redacted[key].clone())));
            let mut records = no_objects(None);
            let record = match records.push(record.into()) {
                Ok(id) => self.record(&records[id], Some((object, &needed))),
                Err(_not_an_object) => WITHHELD.into(),
            };
            redacted["metadata"]["annotations"][keys::LAST_APPLIED] = record.to_string().into();
        }
        let mut entries = ownership(object, &redacted);
        // Without the fields of other appliers it cannot show what a server-side one would meet.
        entries.extend((server_side.is_none()).then(|| json!({"manager": WITHHELD})));
        if server_side.is_some() || entries.len() > 1 {
            redacted["metadata"]["managedFields"] = entries.into();
        }
        redacted
    }

    /// What the guards declare, and what others than the applier own.
    fn needed_in(&self, query: &Query, object: &Object) -> Vec<PointerBuf> {
        let server_side = self.server_side_applier(object);
        let is_rival = |manager: &Manager| match &server_side {
            _ if query.is_list() => false,
            Some(ours) => manager.name != ours.field_manager || !manager.applies,
            None => !self.changes.applier.is_own(manager.name),
        };
        let owned =
            Owners::of(object).values_beside(&object.root(), &object.root(), Type::of(object));
        let of_rivals = owned.into_iter().filter(|owned| is_rival(&owned.manager));
        (self.reads)(query, object)
            .all
            .into_iter()
            .chain(of_rivals.map(|owned| owned.live.pointer))
            .collect()
    }

    /// Argo CD may be the one to use the snapshot, so its sync options always count.
    fn server_side_applier(&self, object: &Object) -> Option<Applier> {
        let applier = &self.changes.applier;
        let desired = self.changes.rendered(&object.identity).map(|id| &self.view.objects[id]);
        let own = desired.and_then(|desired| applier.by_sync_options(desired, Some(object)));
        [applier.clone()]
            .into_iter()
            .chain(own)
            .find(|applier| applier.method == Some(Method::ServerSide))
    }

    fn release(&self, release: &LiveRelease) -> Value {
        let record = |previous: &Live| {
            let query = Query::of(&previous.object);
            let live = self
                .changes
                .state
                .answer(query.clone())
                .if_known("less is then stored")
                .and_then(<[_]>::first);
            let needed = live.map(|live| self.needed_in(&query, &live.object)).unwrap_or_default();
            self.record(&previous.object, live.map(|live| (&live.object, &*needed)))
        };
        json!(StoredRelease {
            namespace: release.namespace.clone(),
            server_side: release.is_server_side,
            pending: false,
            values: Vec::new(),
            objects: release.objects.values().map(|previous| record(previous)).collect(),
        })
    }

    /// An object as its applier recorded it, also at the places that are needed in the live one.
    fn record(&self, record: &Object, live: Option<(&Object, &[PointerBuf])>) -> Value {
        let mut needed = (self.reads)(&Query::of(record), record).all;
        if let Some((live, pointers)) = live {
            let trace = |pointer: &PointerBuf| Trace::new(live.value(), pointer, record.value());
            needed.extend(pointers.iter().map(|pointer| trace(pointer).field.pointer));
        }
        self.reduced(record, &needed)
    }

    /// What a diff would mask is withheld here too.
    fn reduced(&self, object: &Object, needed: &[PointerBuf]) -> Value {
        let mut reduced = reduced(object, needed);
        let Wanted { copied, folders, .. } = (self.reads)(&Query::of(object), object);
        for folder in folders.iter().map(|pointer| object.root().follow(pointer)) {
            if folder.str().is_some()
                && *Field::root(&reduced).follow(&folder.pointer).value == WITHHELD
            {
                _ = folder.pointer.assign(&mut reduced, folder.value.clone());
            }
        }
        // The name of a Secret can stand under a key such as `passwordSecret`.
        let names = references(object, self.view.catalog);
        let by_name = self.masker.by_name(object.value());
        let mut replacements = Vec::new();
        for field in Field::root(&reduced).descendants() {
            let Some(text) = field.text().filter(|text| !text.is_empty() && text != WITHHELD)
            else {
                continue;
            };
            let is_named_as_secret = *Field::root(&by_name).follow(&field.pointer).value
                == WITHHELD
                && !is_a_selector(&field.pointer)
                && !names.iter().any(|name| field.pointer.starts_with(&name.field.pointer));
            let is_compared = is_only_compared(object, &field.pointer)
                && !copied.iter().any(|copied| field.pointer.starts_with(copied));
            let secrecy =
                if is_named_as_secret { Secrecy::Whole } else { self.masker.secrecy(&text) };
            let stored = match secrecy {
                Secrecy::None if !is_compared => continue,
                Secrecy::Whole if !is_compared => WITHHELD.into(),
                _ => digest::of(&text, secrecy),
            };
            replacements.push((field.pointer, stored));
        }
        for (pointer, stored) in replacements {
            _ = pointer.assign(&mut reduced, stored);
        }
        reduced
    }
}

/// Arguments and the values of a ConfigMap can be secret, and guards only compare them.
fn is_only_compared(object: &Object, pointer: &Pointer) -> bool {
    let Some(holder) = pointer.parent() else { return false };
    let is_data = object.is(Kind::CONFIG_MAP) && matches!(holder.as_str(), "/data" | "/binaryData");
    is_data || holder.last().is_some_and(|key| matches!(key.encoded(), "args" | "command"))
}

/// The labels of pods and the selectors for them are public, and guards need them whole.
fn is_a_selector(pointer: &Pointer) -> bool {
    let holder = pointer.parent().map_or("", Pointer::as_str).to_lowercase();
    holder != "/metadata/labels" && (holder.ends_with("labels") || holder.ends_with("selector"))
}

/// The status and the metadata that no one needs change with every write. They leave no trace, so
/// that a snapshot is repeatable.
fn reduced(object: &Object, needed: &[PointerBuf]) -> Value {
    let identity = ["/metadata/name", "/metadata/namespace"].map(Pointer::from_static);
    let needed: Vec<&Pointer> = needed.iter().map(|pointer| &**pointer).chain(identity).collect();
    let (root, metadata) = (object.root(), object.root().get("metadata"));
    let mut reduced =
        json!({"apiVersion": root.value["apiVersion"], "kind": root.value["kind"], "metadata": {}});
    for key in ALWAYS_RECORDED.into_iter().filter(|key| metadata.has(key)) {
        reduced["metadata"][key] = only(&metadata.get(key), &needed);
    }
    for (key, field) in root
        .entries()
        .filter(|(key, _)| !matches!(*key, "apiVersion" | "kind" | "metadata" | "status"))
    {
        reduced[key] = only(&field, &needed);
    }
    for pointer in &needed {
        match &Vec::from_iter(pointer.tokens().map(|key| key.decoded().into_owned()))[..] {
            [first, ..] if first == "status" => reduced[first] = only(&root.get(first), &needed),
            [first, key, ..] if first == "metadata" && !ALWAYS_RECORDED.contains(&&**key) => {
                reduced[first][key] = only(&metadata.get(key), &needed);
            }
            _ => {}
        }
    }
    if let Some(Value::Object(annotations)) = reduced["metadata"].get_mut("annotations") {
        annotations.shift_remove(keys::LAST_APPLIED);
    }
    mask::object(&mut reduced);
    // Its injector rotates it, so a copy would go stale. It is enough that there is one.
    for bundle in ca_bundles(object).iter().filter(|bundle| holds_certificate(bundle.value)) {
        bundle
            .pointer
            .resolve_mut(&mut reduced)
            .into_iter()
            .for_each(|value| *value = WITHHELD.into());
    }
    reduced
}

fn only(field: &Field, needed: &[&Pointer]) -> Value {
    let below: Vec<&Pointer> =
        needed.iter().copied().filter(|pointer| pointer.starts_with(&field.pointer)).collect();
    if !field.has_content() || below.contains(&&*field.pointer) {
        return field.value.clone();
    }
    match field.value {
        _ if below.is_empty() => WITHHELD.into(),
        Value::Object(_) => {
            field.entries().map(|(key, child)| (key, only(&child, &below))).collect()
        }
        Value::Array(_) => field.items().map(|item| with_its_key(&item, &below)).collect(),
        other => other.clone(),
    }
}

/// An item keeps what tells it from the others: its name, or a port's number.
fn with_its_key(item: &Field, needed: &[&Pointer]) -> Value {
    let others = ["/port", "/containerPort", "/protocol", "/type"];
    let keys = USUAL_KEYS.into_iter().chain(others);
    let keys: Vec<_> = keys.map(|key| item.pointer.concat(Pointer::from_static(key))).collect();
    only(item, &Vec::from_iter(needed.iter().copied().chain(keys.iter().map(|key| &**key))))
}

/// `managedFields`, without times and without the parts that were cut.
fn ownership(object: &Object, redacted: &Value) -> Vec<Value> {
    let entries = object
        .root()
        .at("metadata.managedFields")
        .items()
        .filter(|entry| entry.value["subresource"] != "status");
    let entry = |Field { value: entry, .. }| json!({"manager": entry["manager"], "operation": entry["operation"], "fieldsV1": cut_like(&entry["fieldsV1"], redacted)});
    let mut entries: Vec<Value> = entries.map(entry).collect();
    entries.sort_by_key(Value::to_string);
    entries
}

fn cut_like(set: &Value, redacted: &Value) -> Value {
    let member = |(name, set): (&String, &Value)| match name.strip_prefix("f:") {
        _ if *redacted == WITHHELD => None,
        Some(key) => Some((name.clone(), cut_like(set, &redacted[key]))),
        // A `v:` member is a value itself.
        None if name.starts_with("v:")
            && !item_in(name)
                .is_some_and(|item| Field::root(redacted).as_slice().contains(&item)) =>
        {
            None
        }
        None => Some((name.clone(), set.clone())),
    };
    set.as_object().into_iter().flatten().filter_map(member).collect::<Map<_, _>>().into()
}
