//! One object over its live version: what becomes of each field.

use serde_json::Value;

use super::ownership::{Manager, managers};
use super::{Applier, Cause, Known, Live, LiveField, Method, Tool, Unknown};
use crate::catalog::lists::{Merge, merge_of};
use crate::manifest::{Field, Kind, Object, Pointer, PointerBuf, Trace, keys};

pub struct Update<'a> {
    pub object: &'a Object,
    pub live: &'a Live,
    pub method: Method,
    pub(super) applier: &'a Applier,
    /// What the applier recorded of its last run: Helm's manifest, or last-applied.
    pub(super) previous: LiveField<'a>,
    pub(super) managers: Vec<Manager<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FieldOutcome<'a> {
    Stays,
    Set(&'a Value),
    Removed,
}

/// The same place in the object, in the cluster and in the applier's record.
struct Place<'a> {
    wanted: Trace<'a>,
    live: LiveField<'a>,
    previous: LiveField<'a>,
}

impl<'a> Update<'a> {
    pub(super) fn new(
        object: &'a Object,
        live: &'a Live,
        previous: LiveField<'a>,
        applier: &'a Applier,
        method: Method,
    ) -> Known<Self> {
        if method == Method::ServerSide && live.root().at("metadata.managedFields").read().is_err()
        {
            let cause = Cause::Withheld("field ownership".into(), live.identity().clone());
            // The first release took Argo CD's sync options for the app's.
            let since = if applier.tool == Tool::ArgoCd { 2 } else { 1 };
            return Err(Unknown::from(cause).since(since));
        }
        Ok(Self { object, live, method, applier, previous, managers: managers(&live.object) })
    }

    /// The live field at the place of one of the object's.
    pub fn live_at(&self, pointer: &Pointer) -> LiveField<'a> {
        self.live.root().trace(self.object.value(), pointer)
    }

    /// What the applier's record holds at the place of one of the object's fields.
    pub fn previous_at(&self, pointer: &Pointer) -> LiveField<'a> {
        self.previous.trace(self.object.value(), pointer)
    }

    /// What one of the object's fields will hold, before the server fills in defaults.
    pub fn after(&self, pointer: &Pointer) -> Known<&'a Value> {
        Ok(match self.outcome(pointer)? {
            FieldOutcome::Stays => self.live_at(pointer).read()?.value,
            FieldOutcome::Set(value) => value,
            FieldOutcome::Removed => &Value::Null,
        })
    }

    pub fn changes(&self, pointer: &Pointer) -> Known<bool> {
        let live = self.live_at(pointer);
        if live.equals(self.object.root().follow(pointer).value).unwrap_or(false) {
            return Ok(false);
        }
        Ok(self.outcome(pointer)? != FieldOutcome::Stays && !live.equals(self.after(pointer)?)?)
    }

    pub fn outcome(&self, pointer: &Pointer) -> Known<FieldOutcome<'a>> {
        self.outcome_at(&self.place(self.object.value(), pointer))
    }

    /// Whether a live field would be removed if the object held its parent, but not the field.
    pub fn removes_if_omitted(&self, pointer: &Pointer) -> Known<bool> {
        let place = self.place(self.object.value(), pointer);
        match self.method {
            Method::Replace => Ok(true),
            Method::ClientSide => {
                Ok(self.replaced_list(&place).is_some() || place.previous.exists()?)
            }
            Method::ServerSide => self.server_removes(&place),
        }
    }

    /// kubectl takes over what it once applied client-side only after a first server-side apply,
    /// which has to be valid without that.
    pub fn survives_first_request(&self, pointer: &Pointer) -> Known<bool> {
        let live = self.live_at(pointer);
        let awaits_takeover = self.method == Method::ServerSide
            && !self.applier.is_helm()
            && self.own_manager().is_none_or(|own| own.reach(live.pointer()).is_none());
        Ok(awaits_takeover || self.outcome(pointer)? == FieldOutcome::Stays)
    }

    /// The fields that server-side apply would stop at, each with the manager that owns it.
    pub fn conflicts(&self) -> Known<Vec<(&'a str, Field<'a>)>> {
        if !self.live.root().at("metadata.managedFields").has_content()? {
            return Err(Cause::NoManagedFields.into());
        }
        let is_rival = |manager: &&Manager| {
            manager.name != self.applier.field_manager
                || !(manager.applies || self.applier.is_helm())
        };
        let mut conflicts = Vec::new();
        for manager in self.managers.iter().filter(is_rival) {
            for (owned, wanted) in manager.values_beside(self.object.value()) {
                let live = self.live.root().follow(&owned.pointer);
                let is_same = live.equals(wanted.value);
                if wanted.pointer != last_applied_pointer()
                    && owned.is_set()
                    && !matches!(is_same, Ok(true))
                    && !self.is_handed_over(manager, &live)?
                    && !is_same?
                {
                    conflicts.push((manager.name, wanted));
                }
            }
        }
        Ok(conflicts)
    }

    /// The server lets kubectl take what last-applied shows that it wrote itself.
    fn is_handed_over(&self, manager: &Manager, live: &LiveField) -> Known<bool> {
        let previous = self.previous.trace(self.live.object.value(), live.pointer());
        if self.applier.field_manager != "kubectl" || !previous.is_set()? {
            return Ok(false);
        }
        // Had someone else changed it since, it would be theirs.
        let is_same = live.read().and_then(|live| previous.equals(live.value));
        Ok(is_same.unwrap_or_else(|_| self.speaks_for(manager)))
    }

    fn place(&self, from: &Value, pointer: &Pointer) -> Place<'a> {
        Place {
            wanted: Trace::new(from, pointer, self.object.value()),
            live: self.live.root().trace(from, pointer),
            previous: self.previous.trace(from, pointer),
        }
    }

    fn outcome_at(&self, place: &Place<'a>) -> Known<FieldOutcome<'a>> {
        let wanted = &place.wanted;
        let is_removed = || match self.method {
            Method::Replace => Ok(true),
            Method::ClientSide => self.patch_removes(place),
            Method::ServerSide => Ok(wanted.is_whole() || self.server_removes(place)?),
        };
        let outcome = match wanted.field.value {
            Value::Null if is_removed()? => FieldOutcome::Removed,
            Value::Null => return Ok(FieldOutcome::Stays),
            value => FieldOutcome::Set(value),
        };
        Ok(if self.is_left_unsent(place)? { FieldOutcome::Stays } else { outcome })
    }

    /// For kinds that it has no Go type for, Helm sends only what differs from its last manifest.
    pub(super) fn sends_differences(&self) -> bool {
        let kind = self.object.identity.kind();
        self.method == Method::ClientSide
            && self.applier.is_helm()
            && (kind.is_custom() || kind == Kind::API_SERVICE)
    }

    fn is_left_unsent(&self, place: &Place) -> Known<bool> {
        let unit = self.replaced_list(place).unwrap_or(&place.wanted.field.pointer);
        let (Ok(new), true) = (unit.resolve(self.object.value()), self.sends_differences()) else {
            return Ok(false);
        };
        let old = self.previous.follow(unit);
        Ok(old.exists()? && old.equals(new)?)
    }

    /// A patch deletes the first thing on the way that is null, or that the record had and the
    /// object lacks, with all that is below it.
    fn patch_removes(&self, place: &Place) -> Known<bool> {
        let Place { wanted, previous, .. } = place;
        let path = &wanted.field.pointer;
        // The applier adds keys of its own, so it always sends these maps.
        if path.as_str().starts_with("/metadata/annotations/")
            || (self.applier.is_helm() && path.as_str().starts_with("/metadata/labels/"))
        {
            return Ok(wanted.is_whole() || previous.exists()?);
        }
        let last_there = path.get(..wanted.depth).unwrap_or(path);
        let first_missing = previous.pointer().get(..=wanted.depth).unwrap_or(previous.pointer());
        Ok(!self.object.root().follow(last_there).is_set()
            || self.replaced_list(place).is_some()
            || self.previous.follow(first_missing).exists()?)
    }

    fn server_removes(&self, place: &Place) -> Known<bool> {
        if self.managers.is_empty() {
            return Ok(self.replaced_list(place).is_some() || place.previous.exists()?);
        }
        // A snapshot cuts ownership where it cuts the object.
        place.live.exists()?;
        let pointer = place.live.pointer();
        let is_replaced_whole = |manager: &Manager| {
            manager
                .reach(pointer)
                .is_some_and(|depth| depth < pointer.count() && depth <= place.wanted.depth)
        };
        let mut owners = self.managers.iter().filter(|it| it.reach(pointer).is_some()).peekable();
        Ok(self.managers.iter().any(is_replaced_whole)
            || (owners.peek().is_some() && owners.all(|manager| self.speaks_for(manager))))
    }

    /// Whether `manager` is the applier, or its client-side past, which it takes over.
    pub(super) fn speaks_for(&self, manager: &Manager) -> bool {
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

    fn replaced_list<'p>(&self, place: &'p Place) -> Option<&'p Pointer> {
        let pointer = &place.wanted.field.pointer;
        (1..pointer.count()).filter_map(|depth| pointer.get(..depth)).find(|ancestor| {
            ancestor.resolve(self.object.value()).is_ok_and(Value::is_array)
                && merge_of(self.object.identity.kind(), ancestor) == Merge::Atomic
        })
    }
}

fn last_applied_pointer() -> PointerBuf {
    PointerBuf::from_tokens(["metadata", "annotations", keys::LAST_APPLIED])
}
