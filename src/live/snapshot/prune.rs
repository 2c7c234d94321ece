//! Cuts an object down to what guards read. What is cut says so, and is not simply absent.

use serde_json::{Map, Value, json};

use crate::apply::managers;
use crate::config::{KeepRule, Rule};
use crate::manifest::{
    Field, ITEM_KEYS, Kind, Object, Objects, Pointer, PointerBuf, Trace, WITHHELD, keys, mask,
    patch,
};
use crate::operators::Operators;
use crate::places::{self, KeyKind};

pub struct Pruner<'a> {
    pub operators: &'a Operators,
    pub keep: &'a [KeepRule],
    /// Set for a server-side applier.
    pub field_manager: Option<&'a str>,
}

impl Pruner<'_> {
    /// A live object, with what its appliers recorded.
    pub(super) fn object(&self, object: &Object) -> Value {
        let rivals = managers(object).into_iter().filter(|manager| {
            self.field_manager.is_some_and(|ours| manager.name != ours || !manager.applies)
        });
        let owned = rivals
            .flat_map(|manager| manager.values_beside(object.value()))
            .map(|(field, _)| field.pointer);
        let needed: Vec<_> = self.needed(object).into_iter().chain(owned).collect();
        let mut pruned = reduced(object, &needed);
        let mut records = Objects::default();
        if let Ok(id) = records.push(object.last_applied()) {
            let record = &records[id];
            let shared = needed
                .iter()
                .map(|pointer| Trace::new(object.value(), pointer, record.value()).field.pointer);
            let needed: Vec<_> = self.needed(record).into_iter().chain(shared).collect();
            pruned["metadata"]["annotations"][keys::LAST_APPLIED] =
                reduced(record, &needed).to_string().into();
        }
        if self.field_manager.is_some() {
            pruned["metadata"]["managedFields"] = ownership(object, &pruned);
        }
        pruned
    }

    /// An object as Helm recorded it.
    pub(super) fn record(&self, object: &Object) -> Value {
        reduced(object, &self.needed(object))
    }

    /// One of many, about which little is asked.
    pub(super) fn listed(&self, object: &Object) -> Value {
        let root = object.root();
        let paths = [
            "spec.storageClassName",
            "spec.resources.requests.storage",
            "spec.scaleTargetRef",
            "allowVolumeExpansion",
        ];
        let fields = paths
            .map(|path| root.at(path))
            .into_iter()
            .chain([KeyKind::Annotation.of(&root).get(keys::BETA_STORAGE_CLASS)]);
        let mut listed = identity_of(object);
        let additions =
            fields.filter(Field::is_set).map(|field| patch::set(&field, field.value.clone()));
        patch::apply(&mut listed, additions.collect()).expect("these paths lead through maps");
        listed
    }

    fn needed(&self, object: &Object) -> Vec<PointerBuf> {
        let root = object.root();
        let general = ["spec.replicas", "spec.ordinals", "immutable"].map(|path| root.at(path));
        let mut fields: Vec<Field> =
            general.into_iter().chain(KeyKind::BOTH.map(|kind| kind.of(&root))).collect();
        fields
            .extend(places::immutable_fields(object).into_iter().map(|fixed| root.at(fixed.path)));
        fields.extend(places::ca_bundles(object));
        for claim in places::claims(object, self.operators) {
            let general_spec =
                Some(claim.spec.clone()).filter(|_| !object.identity.kind().is_custom());
            fields.extend(
                claim
                    .class_fields()
                    .into_iter()
                    .chain([claim.size, claim.metadata])
                    .chain(general_spec),
            );
        }
        if object.is(Kind::PVC) {
            fields.push(root.at("status.phase"));
        }
        fields.extend(
            places::pods(object, self.operators)
                .into_iter()
                .flat_map(|pod| pod.containers)
                .map(|container| container.env),
        );
        let services = places::made_services(object, self.operators)
            .into_iter()
            .filter(|service| service.missing_from.is_none());
        for maps in services
            .map(|service| service.maps)
            .chain(places::namespace_maps(object, self.operators))
        {
            fields.extend(maps.iter().map(|(_, map)| map.clone()));
        }
        if object.is(Kind::SECRET) {
            fields.extend(["data", "stringData"].map(|key| root.get(key)));
        }
        let keep = self.keep.iter().filter(|rule| rule.scope().may_cover(object.identity.kind()));
        fields.extend(keep.flat_map(|rule| &rule.paths).flat_map(|path| path.find(&root)));
        fields.into_iter().map(|field| field.pointer).collect()
    }
}

fn identity_of(object: &Object) -> Value {
    let mut metadata = json!({ "name": object.identity.name });
    if let Some(namespace) = object.value()["metadata"].get("namespace") {
        metadata["namespace"] = namespace.clone();
    }
    json!({"apiVersion": object.value()["apiVersion"], "kind": object.value()["kind"], "metadata": metadata})
}

/// What changes with every write is left out, so that a snapshot is repeatable.
fn reduced(object: &Object, needed: &[PointerBuf]) -> Value {
    let needed: Vec<&Pointer> = needed.iter().map(|pointer| &**pointer).collect();
    let mut reduced = identity_of(object);
    for (key, field) in object.root().entries() {
        match key {
            "apiVersion" | "kind" => {}
            "metadata" => {
                let wanted = field.entries().filter(|(_, field)| {
                    needed.iter().any(|pointer| pointer.starts_with(&field.pointer))
                });
                wanted.for_each(|(key, field)| reduced["metadata"][key] = field.value.clone());
            }
            "status" if !object.is(Kind::PVC) => {}
            _ => reduced[key] = only(&field, &needed),
        }
    }
    if let Some(Value::Object(annotations)) = reduced["metadata"].get_mut("annotations") {
        annotations.shift_remove(keys::LAST_APPLIED);
    }
    mask::object(&mut reduced);
    // Its injector rotates it, so a copy would go stale. It is enough that there is one.
    for bundle in
        places::ca_bundles(object).iter().filter(|bundle| places::holds_certificate(bundle.value))
    {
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
    let keys = ITEM_KEYS.into_iter().chain([
        "/port",
        "/containerPort",
        "/protocol",
        "/mountPath",
        "/type",
    ]);
    let keys: Vec<_> = keys.map(|key| item.pointer.concat(Pointer::from_static(key))).collect();
    only(item, &Vec::from_iter(needed.iter().copied().chain(keys.iter().map(|key| &**key))))
}

/// `managedFields`, without times and without the parts that were cut.
fn ownership(object: &Object, pruned: &Value) -> Value {
    let entries = object
        .root()
        .at("metadata.managedFields")
        .items()
        .filter(|entry| entry.value["subresource"] != "status");
    let entry = |Field { value: entry, .. }| json!({"manager": entry["manager"], "operation": entry["operation"], "fieldsV1": cut_like(&entry["fieldsV1"], pruned)});
    let mut entries: Vec<Value> = entries.map(entry).collect();
    entries.sort_by_key(Value::to_string);
    entries.into()
}

fn cut_like(set: &Value, pruned: &Value) -> Value {
    let member = |(name, set): (&String, &Value)| match name.strip_prefix("f:") {
        _ if *pruned == WITHHELD => None,
        Some(key) => Some((name.clone(), cut_like(set, &pruned[key]))),
        // A `v:` member is a value itself.
        None => (!name.starts_with("v:")).then(|| (name.clone(), set.clone())),
    };
    set.as_object().into_iter().flatten().filter_map(member).collect::<Map<_, _>>().into()
}
