//! Cuts live state down to what guards read. What is cut says so, and is not simply absent.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::ownership::{Manager, Owners, item_in};
use super::state::Release;
use super::{Applier, ChangeSet, Live, Method, Query, StoredRelease};
use crate::catalog::{Type, ca_bundles, holds_certificate, no_objects};
use crate::manifest::mask::{self, WITHHELD};
use crate::manifest::{
    Field, Kind, Masker, Object, Objects, Pointer, PointerBuf, Trace, USUAL_KEYS, keys,
};

/// The keys of `metadata` that are absent from a snapshot only if the object lacks them.
pub const ALWAYS_RECORDED: [&str; 4] = ["name", "namespace", "labels", "annotations"];

/// The fields that guards read in an answer to a query.
type Needed<'a> = &'a dyn Fn(&Query, &Object) -> Vec<PointerBuf>;

/// The fields that a guard copies, so that a digest will not do.
type Pinned<'a> = &'a dyn Fn(&Object) -> Vec<PointerBuf>;

struct Redactor<'a> {
    changes: &'a ChangeSet,
    objects: &'a Objects,
    needed: Needed<'a>,
    pinned: Pinned<'a>,
    masker: &'a Masker<'a>,
}

impl ChangeSet {
    /// Each answer that was read, by its query's text.
    pub fn redacted(
        &self,
        objects: &Objects,
        needed: Needed,
        pinned: Pinned,
        masker: &Masker,
    ) -> BTreeMap<String, Vec<Value>> {
        let redactor = Redactor { changes: self, objects, needed, pinned, masker };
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
            let record = records
                .push(record.into())
                .map(|id| self.record(&records[id], Some((object, &needed))));
            redacted["metadata"]["annotations"][keys::LAST_APPLIED] =
                record.unwrap_or(WITHHELD.into()).to_string().into();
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
        (self.needed)(query, object)
            .into_iter()
            .chain(of_rivals.map(|owned| owned.live.pointer))
            .collect()
    }

    /// Argo CD may be the one to use the snapshot, so its sync options always count.
    fn server_side_applier(&self, object: &Object) -> Option<Applier> {
        let applier = &self.changes.applier;
        let desired = self.changes.rendered(&object.identity).map(|id| &self.objects[id]);
        let own = desired.and_then(|desired| applier.by_sync_options(desired, Some(object)));
        [applier.clone()]
            .into_iter()
            .chain(own)
            .find(|applier| applier.method == Some(Method::ServerSide))
    }

    fn release(&self, release: &Release) -> Value {
        let record = |previous: &Live| {
            let query = Query::of(&previous.object);
            let live = self.changes.state.answer(query.clone()).ok().and_then(<[_]>::first);
            let needed = live.map(|live| self.needed_in(&query, &live.object)).unwrap_or_default();
            self.record(&previous.object, live.map(|live| (&live.object, &*needed)))
        };
        json!(StoredRelease {
            namespace: release.namespace.clone(),
            server_side: release.is_server_side,
            pending: false,
            objects: release.objects.values().map(|previous| record(previous)).collect(),
        })
    }

    /// An object as its applier recorded it, also at the places that are needed in the live one.
    fn record(&self, record: &Object, live: Option<(&Object, &[PointerBuf])>) -> Value {
        let mut needed = (self.needed)(&Query::of(record), record);
        if let Some((live, pointers)) = live {
            let trace = |pointer: &PointerBuf| Trace::new(live.value(), pointer, record.value());
            needed.extend(pointers.iter().map(|pointer| trace(pointer).field.pointer));
        }
        self.reduced(record, &needed)
    }

    /// Arguments and the values of a ConfigMap can be secret, and guards only compare them.
    fn reduced(&self, object: &Object, needed: &[PointerBuf]) -> Value {
        let (mut reduced, pinned) = (reduced(object, needed), (self.pinned)(object));
        let holds_texts = |field: &Field| match &*field.key() {
            "data" | "binaryData" => object.is(Kind::CONFIG_MAP) && field.pointer.count() == 1,
            key => matches!(key, "args" | "command"),
        };
        let texts = Field::root(&reduced)
            .descendants()
            .filter(holds_texts)
            .flat_map(|holder| holder.children());
        let with_a_secret = Field::root(&reduced)
            .descendants()
            .filter(|field| field.str().is_some_and(|text| self.masker.has_a_secret(text)));
        let digests: Vec<_> = texts
            .filter(|text| text.has_content() && *text.value != WITHHELD)
            .filter(|text| !pinned.iter().any(|pinned| text.pointer.starts_with(pinned)))
            .chain(with_a_secret)
            .filter_map(|text| Some((mask::digest(text.str()?), text.pointer)))
            .collect();
        for (digest, pointer) in digests {
            _ = pointer.assign(&mut reduced, digest);
        }
        reduced
    }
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
