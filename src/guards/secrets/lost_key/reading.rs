//! The values that a workload's containers read.

use itertools::Itertools;

use crate::catalog::{DataKey, Slot, ValueSource, bindings, opens_data};
use crate::changeset::Known;
use crate::guards::GuardContext;
use crate::guards::shared::data_map::Workload;
use crate::guards::shared::data_map::values::{Holder, Side};
use crate::manifest::{Identity, Kind};

pub struct KeyReading {
    pub container: String,
    pub place: Slot,
    /// The Secret or ConfigMap, and its key. `None` for a literal value.
    pub source: Option<(Identity, String)>,
    pub content: KeyContent,
}

pub enum KeyContent {
    Value(Known<Vec<u8>>),
    /// The holder exists, or is being deleted, and will not have the key.
    Missing,
    /// Something else has yet to create the holder.
    ToCome,
}

impl KeyReading {
    /// That of the variable, or else of the key.
    pub fn name(&self) -> &str {
        match (&self.place, &self.source) {
            (Slot::Variable(name), _) => name,
            (_, Some((_, key))) => key,
            (Slot::File(path) | Slot::Field(path), None) => path,
        }
    }

    /// What it is to the data of `workload`, if anything.
    pub fn role(&self, context: &GuardContext, workload: &Workload) -> Option<DataKey> {
        let mut own = workload.lasting_mounts().filter(|mount| {
            mount.is_of_a_main_container()
                && mount.container.as_ref().is_none_or(|it| it.name == self.container)
        });
        let database = own.next()?.image().and_then(|image| context.catalog.database(image));
        opens_data(self.name(), database)
    }
}

/// `is_wanted` picks the holders to look into.
pub fn readings<'a>(
    context: &GuardContext<'a>,
    workload: &Workload<'a>,
    side: Side,
    is_wanted: impl Fn(&Identity, Option<&str>) -> bool,
) -> Known<Vec<KeyReading>> {
    let mut all = Vec::new();
    for binding in bindings(workload.object, context.catalog) {
        let mut add = |place, source, content| {
            all.push(KeyReading { container: binding.container.into(), place, source, content });
        };
        match &binding.source {
            ValueSource::Literal(field) => {
                let text = match workload.live.filter(|_| side == Side::Before) {
                    Some(live) => live.root().follow(&field.pointer).read().map(|it| it.text()),
                    None => Ok(field.text()),
                };
                add(
                    binding.place,
                    None,
                    KeyContent::Value(text.map(|it| it.unwrap_or_default().into())),
                );
            }
            ValueSource::Key(identity, key) if is_wanted(identity, Some(key)) => {
                let holder = Holder::of(context, identity, side)?;
                let is_to_come = !holder.exists() && context.changes.deletion(identity).is_none();
                let absent = if is_to_come { KeyContent::ToCome } else { KeyContent::Missing };
                let content = holder.value(key).map_or(absent, KeyContent::Value);
                add(binding.place, Some((identity.clone(), key.to_string())), content);
            }
            // A ConfigMap that is mounted whole holds config files.
            ValueSource::AllKeys(identity)
                if is_wanted(identity, None)
                    && (identity.is(Kind::SECRET)
                        || matches!(binding.place, Slot::Variable(_))) =>
            {
                let holder = Holder::of(context, identity, side)?;
                if !holder.exists() && context.changes.deletion(identity).is_none() {
                    add(
                        binding.place.clone(),
                        Some((identity.clone(), String::new())),
                        KeyContent::ToCome,
                    );
                }
                for (key, value) in holder.keys().filter_map(|key| Some((key, holder.value(key)?)))
                {
                    add(
                        binding.place.with_key(key),
                        Some((identity.clone(), key.into())),
                        KeyContent::Value(value),
                    );
                }
            }
            ValueSource::Key(..) | ValueSource::AllKeys(_) => {}
        }
    }
    // Of two values for one place, the later one wins.
    all.reverse();
    Ok(all.into_iter().unique_by(|it| (it.container.clone(), it.place.clone())).collect())
}
