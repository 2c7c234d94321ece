//! Edits each item of a block list as a document of its own, which keeps the time for a long list
//! linear.

use std::borrow::Cow;

use itertools::Itertools;

use super::{READS_AN_EDIT, ReadObjects, Tree};
use crate::manifest::Objects;
use crate::support::parallel;
use crate::yaml;

/// The edited text in chunks, or `None` if the list is not laid out for this.
pub fn edit<'a>(text: &'a str, read: &ReadObjects, objects: &Objects) -> Option<Vec<Cow<'a, str>>> {
    let Tree::List { items, .. } = &read.tree else { return None };
    let (&end, starts) =
        read.item_offsets.split_last().filter(|(_, starts)| starts.len() == items.len())?;
    let line_start =
        |offset: usize| text.get(..offset).map(|before| before.rfind('\n').map_or(0, |at| at + 1));
    let mut cuts: Vec<_> = starts.iter().map(|&start| line_start(start)).collect::<Option<_>>()?;
    cuts.push(if end < text.len() { line_start(end)? } else { text.len() });
    let dash = &text[cuts[0]..*starts.first()?];
    if dash.trim() != "-"
        || !cuts.iter().zip(starts).all(|(&cut, &start)| text[cut..start].trim() == "-")
    {
        return None;
    }
    let pieces: Vec<_> = items
        .iter()
        .zip(cuts.iter().tuple_windows().map(|(&start, &end)| &text[start..end]))
        .collect();
    let cost = |(_, text): &(_, &str)| text.len() * READS_AN_EDIT;
    let edited = parallel::map(&pieces, cost, |&(item, text)| {
        if !item.is_touched(objects) {
            return Some(Cow::Borrowed(text));
        }
        let wanted = Some(item.as_items(objects)).filter(|wanted| !wanted.is_empty())?.into();
        // Items that read well alone do so in the list, if they are in its column.
        yaml::edit_in_place(text, None, &wanted)
            .filter(|items| items.starts_with(dash.trim_end()))
            .map(Cow::Owned)
    });
    let [head, tail] =
        [&text[..cuts[0]], &text[*cuts.last()?..]].map(|text| Some(Cow::Borrowed(text)));
    [head].into_iter().chain(edited).chain([tail]).collect()
}
