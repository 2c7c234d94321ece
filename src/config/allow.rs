//! `--allow ID[=KIND/[NAMESPACE/]NAME]`.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use crate::findings::Id;
use crate::manifest::Identity;
use crate::support::suggest;

#[derive(Debug, Clone, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Allow {
    id: String,
    /// `None` switches the guard off everywhere.
    object: Option<AllowedObject>,
}

#[derive(Debug, Clone)]
struct AllowedObject {
    kind: String,
    /// `None` is every namespace.
    namespace: Option<String>,
    name: String,
}

impl Allow {
    /// The value that switches `id` off for one object.
    pub fn value_for(id: Id, identity: &Identity) -> String {
        Self::of(id, identity).to_string()
    }

    pub fn of(id: Id, identity: &Identity) -> Self {
        let Identity { kind, namespace, name, .. } = identity.clone();
        Self { id: id.to_string(), object: Some(AllowedObject { kind, namespace, name }) }
    }

    pub fn everywhere(id: Id) -> Self {
        Self { id: id.to_string(), object: None }
    }

    pub fn guard(&self) -> &str {
        &self.id
    }

    pub fn is_for(&self, id: Id) -> bool {
        self.id == id.name()
    }

    pub fn problem(&self, guards: &[Id]) -> Option<String> {
        let (id, names) = (&self.id, guards.iter().map(|guard| guard.name()));
        let advice = suggest::did_you_mean(id, names.clone());
        let advice = advice.unwrap_or_else(|| format!("they are {}", names.clone().join(", ")));
        (!names.clone().contains(&**id)).then(|| format!("`{id}` is no guard; {advice}"))
    }

    pub fn is_for_one_object(&self) -> bool {
        self.object.is_some()
    }

    pub fn covers(&self, identity: &Identity) -> bool {
        self.object.as_ref().is_none_or(|object| {
            object.kind.eq_ignore_ascii_case(&identity.kind)
                && object.name == identity.name
                && (object.namespace.is_none() || object.namespace == identity.namespace)
        })
    }
}

impl FromStr for Allow {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((id, object)) = text.split_once('=') else {
            return Ok(Self { id: text.into(), object: None });
        };
        let (kind, namespace, name) = match object.split('/').collect_vec()[..] {
            [kind, name] => (kind, None, name),
            [kind, namespace, name] => (kind, Some(namespace), name),
            _ => ("", None, ""),
        };
        if kind.is_empty() || namespace == Some("") || name.is_empty() {
            return Err(format!("write one object as {id}=KIND/NAME or {id}=KIND/NAMESPACE/NAME"));
        }
        let object = AllowedObject {
            kind: kind.into(),
            namespace: namespace.map(Into::into),
            name: name.into(),
        };
        Ok(Self { id: id.into(), object: Some(object) })
    }
}

impl fmt::Display for Allow {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Some(AllowedObject { kind, namespace, name }) = &self.object else {
            return formatter.write_str(&self.id);
        };
        let parts = [Some(kind), namespace.as_ref(), Some(name)];
        write!(formatter, "{}={}", self.id, parts.into_iter().flatten().join("/"))
    }
}
