//! The Secrets in the stream, by name.

use std::collections::{BTreeMap, HashMap};

use crate::manifest::{Kind, Object, Objects, keys};

pub struct Secrets<'a> {
    by_name: Index<'a>,
    by_previous_name: Index<'a>,
}

/// By name, and then by namespace.
#[derive(Default)]
struct Index<'a>(HashMap<&'a str, BTreeMap<Option<&'a str>, &'a Object>>);

impl<'a> Secrets<'a> {
    pub fn of(objects: &'a Objects) -> Self {
        let (mut by_name, mut by_previous_name) = (Index::default(), Index::default());
        for secret in objects.of_kind(Kind::SECRET) {
            by_name.insert(&secret.identity.name, secret);
            for name in
                secret.annotation(keys::PREVIOUS_NAMES).unwrap_or_default().split_terminator(',')
            {
                by_previous_name.insert(name, secret);
            }
        }
        Self { by_name, by_previous_name }
    }

    /// The Secret `name` in the namespace of `user`.
    pub fn beside(&self, user: &Object, name: &str) -> Option<&'a Object> {
        self.by_name.get(user, name)
    }

    /// The Secret that `user` means by `name`. kustomize corrects references only after us.
    pub fn referred_to(&self, user: &Object, name: &str) -> Option<&'a Object> {
        self.beside(user, name).or_else(|| self.by_previous_name.get(user, name))
    }
}

impl<'a> Index<'a> {
    fn insert(&mut self, name: &'a str, secret: &'a Object) {
        self.0.entry(name).or_default().insert(secret.identity.namespace.as_deref(), secret);
    }

    /// Charts leave the namespace out of some objects and not others, so without `-n` an unknown
    /// one may be any.
    fn get(&self, user: &Object, name: &str) -> Option<&'a Object> {
        let named = self.0.get(name)?;
        match user.identity.namespace.as_deref() {
            None => named.values().next().copied(),
            namespace => named.get(&namespace).or(named.get(&None)).copied(),
        }
    }
}
