//! Cuts a block map or list into its members, by indentation alone.
//!
//! Quotes and brackets that span lines can mislead this, so what is built on it must be proved.

use std::ops::Range;

use memchr::memchr_iter;

use super::sniff::is_filler;

pub struct Outline<'a> {
    /// The comments and blank lines ahead of the first member.
    pub head: &'a str,
    pub members: Vec<Member<'a>>,
}

/// The whole lines of one key or item.
pub struct Member<'a> {
    pub text: &'a str,
    /// The blank lines after it, and the comments that are not indented under it.
    pub gap: &'a str,
    pub indent: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Map,
    List,
}

impl<'a> Outline<'a> {
    /// `None` unless `text` looks like `count` members of `shape`. With a `<<` or a repeated key,
    /// a map's value has other members than its text.
    pub fn of(text: &'a str, shape: Shape, count: usize) -> Option<Self> {
        let mut lines = lines(text).skip_while(|line| is_filler(line.content));
        let first = lines.next().filter(|line| !line.content.starts_with(['{', '[']))?;
        if first.shape() != shape {
            return None;
        }
        let indent = first.indent;
        let mut spans = vec![first.span.clone()];
        for line in lines {
            let is_inside = line.indent > indent && !line.content.starts_with(['\r', '\n']);
            match line.shape() {
                _ if is_inside => spans.last_mut()?.end = line.span.end,
                _ if is_filler(line.content) => {}
                _ if line.indent < indent => return None,
                found if found == shape => spans.push(line.span),
                // A list may stand in the column of its key.
                Shape::List => spans.last_mut()?.end = line.span.end,
                Shape::Map => return None,
            }
        }
        let next_starts = spans.iter().skip(1).map(|span| span.start).chain([text.len()]);
        let members = spans.iter().zip(next_starts).map(|(span, next)| Member {
            text: &text[span.clone()],
            gap: &text[span.end..next],
            indent,
        });
        (spans.len() == count)
            .then(|| Self { head: &text[..first.span.start], members: members.collect() })
    }
}

impl<'a> Member<'a> {
    /// The line of a key, and the lines below it, if those hold all of its value.
    pub fn key_and_block(&self) -> Option<(&'a str, &'a str)> {
        let (key, block) = self.text.split_at(self.text.find('\n')? + 1);
        key.split(" #").next()?.trim_end().ends_with(':').then_some((key, block))
    }

    /// The lines of an item, with a blank in place of the dash.
    pub fn without_dash(&self) -> String {
        self.text.replacen('-', " ", 1)
    }

    /// Undoes [`Self::without_dash`], if the first line of `block` can take the dash.
    pub fn with_dash(&self, block: &str) -> Option<String> {
        let (margin, rest) = block.split_at_checked(self.indent)?;
        (rest.starts_with("  ") && !is_filler(rest.lines().next()?))
            .then(|| format!("{margin}-{}", &rest[1..]))
    }
}

struct OutlineLine<'a> {
    span: Range<usize>,
    indent: usize,
    content: &'a str,
}

impl OutlineLine<'_> {
    fn shape(&self) -> Shape {
        match self.content.as_bytes() {
            [b'-', b' ' | b'\r' | b'\n', ..] => Shape::List,
            _ => Shape::Map,
        }
    }
}

/// The lines that have an end.
fn lines(text: &str) -> impl Iterator<Item = OutlineLine<'_>> {
    memchr_iter(b'\n', text.as_bytes()).scan(0, |next, newline| {
        let (start, end) = (std::mem::replace(next, newline + 1), newline + 1);
        let indent = text[start..].bytes().take_while(|&byte| byte == b' ').count();
        Some(OutlineLine { span: start..end, indent, content: &text[start + indent..end] })
    })
}
