//! What a Secret or a ConfigMap holds before the apply, and after it.

use itertools::Itertools;

use crate::catalog::{Container, data_keys, data_value};
use crate::changeset::{Known, Live, Role};
use crate::guards::shared::passwords::DATA_KEYS;
use crate::guards::{GuardContext, Read};
use crate::manifest::{Identity, Kind, Object};

/// What a guard reads through this module.
pub const VALUES: [Read; 3] = [
    Read::Touched(&[DATA_KEYS]),
    Read::Get(Kind::SECRET, &[DATA_KEYS]),
    Read::Get(Kind::CONFIG_MAP, &[DATA_KEYS]),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Before,
    After,
}

/// One Secret or ConfigMap on one side of the apply. It may not exist there.
pub struct Holder<'a> {
    rendered: Option<&'a Object>,
    live: Option<&'a Live>,
    /// The live keys that count on this side.
    live_keys: Vec<&'a str>,
}

impl<'a> Holder<'a> {
    pub fn of(context: &GuardContext<'a>, identity: &Identity, side: Side) -> Known<Self> {
        let (object, deletion) = (context.rendered(identity), context.changes.deletion(identity));
        let live = match (object, deletion) {
            (Some(object), _) => context.changes.of(object).live()?,
            (None, Some(deletion)) => deletion.transition.live()?,
            (None, None) => context.get(identity)?,
        };
        let keys = live.map(|live| live.root().get("data").keys()).transpose()?;
        let mut holder = Self { rendered: None, live, live_keys: keys.unwrap_or_default() };
        if side == Side::Before {
            return Ok(holder);
        }
        holder.rendered = object.filter(|object| context.changes.of(object).role != Role::Idle);
        if deletion.is_some_and(|deletion| !deletion.cause.creates_again()) {
            return Ok(Self { rendered: None, live: None, live_keys: Vec::new() });
        }
        if let Some(object) = holder.rendered {
            let update = context.update(object)?;
            let mut staying = Vec::new();
            for key in holder.live_keys.iter().filter(|key| !data_keys(object).contains(*key)) {
                let field = object.root().get("data").get(key);
                if update.as_ref().map(|it| it.leaves(&field.pointer)).transpose()? == Some(true) {
                    staying.push(*key);
                }
            }
            holder.live_keys = staying;
        }
        Ok(holder)
    }

    pub fn exists(&self) -> bool {
        self.rendered.is_some() || self.live.is_some()
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.rendered.into_iter().flat_map(data_keys).chain(self.live_keys.clone()).unique()
    }

    /// `None` if it lacks the key. Only the value can be unknown.
    pub fn value(&self, key: &str) -> Option<Known<Vec<u8>>> {
        if let Some(value) = self.rendered.and_then(|object| data_value(object, key)) {
            return Some(Ok(value));
        }
        if !self.live_keys.contains(&key) {
            return None;
        }
        let live = self.live?;
        let object = live.having(|object| vec![object.root().get("data").get(key)]);
        Some(object.map(|object| data_value(object, key).unwrap_or_default()))
    }
}

/// Whether the apply may change or delete the object.
pub fn is_touched(context: &GuardContext, identity: &Identity) -> bool {
    context.rendered(identity).is_some() || context.changes.deletion(identity).is_some()
}

/// The value that `container` of `workload` gets for the variable `name` from `envFrom`.
pub fn imported(
    context: &GuardContext,
    workload: &Identity,
    container: &Container,
    (name, side): (&str, Side),
) -> Known<Option<String>> {
    for source in container.field.get("envFrom").items().collect_vec().into_iter().rev() {
        let key = name.strip_prefix(source.get("prefix").str().unwrap_or_default());
        for (kind, field) in
            [(Kind::SECRET, "secretRef.name"), (Kind::CONFIG_MAP, "configMapRef.name")]
        {
            let Some((holder, key)) = source.at(field).str().zip(key) else { continue };
            if let Some(value) =
                Holder::of(context, &workload.neighbour(kind, holder), side)?.value(key)
            {
                return Ok(Some(String::from_utf8_lossy(&value?).into()));
            }
        }
    }
    Ok(None)
}
