//! `--allow ID[=KIND/NAME]`.

use std::str::FromStr;

use itertools::Itertools;
use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use super::Config;
use crate::manifest::{Id, Identity};
use crate::suggest;

#[derive(Debug, Clone, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Allow {
    id: String,
    kind_and_name: Option<(String, String)>,
}

impl Allow {
    /// The value that switches `id` off for one object.
    pub fn value_for(id: Id, identity: &Identity) -> String {
        format!("{id}={}/{}", identity.kind, identity.name)
    }

    pub fn problem(&self, guards: &[Id]) -> Option<String> {
        let (id, names) = (&self.id, guards.iter().map(|guard| guard.name()));
        let advice = suggest::did_you_mean(id, names.clone());
        let advice = advice.unwrap_or_else(|| format!("they are {}", names.clone().join(", ")));
        (!names.clone().contains(&**id)).then(|| format!("`{id}` is no guard; {advice}"))
    }
}

impl Config {
    pub fn allows(&self, id: Id, identity: &Identity) -> bool {
        let is_it = |(kind, name): &(String, String)| {
            kind.eq_ignore_ascii_case(&identity.kind) && *name == identity.name
        };
        self.allows_of(id).any(|allow| allow.kind_and_name.as_ref().is_none_or(is_it))
    }

    pub fn allows_everywhere(&self, id: Id) -> bool {
        self.allows_of(id).any(|allow| allow.kind_and_name.is_none())
    }

    pub fn allows_of(&self, id: Id) -> impl Iterator<Item = &Allow> {
        self.allow.iter().filter(move |allow| allow.id == id.name())
    }
}

impl FromStr for Allow {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (id, object) =
            text.split_once('=').map_or((text, None), |(id, object)| (id, Some(object)));
        let split = |object: &str| match object.split('/').collect_tuple() {
            Some((kind, name)) if !kind.is_empty() && !name.is_empty() => {
                Ok((kind.into(), name.into()))
            }
            _ => Err(format!("write one object as {id}=KIND/NAME")),
        };
        Ok(Self { id: id.into(), kind_and_name: object.map(split).transpose()? })
    }
}
