//! `--allow ID[=KIND/NAME]`.

use std::str::FromStr;

use itertools::Itertools;
use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use super::{AFTER_CHECKSUMS, BEFORE_CHECKSUMS, stream_faults};
use crate::manifest::Identity;
use crate::outcome::Id;
use crate::suggest;

#[derive(Debug, Clone, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Allow {
    id: Id,
    kind_and_name: Option<(String, String)>,
}

impl Allow {
    /// The value that switches `id` off for one object.
    pub fn value_for(id: Id, identity: &Identity) -> String {
        format!("{id}={}/{}", identity.kind, identity.name)
    }
}

pub trait Allowed {
    fn everywhere(&self, id: Id) -> bool;
    fn somewhere(&self, id: Id) -> bool;
    fn on(&self, id: Id, identity: &Identity) -> bool;
}

impl Allowed for [Allow] {
    fn everywhere(&self, id: Id) -> bool {
        self.iter().any(|allow| allow.id == id && allow.kind_and_name.is_none())
    }

    fn somewhere(&self, id: Id) -> bool {
        self.iter().any(|allow| allow.id == id)
    }

    fn on(&self, id: Id, identity: &Identity) -> bool {
        let is_it = |(kind, name): &(String, String)| {
            kind.eq_ignore_ascii_case(&identity.kind) && *name == identity.name
        };
        self.iter().any(|allow| allow.id == id && allow.kind_and_name.as_ref().is_none_or(is_it))
    }
}

impl FromStr for Allow {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, object) =
            text.split_once('=').map_or((text, None), |(name, object)| (name, Some(object)));
        let guards = BEFORE_CHECKSUMS.iter().chain(&AFTER_CHECKSUMS).map(|guard| guard.id);
        let ids: Vec<Id> = guards.chain(stream_faults::IDS).unique().collect();
        let id = *ids.iter().find(|id| <&str>::from(*id) == name).ok_or_else(|| {
            match suggest::likely_meant(name, ids.iter().map(Into::into)) {
                Some(meant) => format!("`{name}` is no guard; did you mean `{meant}`?"),
                None => format!("`{name}` is no guard; they are {}", ids.iter().join(", ")),
            }
        })?;
        let split = |object: &str| match object.split('/').collect_tuple() {
            Some((kind, name)) if !kind.is_empty() && !name.is_empty() => {
                Ok((kind.into(), name.into()))
            }
            _ => Err(format!("write one object as {id}=KIND/NAME")),
        };
        Ok(Self { id, kind_and_name: object.map(split).transpose()? })
    }
}
