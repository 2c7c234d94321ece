//! Edits block YAML a member at a time. Whole members come and go as lines; the editor, whose
//! time grows with all that it sees, gets only those that change within.

use itertools::{EitherOrBoth, Itertools};
use serde_json::{Map, Value, json};

use super::outline::{Member, Outline, Shape};
use super::reconcile::{Layout, Merges, Reconciler, runs};
use super::{emit, newline_of};

/// An unproved guess at `text`, which reads as `current`, edited to read as `wanted`.
pub fn edit(text: &str, current: &Value, wanted: &Value) -> Option<String> {
    match (current, wanted) {
        (Value::Object(current), Value::Object(wanted)) if !wanted.is_empty() => {
            in_map(&Outline::of(text, Shape::Map, current.len())?, current, wanted)
        }
        (Value::Array(current), Value::Array(wanted)) if !wanted.is_empty() => {
            in_list(&Outline::of(text, Shape::List, current.len())?, current, wanted)
        }
        _ => None,
    }
}

fn in_map(
    outline: &Outline,
    current: &Map<String, Value>,
    wanted: &Map<String, Value>,
) -> Option<String> {
    let mut lines = Lines::new(outline);
    let mut added: Vec<_> = wanted.iter().filter(|(key, _)| !current.contains_key(*key)).collect();
    // A key that takes over from another, as `valueFrom` does, takes its place too.
    let is_swap = added.len() == 1 && current.len() == wanted.len();
    for (member, (key, old)) in outline.members.iter().zip(current) {
        match wanted.get(key) {
            Some(new) if new == old => lines.put(member, member.text),
            Some(new) => lines.put(member, &entry(member, key, old, new)?),
            None => {
                lines.remove(member)?;
                if let Some((key, value)) = added.pop_if(|_| is_swap) {
                    lines.add(&json!({ key: value }));
                }
            }
        }
    }
    added.into_iter().for_each(|(key, value)| lines.add(&json!({ key: value })));
    Some(lines.finish())
}

fn in_list(outline: &Outline, current: &[Value], wanted: &[Value]) -> Option<String> {
    let mut lines = Lines::new(outline);
    for run in runs(current, wanted) {
        let olds = run.old_range().map(|index| (&outline.members[index], &current[index]));
        for pair in olds.zip_longest(&wanted[run.new_range()]) {
            match pair {
                EitherOrBoth::Both((member, old), new) if new == old => {
                    lines.put(member, member.text);
                }
                EitherOrBoth::Both((member, old), new) => {
                    lines.put(member, &item(member, old, new)?)
                }
                EitherOrBoth::Left((member, _)) => lines.remove(member)?,
                EitherOrBoth::Right(new) => lines.add(&json!([new])),
            }
        }
    }
    Some(lines.finish())
}

fn entry(member: &Member, key: &str, old: &Value, new: &Value) -> Option<String> {
    (member.key_and_block())
        .and_then(|(line, block)| Some(format!("{line}{}", edit(block, old, new)?)))
        .or_else(|| reconcile(member, &json!({ key: old }), &json!({ key: new })))
}

fn item(member: &Member, old: &Value, new: &Value) -> Option<String> {
    edit(&member.without_dash(), old, new)
        .and_then(|block| member.with_dash(&block))
        .or_else(|| reconcile(member, &json!([old]), &json!([new])))
}

fn reconcile(member: &Member, current: &Value, wanted: &Value) -> Option<String> {
    Reconciler::run(member.text, Layout::Block, Merges::Keep, current, wanted)
}

/// A block on its way out.
struct Lines<'a> {
    text: String,
    /// Held back, since comments speak of the next member, and not of one that is added.
    gap: &'a str,
    margin: String,
    newline: &'static str,
}

impl<'a> Lines<'a> {
    fn new(outline: &Outline) -> Self {
        let first = &outline.members[0];
        let (margin, newline) = (" ".repeat(first.indent), newline_of(first.text));
        Self { text: outline.head.into(), gap: "", margin, newline }
    }

    fn put(&mut self, member: &Member<'a>, text: &str) {
        self.text.extend([std::mem::replace(&mut self.gap, member.gap), text]);
    }

    /// `None` if that could take a comment along.
    fn remove(&mut self, member: &Member<'a>) -> Option<()> {
        (!member.text.contains('#')).then(|| self.put(member, ""))
    }

    fn add(&mut self, members: &Value) {
        for line in emit::block(members).lines() {
            self.text.extend([if line.is_empty() { "" } else { &self.margin }, line, self.newline]);
        }
    }

    fn finish(self) -> String {
        self.text + self.gap
    }
}
