//! The objects of one kind in the stream, by name.

use std::collections::BTreeMap;

use crate::manifest::{Kind, Object, ObjectId, Objects, keys};

#[derive(Default)]
pub struct ByName {
    by_name: Index,
    by_previous_name: Index,
}

/// By name, and then by namespace.
#[derive(Default)]
pub struct Index(BTreeMap<(String, Option<String>), ObjectId>);

impl ByName {
    pub fn of(objects: &Objects, kind: Kind) -> Self {
        let mut all = Self::default();
        for object in objects.of_kind(kind) {
            all.by_name.insert(&object.identity.name, object);
            let previous = object.annotation(keys::PREVIOUS_NAMES);
            for name in previous.unwrap_or_default().split_terminator(',') {
                all.by_previous_name.insert(name, object);
            }
        }
        all
    }

    /// The object `name` in the namespace of `user`.
    pub fn beside(&self, user: &Object, name: &str) -> Option<ObjectId> {
        self.by_name.get(user, name)
    }

    /// The object that `user` means by `name`. kustomize corrects references only after us.
    pub fn referred_to(&self, user: &Object, name: &str) -> Option<ObjectId> {
        self.beside(user, name).or_else(|| self.by_previous_name.get(user, name))
    }
}

impl Index {
    /// Files `object` under `name` in its namespace, and returns the one that was there.
    pub fn insert(&mut self, name: &str, object: &Object) -> Option<ObjectId> {
        self.0.insert((name.into(), object.identity.namespace.clone()), object.id)
    }

    /// Charts leave the namespace out of some objects and not others, so without `-n` an unknown
    /// one may be any.
    fn get(&self, user: &Object, name: &str) -> Option<ObjectId> {
        let key = |namespace| (name.to_owned(), namespace);
        match user.identity.namespace.clone() {
            None => {
                let ((first, _), &id) = self.0.range(key(None)..).next()?;
                (first == name).then_some(id)
            }
            namespace => self.0.get(&key(namespace)).or_else(|| self.0.get(&key(None))).copied(),
        }
    }
}
