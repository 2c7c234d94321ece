//! Sets several rules' labels and annotations on one object. Only the last word on each key
//! becomes a change, so a second run finds nothing to do.

use indexmap::IndexMap;
use itertools::Itertools;
use json_patch::PatchOperation;

use crate::catalog::{KeyKind, Maps};
use crate::config::Keys;
use crate::findings::{Advice, Command, Origin, Phase};
use crate::manifest::{Identity, patch};

#[derive(Default, Clone)]
pub struct KeyChanges<'a> {
    decisions: IndexMap<(KeyKind, &'a str), KeyDecision<'a>>,
}

#[derive(Clone, Copy)]
struct KeyDecision<'a> {
    /// `None` removes the key.
    value: Option<&'a str>,
    origin: Origin,
}

/// What one rule has to do to one object.
pub struct KeyEdit {
    pub origin: Origin,
    pub operations: Vec<PatchOperation>,
    /// Such as "sets label a, removes annotation b".
    pub summary: String,
}

impl<'a> KeyChanges<'a> {
    pub fn add(&mut self, origin: Origin, keys: Keys<'a>) {
        for (key, kind) in keys.remove.iter().cartesian_product(KeyKind::BOTH) {
            self.decisions.insert((kind, key), KeyDecision { value: None, origin });
        }
        for (key, value) in keys.labels {
            self.set(origin, KeyKind::Label, key, value);
        }
        for (key, value) in keys.annotations {
            self.set(origin, KeyKind::Annotation, key, value);
        }
    }

    pub fn set(&mut self, origin: Origin, kind: KeyKind, key: &'a str, value: &'a str) {
        self.decisions.insert((kind, key), KeyDecision { value: Some(value), origin });
    }

    /// The kinds of key to set that `maps` has no field for, each with its rule.
    pub fn unplaceable(&self, maps: &Maps) -> Vec<(KeyKind, Origin)> {
        let to_set = self.decisions.iter().filter(|(_, decision)| decision.value.is_some());
        let kinds = to_set.map(|((kind, _), decision)| (*kind, decision.origin)).unique();
        kinds.filter(|&(kind, _)| maps.get(kind).is_none()).collect()
    }

    /// The decisions that `maps` does not meet yet.
    fn pending(&self, maps: &Maps) -> Vec<(KeyKind, &'a str, Option<&'a str>)> {
        let all = self.decisions.iter().map(|(&(kind, key), it)| (kind, key, it.value));
        all.filter(|(kind, key, value)| {
            maps.get(*kind).is_some_and(|map| map.get(key).str() != *value)
        })
        .collect()
    }

    /// Such as "it lacks label a, it has annotation b".
    pub fn unmet(&self, maps: &Maps) -> String {
        let phrase = |(kind, key, value): (KeyKind, &str, Option<&str>)| match (kind, value) {
            (KeyKind::Label, Some(value)) => format!("it lacks the label `{key}={value}`"),
            (KeyKind::Annotation, Some(_)) => format!("its annotation `{key}` differs"),
            (_, None) => format!("it still has the {kind} `{key}`"),
        };
        self.pending(maps).into_iter().map(phrase).join(", ")
    }

    /// The step that makes a live object meet the decisions.
    pub fn cure(&self, maps: &Maps, object: &Identity) -> Advice {
        let pending = self.pending(maps);
        let command = |(kind, verb)| {
            let word = |(_, key, value): &(_, &str, Option<&str>)| {
                value.map_or(format!("{key}-"), |value| format!("{key}={value}"))
            };
            let words = pending.iter().filter(|it| it.0 == kind).map(word).collect_vec();
            let all = ["--overwrite"].into_iter().chain(words.iter().map(String::as_str));
            (!words.is_empty()).then(|| Command::on(object, verb, all))
        };
        let verbs = [(KeyKind::Label, "label"), (KeyKind::Annotation, "annotate")];
        Advice::to_run("set them once", verbs.into_iter().filter_map(command))
            .curing(Phase::Mark, object)
    }

    pub fn edits(&self, maps: &Maps) -> Vec<KeyEdit> {
        let mut by_origin: IndexMap<Origin, (Vec<PatchOperation>, Vec<String>)> = IndexMap::new();
        for (&(kind, key), &KeyDecision { value, origin }) in &self.decisions {
            let Some(map) = maps.get(kind) else { continue };
            let field = map.get(key);
            let (verb, operation) = match value {
                Some(value) if field.str() != Some(value) => ("sets", patch::set(&field, value)),
                None if map.has(key) => ("removes", patch::remove(&field)),
                _ => continue,
            };
            let (operations, phrases) = by_origin.entry(origin).or_default();
            operations.push(operation);
            phrases.push(format!("{verb} {kind} {key}"));
        }
        let edit = |(origin, (operations, phrases)): (_, (_, Vec<String>))| KeyEdit {
            origin,
            operations,
            summary: phrases.join(", "),
        };
        by_origin.into_iter().map(edit).collect()
    }
}
