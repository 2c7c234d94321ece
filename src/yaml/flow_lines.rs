//! Adds and removes the members of a map or list in brackets as whole lines, where each has lines
//! of its own. `yaml-edit` would join them with their neighbours, and move those from their comments.

use std::ops::Range;

use rowan::ast::AstNode;
use yaml_edit::{Mapping, Sequence, YamlNode};

use super::newline_of;

pub struct FlowLines {
    collection: YamlNode,
    pub removed: Vec<usize>,
    /// Each with the index of the member that it goes ahead of.
    pub added: Vec<(usize, String)>,
}

struct FlowMember {
    /// From the start of its first line to the end of its last.
    lines: Range<usize>,
    /// Its comma, or the place for one.
    comma: Range<usize>,
}

impl FlowLines {
    /// `None` unless `collection` has `count` members, laid out so.
    pub fn of(collection: &YamlNode, count: usize) -> Option<Self> {
        let (collection, removed, added) = (collection.clone(), Vec::new(), Vec::new());
        (members(&collection)?.len() == count).then_some(Self { collection, removed, added })
    }

    /// In `text`, which is the whole document. JSON takes no comma after the last member.
    pub fn replacements(&self, text: &str, is_json: bool) -> Option<Vec<(Range<usize>, String)>> {
        let members = members(&self.collection)?;
        let first = &text[members.first()?.lines.clone()];
        let (margin, newline) =
            (&first[..first.len() - first.trim_start().len()], newline_of(first));
        let last_kept = (0..members.len()).rfind(|index| !self.removed.contains(index));
        let is_after_all = |before: usize| last_kept.is_none_or(|last| before > last);
        let last_added = self.added.iter().rposition(|(before, _)| is_after_all(*before));
        let mut found = Vec::new();
        match (last_kept.map(|index| members[index].comma.clone()), last_added) {
            (Some(comma), Some(_)) => found.push((comma, ",".into())),
            (Some(comma), None) if is_json => found.push((comma, String::new())),
            _ => {}
        }
        for (index, (before, member)) in self.added.iter().enumerate() {
            let at =
                before.checked_sub(1).map_or(members[0].lines.start, |it| members[it].lines.end);
            let ends_bare = Some(index) == last_added && members.last()?.comma.is_empty();
            found.push((
                at..at,
                format!("{margin}{member}{}{newline}", if ends_bare { "" } else { "," }),
            ));
        }
        found.extend(self.removed.iter().map(|&it| (members[it].lines.clone(), String::new())));
        Some(found)
    }
}

fn members(collection: &YamlNode) -> Option<Vec<FlowMember>> {
    let map = collection.as_mapping().filter(|it| it.is_flow_style()).map(Mapping::syntax);
    let list = collection.as_sequence().filter(|it| it.is_flow_style()).map(Sequence::syntax);
    let tokens = map.or(list)?.descendants_with_tokens().filter_map(|it| it.into_token());
    let (mut members, mut depth) = (Vec::<FlowMember>::new(), 0);
    // The start of the line while it is blank, and whether the last member has ended.
    let (mut blank_since, mut is_between) = (None, true);
    for token in tokens {
        let (word, range) = (token.text(), Range::<usize>::from(token.text_range()));
        if let Some(at) = word.rfind('\n').filter(|_| word.trim().is_empty()) {
            let line = range.start + at + 1;
            if let (Some(member), None) = (members.last_mut(), blank_since) {
                member.lines.end = range.start + word.find('\n')? + 1;
            }
            blank_since = Some(line);
        }
        if word.trim().is_empty() || word.starts_with('#') {
            continue;
        }
        let line = blank_since.take();
        match (depth, word) {
            (0, _) => {}
            (1, "]" | "}") => return line.map(|_| members),
            (1, ",") => {
                (members.last_mut().filter(|_| line.is_none())?.comma, is_between) = (range, true)
            }
            _ if std::mem::take(&mut is_between) => {
                members.push(FlowMember { lines: line?..range.end, comma: range.end..range.end });
            }
            _ => members.last_mut()?.comma = range.end..range.end,
        }
        depth += i32::from(matches!(word, "[" | "{")) - i32::from(matches!(word, "]" | "}"));
    }
    None
}
