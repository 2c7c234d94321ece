//! One round of in-place edits.

use std::collections::HashSet;
use std::str::FromStr;

use itertools::Itertools;
use rowan::ast::AstNode;
use serde_json::{Map, Value};
use similar::{Algorithm, DiffOp};
use yaml_edit::{Document, Mapping, MappingEntry, Sequence, YamlFile, YamlNode};

use super::flow_lines::FlowLines;
use super::syntax_tree::{Key, as_list, as_map, key_of, root, span, splice};
use super::{emit, newline_of};

/// How new values are written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    Block,
    Inline,
    Json,
}

/// What becomes of the `<<` of a map that differs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Merges {
    Keep,
    /// Removed, so that the next round writes out the keys that it gave.
    Expand,
}

pub struct Reconciler {
    layout: Layout,
    merges: Merges,
    /// Literal blocks with their new text. These are spliced, to keep their indentation.
    literals: Vec<(YamlNode, String)>,
    flows: Vec<FlowLines>,
    newline: &'static str,
}

impl Reconciler {
    /// Edits `text`, which reads as `current`, towards `wanted`.
    pub fn run(
        text: &str,
        layout: Layout,
        merges: Merges,
        current: &Value,
        wanted: &Value,
    ) -> Option<String> {
        let file = YamlFile::from_str(text).ok()?;
        let mut reconciler = Self {
            layout,
            merges,
            literals: Vec::new(),
            flows: Vec::new(),
            newline: newline_of(text),
        };
        let EditStep::Done = reconciler.node(&root(&file)?, current, wanted)? else { return None };
        // The green tree prints much faster than the one that can be edited.
        let text = file.syntax().green().to_string();
        let mut splices =
            reconciler.literals.into_iter().map(|(it, new)| (span(&it), new)).collect_vec();
        for flow in &reconciler.flows {
            splices.extend(flow.replacements(&text, layout == Layout::Json)?);
        }
        Some(splice(&text, splices))
    }

    fn node(&mut self, node: &YamlNode, current: &Value, wanted: &Value) -> Option<EditStep> {
        match (current, wanted, as_map(node), as_list(node)) {
            (Value::Object(current), Value::Object(wanted), Some(map), _)
                if !current.is_empty() && !wanted.is_empty() =>
            {
                self.map(&map, FlowLines::of(node, current.len()), current, wanted)?;
            }
            (Value::Array(current), Value::Array(wanted), _, Some(list))
                if !current.is_empty() && !wanted.is_empty() =>
            {
                self.list(&list, FlowLines::of(node, current.len()), current, wanted)?;
            }
            _ => match self.refilled_literal(node, wanted) {
                Some(text) => self.literals.push((node.clone(), text)),
                None => return Some(EditStep::Replace),
            },
        }
        Some(EditStep::Done)
    }

    fn map(
        &mut self,
        map: &Mapping,
        lines: Option<FlowLines>,
        current: &Map<String, Value>,
        wanted: &Map<String, Value>,
    ) -> Option<()> {
        let flow = map.is_flow_style();
        let written: Vec<_> = map.entries().map(|entry| (key_of(&entry), entry)).collect();
        let mut lines =
            lines.filter(|_| written.iter().all(|(key, _)| matches!(key, Key::Name(_))));
        let entries_for = |name: &str| -> Vec<&MappingEntry> {
            let named =
                written.iter().filter(|(key, _)| matches!(key, Key::Name(key) if key == name));
            named.map(|(_, entry)| entry).collect()
        };
        let mut surplus: Vec<&MappingEntry> = Vec::new();
        let mut merges = self.merges;
        for name in current.keys().filter(|&name| !wanted.contains_key(name)) {
            let entries = entries_for(name);
            if entries.is_empty() {
                merges = Merges::Expand;
            }
            surplus.extend(entries);
        }
        for (name, value) in wanted.iter().filter(|&(name, value)| current.get(name) != Some(value))
        {
            match (entries_for(name).pop(), current.get(name)) {
                (Some(entry), Some(old)) => {
                    let node = entry.value_node();
                    let step = node
                        .as_ref()
                        .map_or(Some(EditStep::Replace), |n| self.node(n, old, value))?;
                    if step == EditStep::Replace {
                        entry.set_value(self.new_value(value, node.as_ref(), flow)?, flow);
                    }
                }
                // A key that takes over from another, as `valueFrom` does, takes its place too.
                _ if surplus.len() == 1 && current.len() == wanted.len() => {
                    let entry = surplus.pop()?;
                    map.rename_key(entry.key_node()?, self.new_key(name)?);
                    entry.set_value(self.new_value(value, None, flow)?, flow);
                }
                _ => match &mut lines {
                    Some(lines) => {
                        let entry = format!("{}: {}", self.key_text(name), self.inline(value));
                        lines.added.push((written.len(), entry));
                    }
                    None => map.set(self.new_key(name)?, self.new_value(value, None, flow)?),
                },
            }
        }
        if merges == Merges::Expand {
            let merge_entries: Vec<_> =
                written.iter().filter(|(key, _)| *key == Key::Merge).collect();
            if !merge_entries.is_empty() {
                for (name, value) in wanted.iter().filter(|(name, _)| entries_for(name).is_empty())
                {
                    map.set(self.new_key(name)?, self.new_value(value, None, flow)?);
                }
            }
            surplus.extend(merge_entries.into_iter().map(|(_, entry)| entry));
        }
        if let Some(mut lines) = lines {
            lines.removed.extend(written.iter().positions(|(_, entry)| surplus.contains(&entry)));
            self.flows.push(lines);
            return Some(());
        }
        for entry in surplus {
            let key = entry.key_node()?;
            let occurrence = map.find_all_entries_by_key(&key).position(|other| other == *entry)?;
            map.remove_nth_occurrence(&key, occurrence)?;
        }
        Some(())
    }

    fn list(
        &mut self,
        list: &Sequence,
        mut lines: Option<FlowLines>,
        current: &[Value],
        wanted: &[Value],
    ) -> Option<()> {
        let flow = list.is_flow_style();
        let nodes: Vec<_> = list.values().collect();
        // From the end, so that the indices still to come stay true.
        for run in runs(current, wanted).iter().rev() {
            let (old, new) = (run.old_range(), run.new_range());
            let paired = old.len().min(new.len());
            let (removed, added) = (old.clone().skip(paired), &wanted[new.clone()][paired..]);
            if let Some(lines) = &mut lines {
                lines.removed.extend(removed);
                lines.added.splice(..0, added.iter().map(|item| (old.end, self.inline(item))));
            } else {
                removed.rev().try_for_each(|index| list.remove(index).map(drop))?;
                for item in added.iter().rev() {
                    list.insert(old.end, self.new_value(item, None, flow)?);
                }
            }
            for (index, item) in
                old.zip(&wanted[new]).filter(|&(index, item)| current[index] != *item)
            {
                let node = nodes.get(index)?;
                if self.node(node, &current[index], item)? == EditStep::Replace {
                    list.set(index, self.new_value(item, Some(node), flow)?);
                }
            }
        }
        self.flows.extend(lines);
        Some(())
    }

    fn key_text(&self, name: &str) -> String {
        if self.layout == Layout::Json { emit::double_quoted(name) } else { emit::string(name) }
    }

    fn inline(&self, value: &Value) -> String {
        if self.layout == Layout::Json { emit::inline_json(value) } else { emit::inline(value) }
    }

    fn new_key(&self, name: &str) -> Option<YamlNode> {
        Document::from_str(&format!("{}: 0\n", self.key_text(name))).ok()?.keys().next()
    }

    /// A replaced string keeps the quotes that it had.
    fn new_value(
        &self,
        value: &Value,
        replaces: Option<&YamlNode>,
        flow: bool,
    ) -> Option<YamlNode> {
        let old = replaces.and_then(YamlNode::as_scalar).map(|scalar| scalar.value());
        let quoted = match (old.and_then(|old| old.chars().next()), value.as_str()) {
            (Some('"'), Some(text)) => Some(emit::double_quoted(text)),
            (Some('\''), Some(text)) => emit::single_quoted(text),
            _ => None,
        };
        let entry = match (quoted, self.layout) {
            (Some(quoted), _) => format!("k: {quoted}\n"),
            (None, Layout::Block) if !flow => emit::block(&serde_json::json!({ "k": value })),
            (None, _) => format!("k: {}\n", self.inline(value)),
        };
        Document::from_str(&entry).ok()?.get("k")
    }

    /// The text of the literal block `node` when it holds `wanted`, at its own indentation.
    fn refilled_literal(&self, node: &YamlNode, wanted: &Value) -> Option<String> {
        let text = wanted.as_str().filter(|_| self.layout == Layout::Block)?;
        let old = node.as_scalar()?.value();
        let (header_line, lines) = old.split_once('\n')?;
        let after_header = header_line.strip_prefix('|')?.trim_start_matches(['-', '+']);
        let first = lines.lines().find(|line| !line.trim().is_empty())?;
        let indent = first.len() - first.trim_start_matches(' ').len();
        let blank_tail = lines[lines.trim_end().len()..].split_once('\n').map(|(_, tail)| tail);
        let mut lines = emit::literal_lines(text, indent, self.newline);
        match blank_tail {
            Some(tail) => lines.push_str(tail),
            None => lines.truncate(lines.len().saturating_sub(self.newline.len())),
        }
        Some(format!("{}{after_header}\n{lines}", emit::literal_header(text)?))
    }
}

#[derive(PartialEq)]
enum EditStep {
    Done,
    /// The node cannot be fixed from within; its parent has to replace it.
    Replace,
}

/// Which stretches of `current` become which of `wanted`.
pub fn runs(current: &[Value], wanted: &[Value]) -> Vec<DiffOp> {
    let [old, new] = [current, wanted].map(|items| items.iter().map(item_name).collect_vec());
    let shared: HashSet<_> =
        [&old, &new].into_iter().flat_map(|names| names.iter().flatten().duplicates()).collect();
    // A name of its own keeps an edited item from being taken for a new one.
    let [old, new] = [(&old, current), (&new, wanted)].map(|(names, items)| {
        let id = |(name, item): (&Option<String>, &Value)| {
            name.clone().filter(|name| !shared.contains(name)).unwrap_or_else(|| item.to_string())
        };
        names.iter().zip(items).map(id).collect_vec()
    });
    similar::capture_diff_slices(Algorithm::Myers, &old, &new)
}

fn item_name(item: &Value) -> Option<String> {
    let name = item.get("name").or_else(|| item.pointer("/metadata/name"))?;
    Some(format!("{}/{}/{name}", item["kind"], item["metadata"]["namespace"]))
}
