//! Builds a value from parser events: anchors, merge keys, duplicate keys and limits.

use std::collections::HashSet;

use libyaml_safer::{Event, EventData, MappingStyle, ScalarStyle, SequenceStyle};
use serde_json::{Map, Value};

use super::reading::{Node, NodeContent};
use super::scalar::Scalar;
use super::{Anchors, Dropped, Error, MAX_DEPTH, Problem, Reader, Reading};

/// Roughly what one value costs in memory, beside its text.
const NODE_BYTES: usize = 128;

/// A map or list whose end has not come yet.
struct Open {
    anchor: Option<String>,
    in_brackets: bool,
    bytes: usize,
    depth: usize,
    members: Members,
}

enum Members {
    List(Vec<Value>),
    Map { entries: Vec<MapEntry>, key: Option<(MapKey, usize)> },
}

enum MapKey {
    Name(String),
    Merge,
}

struct MapEntry {
    key: String,
    value: Value,
    /// Where the key is written. A merged key is written elsewhere.
    offset: Option<usize>,
}

pub struct Composer<'a> {
    reader: Reader<'a>,
    open: Vec<Open>,
    root: Option<Value>,
    anchors: Anchors,
    dropped: Vec<Dropped>,
    item_offsets: Vec<usize>,
    offset: usize,
}

impl<'a> Composer<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self {
            reader,
            open: Vec::new(),
            root: None,
            anchors: Anchors::default(),
            dropped: Vec::new(),
            item_offsets: Vec::new(),
            offset: 0,
        }
    }

    /// Where the latest event starts.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Takes the next event; `Some` after the last.
    pub fn take(&mut self, event: Event) -> Result<Option<()>, Error> {
        self.offset = event.start_mark.index as usize;
        if self.is_in_root_items() {
            self.item_offsets.push(self.offset);
        }
        match event.data {
            EventData::StreamEnd => return Ok(Some(())),
            EventData::DocumentStart { .. } if self.root.is_some() => Err(Problem::TextAfterEnd),
            EventData::StreamStart { .. }
            | EventData::DocumentStart { .. }
            | EventData::DocumentEnd { .. } => Ok(()),
            EventData::Alias { anchor } => self.alias(&anchor),
            EventData::Scalar { anchor, tag, value, style, .. } => {
                self.scalar(tag, value, style).and_then(|node| self.close(anchor, node))
            }
            EventData::SequenceStart { anchor, style, .. } => {
                self.start(anchor, style == SequenceStyle::Flow, Members::List(Vec::new()))
            }
            EventData::MappingStart { anchor, style, .. } => {
                let members = Members::Map { entries: Vec::new(), key: None };
                self.start(anchor, style == MappingStyle::Flow, members)
            }
            EventData::SequenceEnd | EventData::MappingEnd => self.end(),
        }
        .map(|()| None)
        .map_err(|problem| problem.at(self.offset))
    }

    pub fn finish(self, offsets_hold: bool) -> Reading {
        Reading {
            value: self.root.unwrap_or_default(),
            dropped: self.dropped,
            anchors: self.anchors,
            item_offsets: if offsets_hold { self.item_offsets } else { Vec::new() },
        }
    }

    /// kubectl stops at the end of the first value. What it then drops is worth a warning,
    /// unless it may be a whole object.
    pub fn finish_despite(mut self, error: Error, text: &str) -> Result<Reading, Error> {
        let Some(Value::Object(_)) = self.root else { return Err(error) };
        let tail = text.get(self.offset..).unwrap_or_default();
        if error.problem == Problem::TextAfterEnd
            || tail.starts_with("...")
            || tail.contains("kind")
        {
            return Err(Problem::TextAfterEnd.at(error.offset));
        }
        self.dropped.push(Dropped::Tail { offset: error.offset });
        Ok(self.finish(false))
    }

    fn is_in_root_items(&self) -> bool {
        let [root, Open { members: Members::List(_), in_brackets: false, .. }] = &self.open[..]
        else {
            return false;
        };
        matches!(&root.members, Members::Map { key: Some((MapKey::Name(key), _)), .. } if key == "items")
    }

    fn scalar(
        &self,
        tag: Option<String>,
        text: String,
        style: ScalarStyle,
    ) -> Result<Node, Problem> {
        let plain = style == ScalarStyle::Plain;
        if plain && self.open.last().is_some_and(|open| open.in_brackets) && text.contains('?') {
            return Err(Problem::Syntax("a value with `?` needs quotes inside brackets".into()));
        }
        let bytes = NODE_BYTES + text.len();
        let content = match tag.as_deref() {
            None if plain && text == "<<" => NodeContent::Merge,
            Some("!" | "tag:yaml.org,2002:merge") if text == "<<" => NodeContent::Merge,
            None if plain => NodeContent::Scalar(Scalar::plain(text)),
            None => NodeContent::Scalar(Scalar::Text(text)),
            Some(tag) => NodeContent::Scalar(Scalar::tagged(tag, text)?),
        };
        Ok(Node { content, bytes, depth: 0 })
    }

    fn alias(&mut self, name: &str) -> Result<(), Problem> {
        let encloses_us = self.open.iter().any(|open| open.anchor.as_deref() == Some(name));
        let node = (self.anchors.0.get(name).or_else(|| self.reader.earlier.0.get(name)))
            .filter(|_| !encloses_us)
            .ok_or(Problem::UnknownAlias)?;
        self.reader.budget.spend(node.bytes)?;
        if self.open.len() + node.depth > MAX_DEPTH {
            return Err(Problem::TooDeep);
        }
        let mut node = node.clone();
        if let NodeContent::Merge = node.content {
            node.content = NodeContent::Scalar(Scalar::Text("<<".into()));
        }
        self.close(None, node)
    }

    fn start(
        &mut self,
        anchor: Option<String>,
        flow: bool,
        members: Members,
    ) -> Result<(), Problem> {
        if self.open.len() == MAX_DEPTH {
            return Err(Problem::TooDeep);
        }
        self.supersede(anchor.as_deref());
        self.open.push(Open { anchor, in_brackets: flow, bytes: NODE_BYTES, depth: 0, members });
        Ok(())
    }

    /// Of two anchors with one name the later to start wins, even inside the earlier.
    fn supersede(&mut self, anchor: Option<&str>) {
        if anchor.is_some() {
            for open in &mut self.open {
                open.anchor.take_if(|name| Some(name.as_str()) == anchor);
            }
        }
    }

    fn end(&mut self) -> Result<(), Problem> {
        let open = self.open.pop().expect("the parser balances its events");
        let value = match open.members {
            Members::List(mut items) => {
                items.shrink_to_fit();
                items.into()
            }
            Members::Map { entries, .. } => self.map_of(entries).into(),
        };
        let content = NodeContent::Collection(value);
        self.close(open.anchor, Node { content, bytes: open.bytes, depth: open.depth + 1 })
    }

    /// The last entry for a key wins, whether written or merged.
    fn map_of(&mut self, entries: Vec<MapEntry>) -> Map<String, Value> {
        let mut map = Map::with_capacity(entries.len());
        let mut only_merged = HashSet::new();
        for MapEntry { key, value, offset } in entries {
            match (map.entry(key), offset) {
                (serde_json::map::Entry::Vacant(slot), offset) => {
                    if offset.is_none() {
                        only_merged.insert(slot.key().clone());
                    }
                    slot.insert(value);
                }
                (serde_json::map::Entry::Occupied(mut slot), offset) => {
                    if let Some(offset) = offset
                        && !only_merged.remove(slot.key())
                    {
                        self.dropped
                            .push(Dropped::DuplicateKey { key: slot.key().clone(), offset });
                    }
                    slot.insert(value);
                }
            }
        }
        map
    }

    fn close(&mut self, anchor: Option<String>, node: Node) -> Result<(), Problem> {
        if let Some(name) = anchor {
            self.supersede(Some(&name));
            self.reader.budget.spend(node.bytes)?;
            self.anchors.0.insert(name, node.clone());
        }
        let Some(parent) = self.open.last_mut() else {
            self.root = Some(node.content.into_value()?);
            return Ok(());
        };
        parent.bytes += node.bytes;
        parent.depth = parent.depth.max(node.depth);
        match &mut parent.members {
            Members::List(items) => items.push(node.content.into_value()?),
            Members::Map { entries, key } => match (key.take(), node.content) {
                (None, NodeContent::Merge) => *key = Some((MapKey::Merge, self.offset)),
                (None, NodeContent::Scalar(scalar)) => {
                    *key = Some((MapKey::Name(scalar.into_key()?), self.offset))
                }
                (None, NodeContent::Collection(_)) => return Err(Problem::UnusableKey),
                (Some((MapKey::Name(key), offset)), content) => {
                    entries.push(MapEntry {
                        key,
                        value: content.into_value()?,
                        offset: Some(offset),
                    });
                }
                (Some((MapKey::Merge, _)), content) => merge(entries, content.into_value()?)?,
            },
        }
        Ok(())
    }
}

fn merge(entries: &mut Vec<MapEntry>, source: Value) -> Result<(), Problem> {
    let maps = match source {
        Value::Array(maps) => maps,
        single => vec![single],
    };
    // In a list of maps the first wins, so it goes in last.
    for map in maps.into_iter().rev() {
        let Value::Object(map) = map else { return Err(Problem::UnusableMerge) };
        entries.extend(map.into_iter().map(|(key, value)| MapEntry { key, value, offset: None }));
    }
    Ok(())
}
