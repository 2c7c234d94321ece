//! The Secrets in the stream, by name.

use std::collections::HashMap;

use itertools::Itertools;

use crate::manifest::{Kind, Object, Objects, keys};

pub struct Secrets<'a> {
    by_name: HashMap<&'a str, Vec<&'a Object>>,
    by_previous_name: HashMap<&'a str, Vec<&'a Object>>,
}

impl<'a> Secrets<'a> {
    pub fn of(objects: &'a Objects) -> Self {
        let all = || objects.of_kind(Kind::SECRET);
        let previous = |secret: &'a Object| {
            let names = secret.annotation(keys::PREVIOUS_NAMES).unwrap_or_default();
            names.split_terminator(',').map(move |name| (name, secret))
        };
        Self {
            by_name: all().into_group_map_by(|secret| secret.identity.name.as_str()),
            by_previous_name: all().flat_map(previous).into_group_map(),
        }
    }

    /// The Secret `name` in the namespace of `user`.
    pub fn beside(&self, user: &Object, name: &str) -> Option<&'a Object> {
        in_namespace_of(user, self.by_name.get(name)?)
    }

    /// The Secret that `user` means by `name`. kustomize corrects references only after us.
    pub fn referred_to(&self, user: &Object, name: &str) -> Option<&'a Object> {
        self.beside(user, name).or_else(|| in_namespace_of(user, self.by_previous_name.get(name)?))
    }
}

/// Charts leave the namespace out of some objects and not others, so without `-n` an unknown
/// one may be any.
fn in_namespace_of<'a>(user: &Object, secrets: &[&'a Object]) -> Option<&'a Object> {
    let namespace = &user.identity.namespace;
    let same = secrets.iter().rfind(|secret| secret.identity.namespace == *namespace);
    same.or_else(|| {
        secrets.iter().rfind(|secret| secret.identity.namespace.is_none() || namespace.is_none())
    })
    .copied()
}
