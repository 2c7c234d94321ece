//! One object over its live version: the fate of each field.

use std::borrow::Cow;

use serde_json::Value;

use super::{Applier, Manager, Method, managers};
use crate::manifest::{Field, Kind, Object, Pointer, PointerBuf, Trace, keys};

const API_SERVICE: Kind = Kind::new("apiregistration.k8s.io", "APIService");

pub struct Update<'a> {
    pub object: &'a Object,
    pub live: &'a Object,
    pub method: Method,
    applier: &'a Applier,
    /// What the applier recorded of its last run: Helm's manifest, or last-applied.
    previous: Cow<'a, Value>,
    managers: Vec<Manager<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fate<'a> {
    Stays,
    Set(&'a Value),
    Removed,
}

/// A field that server-side apply would stop at.
pub struct Conflict<'a> {
    pub manager: &'a str,
    pub live: Field<'a>,
    pub wanted: Field<'a>,
}

/// The same place in the object, in the cluster and in the applier's record.
struct Place<'a, 'b> {
    wanted: Trace<'a>,
    live: Trace<'a>,
    previous: Trace<'b>,
}

impl<'a> Update<'a> {
    /// `released` is the object in Helm's last manifest.
    pub fn new(
        object: &'a Object,
        live: &'a Object,
        applier: &'a Applier,
        method: Method,
        released: Option<&'a Object>,
    ) -> Self {
        let previous = match released {
            Some(released) => Cow::Borrowed(released.value()),
            None if applier.is_helm() => Cow::Owned(Value::Null),
            None => Cow::Owned(live.last_applied()),
        };
        Self { object, live, method, applier, previous, managers: managers(live) }
    }

    /// The live field at the place of one of the object's.
    pub fn live_at(&self, pointer: &Pointer) -> Trace<'a> {
        Trace::new(self.object.value(), pointer, self.live.value())
    }

    /// What the applier's record holds at the place of one of the object's fields.
    pub fn previous_at(&self, pointer: &Pointer) -> &Value {
        Trace::new(self.object.value(), pointer, &self.previous).field.value
    }

    /// What one of the object's fields will hold, before the server fills in defaults.
    pub fn after(&self, pointer: &Pointer) -> &'a Value {
        match self.fate(pointer) {
            Fate::Stays => self.live_at(pointer).field.value,
            Fate::Set(value) => value,
            Fate::Removed => &Value::Null,
        }
    }

    pub fn fate(&self, pointer: &Pointer) -> Fate<'a> {
        self.fate_of(&self.place(self.object.value(), pointer))
    }

    /// Whether the applier wrote a live field last time, and will now take it away. What the
    /// server put there, it will put back.
    pub fn withdraws(&self, live_pointer: &Pointer) -> bool {
        let place = self.place(self.live.value(), live_pointer);
        let is_ours = |manager: &Manager| manager.reach(live_pointer) == Some(live_pointer.count());
        let was_written = place.previous.field.is_set() || self.own_manager().is_some_and(is_ours);
        was_written && self.fate_of(&place) == Fate::Removed
    }

    /// Whether a live field would be removed if the object held its parent, but not the field.
    pub fn removes_if_omitted(&self, pointer: &Pointer) -> bool {
        let place = self.place(self.object.value(), pointer);
        match self.method {
            Method::Replace => true,
            Method::ClientSide => place.previous.is_whole() || self.is_in_replaced_list(&place),
            Method::ServerSide => self.server_removes(&place),
        }
    }

    /// kubectl takes over what it once applied client-side only after a first server-side apply,
    /// which has to be valid without that.
    pub fn survives_first_request(&self, pointer: &Pointer) -> bool {
        let live = self.live_at(pointer).field.pointer;
        let awaits_takeover = self.method == Method::ServerSide
            && !self.applier.is_helm()
            && self.own_manager().is_none_or(|own| own.reach(&live).is_none());
        awaits_takeover || self.fate(pointer) == Fate::Stays
    }

    pub fn conflicts(&self) -> Vec<Conflict<'a>> {
        if self.method != Method::ServerSide || self.applier.force_conflicts {
            return Vec::new();
        }
        // The server lets kubectl take what last-applied shows that it wrote itself.
        let is_handed_over = |live: &Field| {
            let previous = Trace::new(self.live.value(), &live.pointer, &self.previous).field;
            self.applier.field_manager == "kubectl" && previous.value == live.value
        };
        let is_rival = |manager: &&Manager| {
            manager.name != self.applier.field_manager
                || !(manager.applies || self.applier.is_helm())
        };
        let mut conflicts = Vec::new();
        for manager in self.managers.iter().filter(is_rival) {
            for (live, wanted) in manager.values_beside(self.object.value()) {
                let is_record = wanted.pointer == last_applied_pointer();
                if live.value != wanted.value
                    && live.is_set()
                    && !is_record
                    && !is_handed_over(&live)
                {
                    conflicts.push(Conflict { manager: manager.name, live, wanted });
                }
            }
        }
        conflicts
    }

    fn place(&self, from: &Value, pointer: &Pointer) -> Place<'a, '_> {
        Place {
            wanted: Trace::new(from, pointer, self.object.value()),
            live: Trace::new(from, pointer, self.live.value()),
            previous: Trace::new(from, pointer, &self.previous),
        }
    }

    fn fate_of(&self, place: &Place<'a, '_>) -> Fate<'a> {
        if self.is_left_unsent(place) {
            return Fate::Stays;
        }
        if place.wanted.field.is_set() {
            return Fate::Set(place.wanted.field.value);
        }
        let is_removed = match self.method {
            Method::Replace => true,
            Method::ClientSide => self.patch_removes(place),
            Method::ServerSide => place.wanted.is_whole() || self.server_removes(place),
        };
        if is_removed { Fate::Removed } else { Fate::Stays }
    }

    /// For kinds that it has no Go type for, Helm sends only what differs from its last manifest.
    fn is_left_unsent(&self, place: &Place) -> bool {
        let kind = self.object.identity.kind();
        let unit = self.first_list(place).unwrap_or(&place.wanted.field.pointer);
        self.method == Method::ClientSide
            && self.applier.is_helm()
            && (kind.is_custom() || kind == API_SERVICE)
            && unit
                .resolve(&*self.previous)
                .is_ok_and(|old| unit.resolve(self.object.value()) == Ok(old))
    }

    /// A patch deletes the first thing on the way that is null, or that the record had and the
    /// object lacks, with all that is below it.
    fn patch_removes(&self, place: &Place) -> bool {
        let Place { wanted, previous, .. } = place;
        let path = wanted.field.pointer.as_str();
        // The applier adds keys of its own, so it always sends these maps.
        if path.starts_with("/metadata/annotations/")
            || (self.applier.is_helm() && path.starts_with("/metadata/labels/"))
        {
            return wanted.is_whole() || previous.is_whole();
        }
        let last_there = wanted.field.pointer.get(..wanted.depth).unwrap_or(&wanted.field.pointer);
        !self.object.root().follow(last_there).is_set()
            || previous.depth > wanted.depth
            || self.is_in_replaced_list(place)
    }

    fn server_removes(&self, place: &Place) -> bool {
        let pointer = &place.live.field.pointer;
        let is_replaced_whole = |manager: &Manager| {
            manager
                .reach(pointer)
                .is_some_and(|depth| depth < pointer.count() && depth <= place.wanted.depth)
        };
        let (ours, others): (Vec<_>, Vec<_>) = self
            .managers
            .iter()
            .filter(|manager| manager.reach(pointer).is_some())
            .partition(|manager| self.speaks_for(manager));
        let was_ours = !ours.is_empty() || (self.managers.is_empty() && place.previous.is_whole());
        self.managers.iter().any(is_replaced_whole)
            || (self.managers.is_empty() && self.is_in_replaced_list(place))
            || (was_ours && others.is_empty())
    }

    /// Whether `manager` is the applier, or its client-side past, which it takes over.
    fn speaks_for(&self, manager: &Manager) -> bool {
        if self.applier.is_helm() || manager.applies {
            return manager.name == self.applier.field_manager;
        }
        manager.reach(&last_applied_pointer()).is_some()
    }

    fn own_manager(&self) -> Option<&Manager<'a>> {
        self.managers
            .iter()
            .find(|manager| manager.applies && manager.name == self.applier.field_manager)
    }

    /// Lists are merged by key only in built-in kinds, and there not claim templates.
    fn is_in_replaced_list(&self, place: &Place) -> bool {
        self.first_list(place).is_some_and(|list| {
            self.object.identity.kind().is_custom() || list == "/spec/volumeClaimTemplates"
        })
    }

    fn first_list<'p>(&self, place: &'p Place) -> Option<&'p Pointer> {
        let pointer = &place.wanted.field.pointer;
        let mut ancestors = (1..pointer.count()).filter_map(|depth| pointer.get(..depth));
        ancestors.find(|ancestor| ancestor.resolve(self.object.value()).is_ok_and(Value::is_array))
    }
}

fn last_applied_pointer() -> PointerBuf {
    PointerBuf::from_tokens(["metadata", "annotations", keys::LAST_APPLIED])
}
