//! From paths to their places in the text.

use std::collections::HashMap;

use libyaml_safer::{EventData, Mark};

use super::contain;
use super::repair::Repaired;

enum Parent {
    List { items: usize },
    Map { expects_key: bool },
}

/// Where the deepest key or item on each of `paths` starts. One pass serves them all.
pub fn locate(text: &str, paths: &[Vec<String>]) -> Vec<Mark> {
    let prefixes = |path| (0..=Vec::len(path)).map(move |depth| &path[..depth]);
    let mut marks: HashMap<_, _> = paths.iter().flat_map(prefixes).map(|p| (p, None)).collect();
    let (mut parents, mut path) = (Vec::new(), Vec::new());
    let follow = |event: libyaml_safer::Event| {
        let (opens, key) = match event.data {
            EventData::SequenceStart { .. } => (Some(Parent::List { items: 0 }), String::new()),
            EventData::MappingStart { .. } => (Some(Parent::Map { expects_key: true }), "".into()),
            EventData::Scalar { value, .. } => (None, value),
            EventData::Alias { anchor } => (None, anchor),
            EventData::SequenceEnd | EventData::MappingEnd => return Ok(parents.pop().and(None)),
            other => return Ok(matches!(other, EventData::StreamEnd).then_some(())),
        };
        let step = match parents.last_mut() {
            Some(Parent::List { items }) => Some(std::mem::replace(items, *items + 1).to_string()),
            Some(Parent::Map { expects_key }) => {
                std::mem::replace(expects_key, !*expects_key).then_some(key)
            }
            None => None,
        };
        if step.is_some() || parents.is_empty() {
            path.truncate(parents.len().saturating_sub(1));
            path.extend(step);
            marks.get_mut(&path[..]).into_iter().for_each(|mark| *mark = Some(event.start_mark));
        }
        parents.extend(opens);
        Ok(None)
    };
    // What comes before a form that needs repair is still found.
    contain::panics(|| Repaired::new(text).each_event(follow).ok());
    let deepest = |path| prefixes(path).rev().find_map(|prefix| marks[prefix]).unwrap_or_default();
    paths.iter().map(deepest).collect()
}
