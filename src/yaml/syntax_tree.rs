//! Finding one's way in `yaml-edit`'s lossless tree.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;
use yaml_edit::{Mapping, MappingEntry, Sequence, YamlFile, YamlNode};

use super::{Syntax, emit, read};

/// `text` with `null` in place of each alias to an anchor that it does not define.
pub fn null_foreign_aliases(text: &str) -> Option<String> {
    let (file, _unknown_aliases) = YamlFile::from_str_relaxed(text);
    let mut foreign = Vec::new();
    let mut merges = HashSet::new();
    let mut pending = vec![root(&file)?];
    while let Some(node) = pending.pop() {
        if let Some(alias) = node.as_alias() {
            let start = node.byte_range().start;
            if !text.get(..start as usize)?.contains(&format!("&{}", alias.name())) {
                let nothing = if merges.contains(&start) { "{}" } else { "null" };
                foreign.push((span(&node), nothing.to_owned()));
            }
        }
        for entry in as_map(&node).iter().flat_map(Mapping::entries) {
            let value = entry.value_node();
            if key_of(&entry) == Key::Merge {
                merges.extend(value.iter().map(|value| value.byte_range().start));
            }
            pending.extend(value);
        }
        pending.extend(as_list(&node).iter().flat_map(Sequence::values));
    }
    Some(splice(text, foreign))
}

#[derive(PartialEq)]
pub enum Key {
    Name(String),
    Merge,
    Unreadable,
}

pub fn key_of(entry: &MappingEntry) -> Key {
    let text = entry.key_node().map(|node| node.to_string()).unwrap_or_default();
    if text.trim() == "<<" {
        return Key::Merge;
    }
    if emit::string(&text) == text {
        return Key::Name(text);
    }
    match read(&format!("? {text}\n: 0\n"), Syntax::Yaml).map(|reading| reading.value) {
        Ok(Value::Object(map)) => {
            map.into_iter().next().map_or(Key::Unreadable, |(key, _)| Key::Name(key))
        }
        _ => Key::Unreadable,
    }
}

pub fn root(file: &YamlFile) -> Option<YamlNode> {
    let document = file.document()?;
    (document.as_mapping().map(YamlNode::Mapping))
        .or_else(|| document.as_sequence().map(YamlNode::Sequence))
        .or_else(|| document.as_tagged().map(YamlNode::TaggedNode))
}

pub fn as_map(node: &YamlNode) -> Option<Mapping> {
    node.as_mapping().cloned().or_else(|| node.as_tagged()?.as_mapping())
}

pub fn as_list(node: &YamlNode) -> Option<Sequence> {
    node.as_sequence().cloned().or_else(|| node.as_tagged()?.as_sequence())
}

pub fn span(node: &YamlNode) -> Range<usize> {
    node.byte_range().start as usize..node.byte_range().end as usize
}

/// Of those at one place, insertions go first, in the order in which they are given.
pub fn splice(text: &str, mut replacements: Vec<(Range<usize>, String)>) -> String {
    replacements.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut spliced, mut done) = (String::new(), 0);
    for (range, replacement) in &replacements {
        spliced.extend([&text[done..range.start], replacement]);
        done = range.end;
    }
    spliced + &text[done..]
}
