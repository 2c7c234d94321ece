//! One object over its live version. Guards ask this what the apply does to a field.

pub mod comparison;
pub mod live_claim;
mod place;
#[expect(clippy::disallowed_methods, reason = "it writes `UNKNOWN` where it cannot tell")]
mod prediction;

use std::cell::OnceCell;

use json_patch::PatchOperation;
use serde_json::Value;

use super::live::ownership::{Manager, OwnedValue, Owners};
use super::{Applier, Cause, Known, Live, LiveField, Method, Tool, any_is_true};
use crate::catalog::{Type, as_stored, settle_update};
use crate::manifest::{Field, Kind, Object, Pointer, Tracer, keys, patch};
use comparison::{Comparison, FieldChange, Pair};
use place::Place;

pub struct Update<'a> {
    pub object: &'a Object,
    pub live: &'a Live,
    pub method: Method,
    pub its_type: Type<'a>,
    pub(in crate::changeset) applier: &'a Applier,
    /// What the applier recorded of its last run: Helm's manifest, or last-applied.
    pub(in crate::changeset) previous: LiveField<'a>,
    pub(in crate::changeset) owners: Owners<'a>,
    /// The object that the dry run has returned.
    pub(in crate::changeset) reply: Option<&'a Live>,
    pub(in crate::changeset) outcome: &'a OnceCell<UpdateResult>,
    pub(in crate::changeset) tracer: Tracer,
    pub(in crate::changeset) is_taken_by_an_install: bool,
}

/// The object on both sides of the apply. It is worked out on first use.
pub(in crate::changeset) enum UpdateResult {
    /// The apply leaves every value as it is spelt now.
    Identical,
    /// Both are as the server stores them, with their defaults.
    Different { before: Value, after: Value },
}

impl<'a> Update<'a> {
    /// The live field at the place of one of the object's.
    pub fn live_at(&self, pointer: &Pointer) -> LiveField<'a> {
        self.trace(self.object, pointer, &self.live.root())
    }

    /// What the applier's record holds at the place of one of the object's fields.
    pub fn previous_at(&self, pointer: &Pointer) -> LiveField<'a> {
        self.trace(self.object, pointer, &self.previous)
    }

    fn trace(&self, from: &'a Object, pointer: &Pointer, to: &LiveField<'a>) -> LiveField<'a> {
        to.follow(&self.tracer.trace(from.value(), pointer, to.shape()).field.pointer)
    }

    /// What one of the object's fields will hold. Null if the field will be absent.
    pub fn after(&self, pointer: &Pointer) -> Known<&'a Value> {
        if !self.object.root().follow(pointer).is_set() && self.method != Method::Replace {
            self.live_at(pointer).exists()?;
        }
        Ok(self.trace(self.object, pointer, &self.sides().1).read()?.value)
    }

    /// Each change at and below one of the object's fields.
    pub fn field_changes(&self, within: &Pointer) -> Vec<FieldChange<'a>> {
        if let UpdateResult::Identical = self.outcome() {
            return Vec::new();
        }
        let (before, after) = self.sides();
        let Place { wanted, live, owners, its_type, .. } = self.root();
        Comparison::run(Pair { wanted, before, after, owners, its_type }, live, within)
    }

    /// Whether anything changes at or below one of the object's fields.
    pub fn changes(&self, pointer: &Pointer) -> Known<bool> {
        let changes = self.field_changes(pointer).into_iter();
        any_is_true(changes.map(|change| change.certainty.map(|()| true)))
    }

    /// Puts the live value back into each of `fields` that would change.
    pub fn restore(&self, fields: &[Field]) -> Known<Vec<PatchOperation>> {
        let mut fix = Vec::new();
        for field in fields {
            if self.changes(&field.pointer)? {
                fix.push(match self.live_at(&field.pointer).read()?.value {
                    Value::Null => patch::remove(field),
                    live => patch::set(field, live.clone()),
                });
            }
        }
        Ok(fix)
    }

    /// Whether the apply leaves a field alone: it neither sends a value for it, nor changes it.
    pub fn leaves(&self, pointer: &Pointer) -> Known<bool> {
        let wanted = self.object.root().follow(pointer);
        if wanted.is_set() && !self.sends_differences() {
            return Ok(false);
        }
        if wanted.is_set() && !self.previous_at(pointer).equals(wanted.value)? {
            return Ok(false);
        }
        let goes = |change: &FieldChange| !change.after.is_present() && change.live.is_present();
        Ok(!self.field_changes(pointer).iter().any(goes) && !self.changes(pointer)?)
    }

    /// Whether the manifest is what the applier sent last time, and the cluster still has it.
    pub(in crate::changeset) fn is_a_repeat(&self) -> bool {
        let is_as_recorded = match self.previous.shape() {
            Value::Null => matches!(self.outcome(), UpdateResult::Identical),
            record => without_upkeep(record) == without_upkeep(self.object.value()),
        };
        is_as_recorded && self.field_changes(Pointer::root()).is_empty()
    }

    pub(in crate::changeset) fn root(&self) -> Place<'a> {
        Place {
            wanted: self.object.root(),
            live: self.live.root(),
            previous: self.previous.clone(),
            owners: self.owners.clone(),
            its_type: self.its_type,
        }
    }

    /// The object before and after the apply.
    pub(in crate::changeset) fn sides(&self) -> (LiveField<'a>, LiveField<'a>) {
        match self.outcome() {
            UpdateResult::Identical => (self.live.root(), self.live.root()),
            UpdateResult::Different { before, after } => {
                (self.live.view(before), self.live.view(after))
            }
        }
    }

    fn outcome(&self) -> &'a UpdateResult {
        self.outcome.get_or_init(|| {
            let reply = if self.takes_over() { None } else { self.reply };
            let mut after =
                reply.map_or_else(|| self.predict(), |reply| reply.object.value().clone());
            if after == *self.live.object.value() {
                return UpdateResult::Identical;
            }
            let mut before = self.live.object.value().clone();
            for side in [&mut before, &mut after] {
                as_stored(side, self.its_type);
                // In a snapshot, a null says that a key of `metadata` is absent and not withheld.
                if let Some(metadata) = side["metadata"].as_object_mut()
                    && self.live.is_redacted
                {
                    for (key, _) in self.live.object.root().get("metadata").entries() {
                        metadata.entry(key).or_insert(Value::Null);
                    }
                }
            }
            if reply.is_none() {
                settle_update(self.object.identity.kind(), &before, &mut after);
            }
            UpdateResult::Different { before, after }
        })
    }

    /// Who has written a changing field, or something in it, if that was not the applier.
    pub fn editor_of(&self, change: &FieldChange<'a>) -> Option<&'a str> {
        change.owners.managers().map(|manager| manager.name).find(|name| !self.applier.is_own(name))
    }

    /// Whether others than the applier have written to the object. `None` if live state does not show it.
    pub fn has_editors(&self) -> Option<bool> {
        let has_one = self.owners.managers().any(|manager| !self.applier.is_own(manager.name));
        (!self.owners.is_empty()).then_some(has_one)
    }

    /// Whether a changing field belongs only to other managers, and was never the chart's.
    pub fn is_foreign(&self, change: &FieldChange) -> Known<bool> {
        if change.owners.managers().any(|manager| self.applier.is_own(manager.name)) {
            return Ok(false);
        }
        // The editor of an atomic list owns the whole list, the chart's items too.
        let previous = self.trace(&self.live.object, change.live.pointer(), &self.previous);
        Ok(!(change.owners.is_inside_a_whole() && previous.is_set()?))
    }

    /// Whether a live field is still there after the applier's first request. kubectl takes over
    /// what it once applied client-side only after a first server-side apply.
    pub fn survives_first_request(&self, pointer: &Pointer) -> Known<bool> {
        let is_applied =
            |manager: Manager| manager.applies && manager.name == self.applier.field_manager;
        let awaits_takeover = self.method == Method::ServerSide
            && !self.applier.is_helm()
            && !self.root().follow(pointer).owners.managers().any(is_applied);
        Ok(awaits_takeover || self.leaves(pointer)?)
    }

    /// The fields that server-side apply would stop at, each with the manager that owns it.
    pub fn conflicts(&self) -> Known<Vec<(&'a str, Field<'a>)>> {
        if !self.live.root().at("metadata.managedFields").has_content()? {
            return Err(Cause::NoManagedFields.into());
        }
        let is_rival = |manager: &Manager| {
            manager.name != self.applier.field_manager
                || !(manager.applies || self.applier.is_helm())
        };
        let owned =
            self.owners.values_beside(&self.live.object.root(), &self.object.root(), self.its_type);
        let mut conflicts = Vec::new();
        for OwnedValue { manager, live, other: wanted } in owned {
            if !is_rival(&manager) || wanted.key() == keys::LAST_APPLIED || !live.is_set() {
                continue;
            }
            let live = self.live.root().follow(&live.pointer);
            let is_same = live.equals(wanted.value);
            if !matches!(is_same, Ok(true)) && !self.is_handed_over(&manager, &live)? && !is_same? {
                conflicts.push((manager.name, wanted));
            }
        }
        Ok(conflicts)
    }

    /// The server lets kubectl take what last-applied shows that it wrote itself.
    fn is_handed_over(&self, manager: &Manager, live: &LiveField) -> Known<bool> {
        let previous = self.trace(&self.live.object, live.pointer(), &self.previous);
        if self.applier.field_manager != "kubectl" || !previous.is_set()? {
            return Ok(false);
        }
        // Had someone else changed it since, it would be theirs.
        let is_same = live.read().and_then(|live| previous.equals(live.value));
        Ok(is_same.unwrap_or_else(|_| self.speaks_for(manager)))
    }

    /// For kinds that it has no Go type for, Helm sends only what differs from its last manifest.
    /// Only `install --take-ownership` compares a custom resource with the live one.
    pub(in crate::changeset) fn sends_differences(&self) -> bool {
        let kind = self.object.identity.kind();
        self.method == Method::ClientSide
            && self.applier.is_helm()
            && (kind == Kind::API_SERVICE || (kind.is_custom() && !self.is_taken_by_an_install))
    }

    /// Whether the applier sends a strategic merge patch.
    pub(in crate::changeset) fn is_strategic(&self) -> bool {
        self.method == Method::ClientSide
            && !self.object.identity.kind().is_custom()
            && !self.sends_differences()
    }

    /// Whether `manager` is the applier, or its client-side past, which it takes over.
    pub(in crate::changeset) fn speaks_for(&self, manager: &Manager) -> bool {
        // Flux undoes what people have done with kubectl.
        if self.applier.tool == Tool::Flux
            && (manager.name.starts_with("kubectl") || manager.name == "before-first-apply")
        {
            return true;
        }
        if self.applier.is_helm() || manager.applies {
            return manager.name == self.applier.field_manager;
        }
        manager.wrote_last_applied
    }

    /// Whether a server-side applier first takes over the fields that it wrote client-side. That is
    /// a request of its own, so a dry run does not show what the apply then removes.
    pub(in crate::changeset) fn takes_over(&self) -> bool {
        self.method == Method::ServerSide
            && self.owners.managers().any(|manager| !manager.applies && self.speaks_for(&manager))
    }
}

/// Without what kubectl adds to its record, and what a host adds to find a document again.
fn without_upkeep(manifest: &Value) -> Value {
    let mut manifest = manifest.clone();
    if let Some(Value::Object(metadata)) = manifest.get_mut("metadata") {
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations
                .retain(|key, _| !keys::tracks_document(key) && key != keys::ARGO_TRACKING_ID);
        }
        if let Some(Value::Object(labels)) = metadata.get_mut("labels") {
            labels.retain(|key, _| !keys::is_bookkeeping(key));
        }
        metadata.retain(|key, value| key != "namespace" && Field::root(value).has_content());
    }
    manifest
}
