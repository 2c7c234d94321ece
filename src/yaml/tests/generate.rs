//! Documents in mixed styles, written without our own emitter.

use std::fmt;

use itertools::Itertools;
use json_patch::jsonptr::{Pointer, PointerBuf};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

pub const MISLEADING_LINES: &[&str] = &[
    "kind: Namespace\n",
    "\"kind\": Namespace\n",
    "kind : Namespace\n",
    "? kind\n: Namespace\n",
    "<<: {kind: Namespace}\n",
    "  continued\n",
    "\n",
    "# comment\n",
    "a: \"x\n",
    "b: y\"\n",
    "a: [\n",
    "b: c]\n",
    "a: b\rkind: Namespace\n",
    "a: b\u{85}kind: Namespace\n",
    "#\u{2028}kind: Namespace\n",
    "items: []\n",
    "a: |\n",
    "- x\n",
    "{\n",
    "...\n",
    "  kind: Namespace\n",
];

/// Text that looks like numbers, words of YAML 1.1, or syntax.
pub fn awkward_text() -> impl Strategy<Value = String> {
    prop_oneof![
        "[-+]?(0|0x|0o|0b|0X|\\.)?[0-9_]{0,4}[.eE]?[-+]?[0-9a-fA-F_]{0,3}",
        "[-+]?[0-9]{17,21}",
        "(?i)(y|n|yes|no|on|off|true|false|null|~|\\.inf|-\\.inf|\\.nan|inf|nan|=|<<)",
        "[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}:[0-9]{2}|[0-9]{1,2}[KMG]i",
        "[- :#&*!|>'\"%@`,?\\[\\]{}a\\\\\n\t\r\u{85}\u{2028}é]{0,6}",
        "( {0,2}[a-z#-]{0,3} ?\n){1,3}[a-z]?",
    ]
}

/// A fixed row of choices, so that proptest can shrink a style like any other input.
#[derive(Debug, Clone)]
pub struct Dice(Vec<u8>);

impl Dice {
    pub fn any() -> impl Strategy<Value = Self> {
        prop::collection::vec(any::<u8>(), 120).prop_map(Self)
    }

    fn roll(&mut self, sides: usize) -> usize {
        usize::from(self.0.pop().unwrap_or(0)) % sides
    }
}

#[derive(Debug, Clone)]
pub enum Node {
    /// A spelling, and what it means.
    Scalar(&'static str, Value),
    /// A block scalar's header, and what its two lines mean under it.
    Lines(&'static str, &'static str),
    List(Vec<Node>),
    Map(Vec<((&'static str, &'static str), Node)>),
}

impl Node {
    pub fn any() -> impl Strategy<Value = Self> {
        let scalars = vec![
            ("word", json!("word")),
            ("two words", json!("two words")),
            ("'on'", json!("on")),
            ("on", json!(true)),
            ("\"a\\tb\"", json!("a\tb")),
            ("0644", json!(420)),
            ("1.5", json!(1.5)),
            ("null", json!(null)),
            ("~", json!(null)),
            ("''", json!("")),
            ("'it''s'", json!("it's")),
            ("\"${X}\"", json!("${X}")),
            ("2031-03-09", json!("2031-03-09")),
            ("!!str 1", json!("1")),
            ("é", json!("é")),
            ("http://a:1", json!("http://a:1")),
        ];
        let lines = vec![("|", "one\ntwo\n"), ("|-", "one\ntwo"), (">", "one two\n")];
        let leaf = prop_oneof![
            5 => select(scalars).prop_map(|(spelling, value)| Self::Scalar(spelling, value)),
            1 => select(lines).prop_map(|(header, text)| Self::Lines(header, text)),
        ];
        leaf.prop_recursive(4, 24, 4, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Self::List),
                Self::map_of(inner, 0)
            ]
        })
    }

    pub fn document() -> impl Strategy<Value = Self> {
        Self::map_of(Self::any(), 1)
    }

    fn map_of(values: impl Strategy<Value = Self>, fewest: usize) -> impl Strategy<Value = Self> {
        let keys = vec![
            ("a", "a"),
            ("name", "name"),
            ("b.c/d", "b.c/d"),
            ("'e f'", "e f"),
            ("\"g\"", "g"),
            ("80", "80"),
            ("off", "false"),
            ("z", "z"),
        ];
        prop::collection::vec((select(keys), values), fewest..5)
            .prop_map(|entries| Self::Map(entries.into_iter().unique_by(|(key, _)| *key).collect()))
    }

    pub fn value(&self) -> Value {
        match self {
            Self::Scalar(_, value) => value.clone(),
            Self::Lines(_, text) => json!(text),
            Self::List(items) => items.iter().map(Self::value).collect(),
            Self::Map(entries) => {
                entries.iter().map(|((_, key), node)| (*key, node.value())).collect()
            }
        }
    }

    pub fn write(&self, mut dice: Dice) -> Text {
        let mut text =
            Text { lines: Vec::new(), newline: ["\n", "\n", "\r\n"][dice.roll(3)], dice };
        text.members(self, &PointerBuf::root(), 0, None);
        text
    }

    fn flow(&self) -> String {
        match self {
            Self::Scalar(spelling, _) => (*spelling).into(),
            Self::Lines(_, text) => json!(text).to_string(),
            Self::List(items) => format!("[{}]", items.iter().map(Self::flow).join(", ")),
            Self::Map(entries) => format!(
                "{{{}}}",
                entries.iter().map(|((key, _), node)| format!("{key}: {}", node.flow())).join(", ")
            ),
        }
    }
}

pub struct Text {
    lines: Vec<Line>,
    newline: &'static str,
    dice: Dice,
}

struct Line {
    text: String,
    path: PointerBuf,
    /// All that is below `path` stands on this line too.
    is_whole: bool,
}

impl Text {
    /// The lines that have no reason to change when `changed` does.
    pub fn lines_apart_from(&self, changed: &Pointer) -> impl Iterator<Item = &str> {
        let is_apart = move |line: &&Line| {
            !(line.path.starts_with(changed) || (line.is_whole && changed.starts_with(&line.path)))
        };
        self.lines.iter().filter(is_apart).map(|line| line.text.as_str())
    }

    /// `dash` is what stands in place of the first line's indentation, in a list item.
    fn members(&mut self, node: &Node, path: &Pointer, indent: usize, mut dash: Option<String>) {
        let members: Vec<_> = match node {
            Node::List(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| ("-".into(), index.to_string(), item))
                .collect(),
            Node::Map(entries) => entries
                .iter()
                .map(|((spelling, key), node)| (format!("{spelling}:"), (*key).into(), node))
                .collect(),
            _ => Vec::new(),
        };
        for (mark, token, child) in members {
            if dash.is_none() && self.dice.roll(8) == 7 {
                self.push(format!("{}# a comment", " ".repeat(indent)), path, true);
            }
            let start = dash.take().unwrap_or_else(|| " ".repeat(indent)) + &mark;
            self.member(start, child, &path.with_trailing_token(token), indent);
        }
    }

    fn member(&mut self, start: String, node: &Node, path: &Pointer, indent: usize) {
        let comment = ["", "", "", "  # why"][self.dice.roll(4)];
        let step = [2, 4][self.dice.roll(2)];
        let is_block = self.dice.roll(4) < 3 && !["[]", "{}"].contains(&&*node.flow());
        match node {
            Node::Lines(header, _) => {
                self.push(format!("{start} {header}{comment}"), path, true);
                for word in ["one", "two"] {
                    self.push(format!("{}{word}", " ".repeat(indent + step)), path, true);
                }
            }
            Node::Map(_) | Node::List(_) if is_block && start.ends_with('-') => {
                self.members(node, path, indent + 2, Some(start + " "))
            }
            Node::Map(_) | Node::List(_) if is_block => {
                self.push(format!("{start}{comment}"), path, false);
                let is_flush = matches!(node, Node::List(_)) && self.dice.roll(2) == 1;
                self.members(node, path, if is_flush { indent } else { indent + step }, None);
            }
            _ => self.push(format!("{start} {}{comment}", node.flow()), path, true),
        }
    }

    fn push(&mut self, line: String, path: &Pointer, is_whole: bool) {
        self.lines.push(Line { text: line + self.newline, path: path.to_buf(), is_whole });
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|line| formatter.write_str(&line.text))
    }
}

/// Makes one change to `root`, and returns the place whose lines may differ for it.
pub fn change(root: &mut Value, mut dice: Dice, new: Value) -> PointerBuf {
    let (mut path, mut node) = (PointerBuf::root(), root);
    loop {
        let keys = node.as_object().map(|map| map.keys().cloned().collect_vec());
        let keys = keys.unwrap_or_else(|| {
            (0..node.as_array().map_or(0, Vec::len)).map(|index| index.to_string()).collect()
        });
        let Some(key) = keys.get(dice.roll(keys.len().max(1))) else {
            *node = new;
            return path;
        };
        match (dice.roll(8), &mut *node) {
            (0, Value::Object(map)) => {
                return map
                    .insert("new".into(), new)
                    .map_or(path.with_trailing_token("new"), |_| path);
            }
            (0, Value::Array(items)) => {
                items.insert(dice.roll(items.len() + 1), new);
                // An item that shares its first line with its list's dash may have to move.
                return if path.last().is_some_and(|last| last.to_index().is_ok()) {
                    path
                } else {
                    path.with_trailing_token("-")
                };
            }
            (1, Value::Object(map)) if !path.is_root() => {
                map.shift_remove(key);
                let shares_a_dash =
                    *key == keys[0] && path.last().is_some_and(|last| last.to_index().is_ok());
                return if map.is_empty() || shares_a_dash {
                    path
                } else {
                    path.with_trailing_token(key.as_str())
                };
            }
            (1, Value::Array(items)) => {
                items.remove(key.parse().unwrap());
                // Of equal items, any may be the one that goes.
                return path;
            }
            (roll, _) => {
                let step = PointerBuf::from_tokens([key.as_str()]);
                path.append(&step);
                node = step.resolve_mut(node).unwrap();
                if roll == 2 {
                    *node = new;
                    return path;
                }
            }
        }
    }
}
