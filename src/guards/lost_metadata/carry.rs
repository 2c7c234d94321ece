//! Carries the keys at risk from one live object into one pair of maps.

use itertools::Itertools;

use super::marker::{Marker, Section};
use crate::apply::{Fate, Update};
use crate::guards::{Hazard, Judgement};
use crate::live::Halt;
use crate::manifest::{Field, Object, keys, patch};
use crate::outcome::{Finding, Id, Severity};
use crate::places::{KeyKind, Maps};

pub struct Carry<'a> {
    pub object: &'a Object,
    /// `object` over its live version, if it has one.
    pub update: Option<&'a Update<'a>>,
    /// The live object that would lose the keys.
    pub holder: &'a Object,
    pub maps: &'a Maps<'a>,
    /// The annotations in `object` that hold the marker.
    pub marker_home: &'a Field<'a>,
    pub section: Section,
    /// The keys that a rule's `remove` names.
    pub removed: &'a [&'a str],
}

/// What a caller knows about one live key that the render lacks.
#[derive(PartialEq)]
pub enum Risk {
    None,
    /// It would be lost. With no marker, it is taken for an earlier render's.
    IfCarriedBefore,
    Lost,
}

impl Carry<'_> {
    /// Adds what is not carried to `marker`, if the next run will need to know.
    pub fn judge(
        &self,
        marker: &mut Marker,
        risk: impl Fn(KeyKind, &str, &Field) -> Risk,
    ) -> Judgement {
        let live_home = self.update.map(|update| update.live_at(&self.marker_home.pointer).field);
        let [earlier, given] = [live_home.as_ref(), Some(self.marker_home)]
            .map(|home| home.and_then(Marker::in_annotations).unwrap_or_default());
        let (mut carried, mut let_go) = (Vec::new(), Vec::new());
        for (kind, map) in self.maps.iter() {
            for (key, live) in kind
                .of(&self.holder.root())
                .entries()
                .filter(|(key, _)| !keys::is_bookkeeping(key) && !map.has(key))
            {
                let field = map.get(key);
                let is_at_risk = match risk(kind, key, &field) {
                    _ if self.update.is_some_and(|update| {
                        update.fate(&field.pointer) == Fate::Stays
                            && update.after(&field.pointer).is_string()
                    }) =>
                    {
                        false
                    }
                    Risk::None => false,
                    Risk::IfCarriedBefore => earlier.has(self.section),
                    Risk::Lost => true,
                };
                if is_at_risk && self.removed.contains(&key) {
                    let_go.push((kind, key));
                } else if is_at_risk
                    && ![&earlier, &given]
                        .iter()
                        .any(|marker| marker.names(self.section, kind, key))
                {
                    carried.push((
                        kind,
                        key,
                        patch::set(&field, Halt::unless_known(self.holder, live)?.value.clone()),
                    ));
                }
            }
        }
        if !carried.is_empty() || !let_go.is_empty() || earlier.has(self.section) {
            for kind in KeyKind::BOTH {
                let rendered =
                    self.maps.get(kind).into_iter().flat_map(Field::entries).map(|(key, _)| key);
                let removed =
                    let_go.iter().filter(|(its_kind, _)| *its_kind == kind).map(|(_, key)| *key);
                marker.record(
                    self.section,
                    kind,
                    rendered.filter(|key| !keys::is_bookkeeping(key)).chain(removed),
                );
            }
        }
        let Some(map) = carried.first().and_then(|(kind, ..)| self.maps.get(*kind)) else {
            return Ok(Vec::new());
        };
        let listed = carried.iter().map(|(kind, key, _)| format!("{kind} {key}")).join(", ");
        let message = if self.holder.identity.kind() == self.object.identity.kind() {
            format!("it would lose {listed}")
        } else {
            format!("its operator would wipe {listed} from {}", self.holder.identity)
        };
        let mut harm = Finding::error(Id::LostMetadata, message).at(self.object, map);
        if !earlier.has(self.section) {
            harm = harm.advise(
                "nothing records whose these are; to let one go, name it under `remove` in a rule",
            );
        }
        let operations = carried.into_iter().map(|(.., operation)| operation);
        Ok(vec![Hazard::mendable(
            harm,
            self.object,
            operations,
            "carries them over",
            Severity::Note,
        )])
    }
}
