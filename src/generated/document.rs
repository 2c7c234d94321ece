//! The roles of the values in a tree: a Kubernetes object, or a YAML or JSON text inside one.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::Value;

use super::hole::Doubt;
use super::roles::{self, NAME_KEYS, Pairing, USER_KEYS, ValueRole, hash_of, is_among};
use super::tokens::{Vocabulary, tokens};
use crate::manifest::{Field, PointerBuf};
use crate::masking::mask::looks_secret;

/// One string of a tree.
pub struct Leaf<'a> {
    pub pointer: PointerBuf,
    pub text: &'a str,
    /// What a person calls it: its key, the name of its variable, or its flag.
    pub label: String,
    tree: TreeKind,
    role: ValueRole,
}

/// How closely a value belongs to the user name beside it.
#[derive(Clone, Copy, PartialEq)]
pub enum TreeKind {
    /// The keys of a Secret are independent of each other.
    Object,
    Text,
}

pub fn strings(root: &Value) -> impl Iterator<Item = &str> {
    Field::root(root).descendants().filter_map(|field| field.str())
}

/// In the order in which they are written.
pub fn leaves<'a>(root: &'a Value, tree: TreeKind, vocabulary: &Vocabulary) -> Vec<Leaf<'a>> {
    let mut walk = Walk { tree, vocabulary, found: Vec::new() };
    walk.visit(&Field::root(root), ValueRole { lead: Some(0), ..ValueRole::default() }, "");
    walk.found
}

struct Walk<'a, 'v> {
    tree: TreeKind,
    vocabulary: &'v Vocabulary<'v>,
    found: Vec<Leaf<'a>>,
}

impl<'a> Walk<'a, '_> {
    fn visit(&mut self, field: &Field<'a>, role: ValueRole, label: &str) {
        match field.value {
            Value::String(text) => {
                let pointer = field.pointer.clone();
                self.found.push(Leaf { pointer, text, label: label.into(), tree: self.tree, role });
            }
            Value::Object(_) => self.visit_map(field, &role),
            Value::Array(_) => self.visit_list(field, &role, label),
            _ => {}
        }
    }

    fn visit_map(&mut self, map: &Field<'a>, role: &ValueRole) {
        let user =
            if self.tree == TreeKind::Text { self.names_in(map, &USER_KEYS) } else { Vec::new() };
        for (key, child) in map.entries() {
            let mut role = ValueRole { key: hash_of((role.key, key)), ..role.clone() };
            if !user.is_empty() && child.value.is_string() {
                role.entry = hash_of((role.entry, &user));
                role.lead = role.lead.map(|lead| hash_of((lead, &user)));
            }
            let variable = if key == "value" { map.value["name"].as_str() } else { None };
            self.visit(&child, role, variable.unwrap_or(key));
        }
    }

    fn visit_list(&mut self, list: &Field<'a>, outer: &ValueRole, label: &str) {
        let key = hash_of((outer.key, &outer.names));
        let mut previous = None;
        for item in list.items() {
            let entry =
                hash_of(strings(item.value).map(|text| self.blanked(text)).sorted().collect_vec());
            let flag = item.str().and_then(|text| flag_of(text, previous));
            let mut names = self.names_in(&item, &USER_KEYS);
            names.extend(self.names_in(&item, &NAME_KEYS));
            names.extend(self.names_in(&item.get("metadata"), &NAME_KEYS));
            let role = ValueRole { key: hash_of((key, flag)), names, entry, lead: Some(0) };
            self.visit(&item, role, flag.unwrap_or(label));
            previous = item.str();
        }
    }

    /// Words that the render lacks are blank, so a name that is generated itself tells nothing.
    fn names_in(&self, map: &Field, keys: &[&str]) -> Vec<String> {
        let named = map.entries().filter(|(key, _)| is_among(keys, key));
        let name = |(key, name): (&str, Field)| match name.str() {
            Some(text) => Some(format!("{key}={}", self.blanked(text))),
            None => Some(format!("{key}={}", name.text()?)),
        };
        named.filter_map(name).sorted().collect()
    }

    fn blanked(&self, text: &str) -> String {
        self.vocabulary.blanked(&tokens(text))
    }
}

/// What an item of a list of arguments is for: `--password` in `--password=x` and `--password x`.
fn flag_of<'a>(item: &'a str, previous: Option<&'a str>) -> Option<&'a str> {
    let is_name = |name: &&str| {
        !name.is_empty()
            && name.chars().all(|letter| letter.is_alphanumeric() || "-_.@".contains(letter))
    };
    let own = item.split_once(['=', ':']).map(|(name, _)| name).filter(is_name);
    let before = previous.filter(|flag| flag.starts_with('-')).filter(is_name);
    own.filter(|name| name.starts_with('-')).or(before).or(own)
}

/// The leaves of a render, each with the live leaf of the same role.
pub struct Paired<'l, 'a> {
    live: &'l [Leaf<'a>],
    rendered: &'l [Leaf<'a>],
    pairings: Vec<Pairing>,
    /// The label and the length of each live value that would be removed. Secret labels are blank.
    removed: HashSet<(&'l str, usize)>,
}

impl<'l, 'a> Paired<'l, 'a> {
    /// `has_moved` tells the live values that are known to go to another place.
    pub fn new(
        rendered: &'l [Leaf<'a>],
        live: &'l [Leaf<'a>],
        has_moved: impl Fn(&Leaf) -> bool,
    ) -> Self {
        let [ours, theirs] = [rendered, live]
            .map(|leaves| leaves.iter().map(|leaf| leaf.role.clone()).collect_vec());
        let pairings = roles::pair(&ours, &theirs);
        // A value whose key stays has only lost its entry, as when a user leaves a list.
        let staying: HashSet<_> =
            rendered.iter().map(|leaf| (leaf.role.key, &leaf.label)).collect();
        let goes =
            |leaf: &&Leaf| !staying.contains(&(leaf.role.key, &leaf.label)) && !has_moved(leaf);
        let removed = live.iter().filter(goes).map(Leaf::likeness).collect();
        Self { live, rendered, pairings, removed }
    }

    /// The live leaf for the rendered one at `index`, with its own index. `None` for a new role.
    pub fn partner(&self, index: usize) -> Result<Option<(usize, &'l Leaf<'a>)>, Doubt> {
        match self.pairings[index] {
            Pairing::Same(live) => Ok(Some((live, &self.live[live]))),
            Pairing::Unsure => Err(Doubt::Role),
            Pairing::New if self.removed.contains(&self.rendered[index].likeness()) => {
                Err(Doubt::Renamed)
            }
            Pairing::New => Ok(None),
        }
    }
}

impl Leaf<'_> {
    /// Two leaves that agree in this may be one value under two names.
    fn likeness(&self) -> (&str, usize) {
        let value = self.text.strip_prefix(&self.label).unwrap_or(self.text);
        let length = value.trim_start_matches('=').len();
        match (looks_secret(&self.label), self.tree) {
            (true, TreeKind::Text) => ("", 0),
            // A Secret often loses one password and gains another that has nothing to do with it.
            (true, TreeKind::Object) => ("", length),
            (false, _) => (&self.label, length),
        }
    }
}
