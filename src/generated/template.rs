//! Two renders of one text give a template: fixed text with holes. What goes out is always that
//! template with its holes filled.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;

use super::align;
use super::copies::Dictionary;
use super::document::{self, Paired, TreeKind};
use super::extent::Placed;
use super::hole::{Counterpart, Doubt, Hole};
use super::lines;
use super::tokens::{TokenClass, Vocabulary, decoded_text, special};
use crate::yaml::{self, Spanned};

pub struct Template {
    first: String,
    second: String,
    format: TextFormat,
    /// In the order of the text.
    gaps: Vec<TemplateGap>,
}

enum TextFormat {
    Lines,
    /// YAML or JSON, as each render has it.
    Document(Box<[Spanned; 2]>),
}

struct TemplateGap {
    span: Range<usize>,
    content: TemplateContent,
}

enum TemplateContent {
    Hole(Hole),
    /// A hole in base64, with the template of the text inside.
    Base64(Hole, Template),
    /// The scalar with this index in a document.
    Scalar(usize, Template),
}

impl Template {
    /// `None` if the texts differ in more than their generated values.
    pub fn new(first: &str, second: &str, known: &Dictionary) -> Option<Self> {
        Self::of_documents(first, second, known).or_else(|| Self::of_lines(first, second, known))
    }

    /// For bytes that are no text.
    pub fn opaque(first: &str, second: &str) -> Self {
        let hole = Hole { class: None, is_time: false, ..Hole::new(first, second, "", true) };
        let gaps = vec![TemplateGap { span: 0..first.len(), content: TemplateContent::Hole(hole) }];
        Self { first: first.into(), second: second.into(), format: TextFormat::Lines, gaps }
    }

    fn of_documents(first: &str, second: &str, known: &Dictionary) -> Option<Self> {
        if !first.contains([':', '[', '-']) {
            return None;
        }
        let (ours, theirs) = (yaml::spanned(first)?, yaml::spanned(second)?);
        if !around(first, &ours.spans).eq(around(second, &theirs.spans)) {
            return None;
        }
        let mut gaps = Vec::new();
        for (index, (span, other)) in ours.spans.iter().zip(&theirs.spans).enumerate() {
            let (our, their) = (&first[span.clone()], &second[other.clone()]);
            if our != their {
                let content = TemplateContent::Scalar(index, Self::of_lines(our, their, known)?);
                gaps.push(TemplateGap { span: span.clone(), content });
            }
        }
        let format = TextFormat::Document([ours, theirs].into());
        Some(Self { first: first.into(), second: second.into(), format, gaps })
    }

    fn of_lines(first: &str, second: &str, known: &Dictionary) -> Option<Self> {
        let mut gaps = Vec::new();
        for difference in align::differences(first, second, known)? {
            let span = difference.first;
            let (before, after) = (&first[..span.start], &first[span.end..]);
            let is_whole = matches!((before, after), ("", "") | ("\"", "\"") | ("'", "'"));
            let hole =
                Hole::new(&first[span.clone()], &second[difference.second], before, is_whole);
            let inner = (hole.class == Some(TokenClass::Base64)).then(|| {
                Self::new(&decoded_text(&hole.first)?, &decoded_text(&hole.second)?, known)
            });
            let content = match inner.flatten() {
                Some(inner) => TemplateContent::Base64(hole, inner),
                None => TemplateContent::Hole(hole),
            };
            gaps.push(TemplateGap { span, content });
        }
        Some(Self { first: first.into(), second: second.into(), format: TextFormat::Lines, gaps })
    }

    pub fn first(&self) -> &str {
        &self.first
    }

    pub fn second(&self) -> &str {
        &self.second
    }

    /// In the order of the text.
    pub fn holes(&self) -> Vec<&Hole> {
        self.gaps.iter().flat_map(TemplateGap::holes).collect()
    }

    /// One for each of `holes`. The live text itself may be missing or in doubt.
    pub fn counterparts_in(&self, live: &Counterpart) -> Vec<Counterpart> {
        match live {
            Counterpart::Found(text) => self.counterparts(text),
            Counterpart::AtSamePosition(text) => {
                let by_position = |found| match found {
                    Counterpart::Found(value) => Counterpart::AtSamePosition(value),
                    // The text was taken to be unchanged, and it is not.
                    Counterpart::New => Counterpart::Unsure(Doubt::Role),
                    other => other,
                };
                self.counterparts(text).into_iter().map(by_position).collect()
            }
            Counterpart::New | Counterpart::Unsure(_) => vec![live.clone(); self.holes().len()],
        }
    }

    fn counterparts(&self, live: &str) -> Vec<Counterpart> {
        let mut of_gaps = match &self.format {
            TextFormat::Lines => self.in_lines(live),
            TextFormat::Document(renders) => self.in_document(renders, live),
        };
        let is_unsure = |found: &Counterpart| {
            matches!(
                found,
                Counterpart::Unsure(Doubt::Role | Doubt::Extent | Doubt::Renamed | Doubt::Format)
            )
        };
        if of_gaps.iter().any(is_unsure)
            && let Some(values) = self.if_otherwise_unchanged(live)
        {
            for (found, value) in
                of_gaps.iter_mut().zip(values).filter(|(found, _)| is_unsure(found))
            {
                *found = Counterpart::AtSamePosition(value.into());
            }
        }
        self.gaps.iter().zip(of_gaps).flat_map(|(gap, found)| gap.counterparts(found)).collect()
    }

    fn in_lines(&self, live: &str) -> Vec<Counterpart> {
        let starts = self.gaps.iter().skip(1).map(|gap| gap.span.start).chain([self.first.len()]);
        let placed = self.gaps.iter().zip(starts).filter_map(|(gap, next)| {
            Some(Placed { hole: gap.hole()?, span: gap.span.clone(), next })
        });
        lines::counterparts(&self.first, &self.second, &placed.collect_vec(), live)
    }

    fn in_document(&self, [first, second]: &[Spanned; 2], live: &str) -> Vec<Counterpart> {
        let Some(current) = yaml::spanned(live) else {
            return vec![Counterpart::Unsure(Doubt::Format); self.gaps.len()];
        };
        let vocabulary =
            Vocabulary::shared_by(document::strings(&first.root), document::strings(&second.root));
        let [ours, theirs] =
            [first, &current].map(|tree| document::leaves(&tree.root, TreeKind::Text, &vocabulary));
        let paired = Paired::new(&ours, &theirs, |_| false);
        let counterpart = |gap: &TemplateGap| {
            let TemplateContent::Scalar(index, _) = gap.content else {
                return Counterpart::Unsure(Doubt::Format);
            };
            match paired.partner(index) {
                Ok(Some((_, leaf))) if leaf.text.is_empty() => Counterpart::New,
                Ok(Some((index, _))) => {
                    Counterpart::Found(live[current.spans[index].clone()].into())
                }
                Ok(None) => Counterpart::New,
                Err(doubt) => Counterpart::Unsure(doubt),
            }
        };
        self.gaps.iter().map(counterpart).collect()
    }

    /// What `live` has in each gap, if all of its other text is the same as the render's.
    fn if_otherwise_unchanged<'a>(&self, live: &'a str) -> Option<Vec<&'a str>> {
        let mut fixed = self.fixed_parts();
        let mut rest = live.strip_prefix(fixed.next()?)?;
        let mut values = Vec::new();
        for (gap, following) in self.gaps.iter().zip(fixed) {
            let length = special(rest).filter(|(class, _)| *class == TokenClass::Pem);
            let (value, after) =
                rest.split_at_checked(length.map_or(gap.span.len(), |(_, length)| length))?;
            if gap
                .hole()
                .is_some_and(|hole| !hole.has_shape_of(value) || hole.may_hide_a_change_in(value))
            {
                return None;
            }
            values.push(value);
            rest = after.strip_prefix(following)?;
        }
        rest.is_empty().then_some(values)
    }

    fn fixed_parts(&self) -> impl Iterator<Item = &str> {
        let spans = self.gaps.iter().map(|gap| gap.span.clone()).collect_vec();
        around(&self.first, &spans).collect_vec().into_iter()
    }

    /// The text with one of `values` in each of `holes`. `None` if the result fails its check.
    pub fn filled(&self, values: &[&str]) -> Option<String> {
        let text = self.fill(&mut values.iter().copied())?;
        let mut values = values.iter().copied();
        let is_right = self.reads_back(&text, &mut values) && values.next().is_none();
        is_right.then_some(text)
    }

    fn fill<'a>(&self, values: &mut impl Iterator<Item = &'a str>) -> Option<String> {
        let mut text = String::new();
        let mut done = 0;
        for TemplateGap { span, content } in &self.gaps {
            text += &self.first[done..span.start];
            match content {
                TemplateContent::Hole(_) => text += values.next()?,
                TemplateContent::Base64(_, inner) => {
                    text += &BASE64_STANDARD.encode(inner.fill(values)?)
                }
                TemplateContent::Scalar(_, inner) => text += &inner.fill(values)?,
            }
            done = span.end;
        }
        Some(text + &self.first[done..])
    }

    /// Reads `text` afresh, and checks that it has the fixed text of this template and `values`.
    fn reads_back<'a>(&self, text: &str, values: &mut impl Iterator<Item = &'a str>) -> bool {
        match &self.format {
            TextFormat::Lines => self.lines_read_back(text, values).is_some(),
            TextFormat::Document(renders) => self.document_reads_back(&renders[0], text, values),
        }
    }

    fn lines_read_back<'a>(
        &self,
        text: &str,
        values: &mut impl Iterator<Item = &'a str>,
    ) -> Option<()> {
        let mut fixed = self.fixed_parts();
        let mut rest = text.strip_prefix(fixed.next()?)?;
        for (gap, following) in self.gaps.iter().zip(fixed) {
            let value = match &gap.content {
                TemplateContent::Base64(_, inner) | TemplateContent::Scalar(_, inner) => {
                    let own = values.by_ref().take(inner.holes().len()).collect_vec();
                    BASE64_STANDARD.encode(inner.filled(&own)?)
                }
                TemplateContent::Hole(hole) => {
                    // A line break would give the text another line, which the render does not have.
                    let value = values.next()?;
                    let may_break = hole.is_whole || hole.class == Some(TokenClass::Pem);
                    Some(value).filter(|value| may_break || !value.contains('\n'))?.into()
                }
            };
            rest = rest.strip_prefix(&value)?.strip_prefix(following)?;
        }
        rest.is_empty().then_some(())
    }

    /// A value must not end its scalar early, or add keys of its own.
    fn document_reads_back<'a>(
        &self,
        rendered: &Spanned,
        text: &str,
        values: &mut impl Iterator<Item = &'a str>,
    ) -> bool {
        let Some(read) = yaml::spanned(text) else { return false };
        if !around(text, &read.spans).eq(around(&self.first, &rendered.spans)) {
            return false;
        }
        let mut gaps = self.gaps.iter().peekable();
        rendered.spans.iter().zip(&read.spans).all(|(before, after)| {
            let written = &text[after.clone()];
            match gaps.next_if(|gap| gap.span == *before).map(|gap| &gap.content) {
                Some(TemplateContent::Scalar(_, inner)) => inner.reads_back(written, values),
                _ => *written == self.first[before.clone()],
            }
        })
    }
}

impl TemplateGap {
    /// The hole as it is written, in lines of text.
    fn hole(&self) -> Option<&Hole> {
        match &self.content {
            TemplateContent::Hole(hole) | TemplateContent::Base64(hole, _) => Some(hole),
            TemplateContent::Scalar(..) => None,
        }
    }

    fn holes(&self) -> Vec<&Hole> {
        match &self.content {
            TemplateContent::Hole(hole) => vec![hole],
            TemplateContent::Base64(_, inner) | TemplateContent::Scalar(_, inner) => inner.holes(),
        }
    }

    /// One for each of its holes, given what the cluster has in the whole gap.
    fn counterparts(&self, found: Counterpart) -> Vec<Counterpart> {
        let (inner, live) = match &self.content {
            TemplateContent::Hole(_) => return vec![found],
            TemplateContent::Scalar(_, inner) => (inner, found),
            TemplateContent::Base64(_, inner) => (inner, found.decoded_by(decoded_text)),
        };
        inner.counterparts_in(&live)
    }
}

/// The parts of `text` before, between and after `spans`.
fn around<'a>(text: &'a str, spans: &[Range<usize>]) -> impl Iterator<Item = &'a str> {
    let starts = [0].into_iter().chain(spans.iter().map(|span| span.end));
    let ends = spans.iter().map(|span| span.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| text.get(start..end).unwrap_or_default())
}
