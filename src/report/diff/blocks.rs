//! Arranges a diff so that it can be read in a minute. The same change in many objects is shown
//! once, and a long diff is folded further. Whatever is not shown is counted.

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;

use super::crd;
use super::lines::{self, Fold};
use super::section::Section;
use crate::changeset::{Action, FieldDiff, ObjectDiff};
use crate::findings::Position;
use crate::report::detail::{Detail, MIN_GROUP};
use crate::report::palette::{Line, Palette, Tone};
use crate::report::words::some_of;

/// Each way to fold, and the most lines for which it is chosen.
const FOLDS: [(Fold, usize); 3] =
    [(Fold::LongValues, 120), (Fold::AllValues, 300), (Fold::Fields, MAX_LINES)];
const MAX_LINES: usize = 300;

/// One object, or the changes that several objects share. The first line is its heading.
pub struct Block<'a> {
    pub lines: Vec<Line>,
    pub position: &'a Position,
    pub deletes_data: bool,
}

impl Block<'_> {
    pub fn heading(&self) -> &str {
        &self.lines[0].1
    }

    pub fn body(&self) -> String {
        Palette::Plain.lines(self.lines[1..].to_vec())
    }
}

pub fn of(section: &Section, detail: Detail) -> Vec<Block<'_>> {
    let objects = section.objects();
    if detail == Detail::Expanded {
        return one_by_one(&objects, &HashSet::new(), Fold::Nothing);
    }
    let shared = shared_changes(&objects);
    let grouped: HashSet<_> =
        shared.iter().flat_map(|change| change.places.iter().copied()).collect();
    let mut blocks = Vec::new();
    for (fold, most_lines) in FOLDS {
        blocks = one_by_one(&objects, &grouped, fold);
        blocks.extend(groups(&objects, &shared, fold));
        if blocks.iter().map(|block| block.lines.len()).sum::<usize>() <= most_lines {
            return blocks;
        }
    }
    cut_short(blocks)
}

/// The position of an object among the objects, and of a field among that object's.
type Rank = (usize, usize);

struct SharedChange<'a> {
    field: &'a FieldDiff,
    places: Vec<Rank>,
}

fn shared_changes<'a>(objects: &[(&'a ObjectDiff, &Position)]) -> Vec<SharedChange<'a>> {
    let mut changes = IndexMap::new();
    for (object_index, (object, _)) in
        objects.iter().enumerate().filter(|(_, (object, _))| object.action == Action::Update)
    {
        let can_be_shared =
            |field: &FieldDiff| field.before.is_some() && !crd::is_schema(object, field);
        for (field_index, field) in
            object.fields.iter().enumerate().filter(|(_, field)| can_be_shared(field))
        {
            let change = changes.entry((&field.label, &field.before, &field.after, &field.editor));
            change
                .or_insert(SharedChange { field, places: Vec::new() })
                .places
                .push((object_index, field_index));
        }
    }
    changes.into_values().filter(|change| change.places.len() >= MIN_GROUP).collect()
}

fn one_by_one<'a>(
    objects: &[(&ObjectDiff, &'a Position)],
    grouped: &HashSet<Rank>,
    fold: Fold,
) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    for (object_index, &(object, position)) in objects.iter().enumerate() {
        let own = (0..object.fields.len())
            .filter(|&field_index| !grouped.contains(&(object_index, field_index)))
            .collect_vec();
        let lines = lines::of_object(object, &own, fold);
        let is_all_shared =
            own.is_empty() && !object.fields.is_empty() && lines.len() == 1 && !object.deletes_data;
        blocks.extend((!is_all_shared).then_some(Block {
            lines,
            position,
            deletes_data: object.deletes_data,
        }));
    }
    blocks
}

/// Changes that the very same objects share stand under one heading.
fn groups<'a>(
    objects: &[(&ObjectDiff, &'a Position)],
    shared: &[SharedChange],
    fold: Fold,
) -> Vec<Block<'a>> {
    let mut by_members: IndexMap<Vec<usize>, Vec<&FieldDiff>> = IndexMap::new();
    for change in shared {
        by_members
            .entry(change.places.iter().map(|(object_index, _)| *object_index).collect())
            .or_default()
            .push(change.field);
    }
    let block = |(members, fields): (Vec<usize>, Vec<&FieldDiff>)| {
        let kinds =
            members.iter().map(|&index| &objects[index].0.identity.kind).counts().into_iter();
        let kinds = kinds
            .sorted_by_key(|&(kind, count)| (std::cmp::Reverse(count), kind))
            .map(|(kind, count)| format!("{count} {kind}"));
        let heading =
            format!("update {} objects alike ({})", members.len(), some_of(kinds, Detail::Grouped));
        let mut lines = vec![(Tone::Heading, heading)];
        lines.extend(lines::of_fields(
            fields.into_iter().map(|field| (field, false)).collect(),
            fold,
        ));
        Block { lines, position: objects[members[0]].1, deletes_data: false }
    };
    by_members.into_iter().map(block).collect()
}

fn cut_short(mut blocks: Vec<Block>) -> Vec<Block> {
    let mut line_count = 0;
    let fits = |block: &&Block| {
        line_count += block.lines.len();
        line_count < MAX_LINES
    };
    let kept = blocks.iter().take_while(fits).count();
    let position = blocks[kept].position;
    let more = blocks.drain(kept..).count();
    let lines =
        vec![(Tone::Reason, format!("and {more} more objects or groups; --expand shows them"))];
    blocks.push(Block { lines, position, deletes_data: false });
    blocks
}
