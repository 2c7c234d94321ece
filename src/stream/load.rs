//! Sources to objects.

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use super::{Content, Document, Flaw, Place, Read, Source, Stream, Tree};
use crate::manifest::Objects;
use crate::outcome::{Finding, Id};
use crate::yaml::{
    self, AliasBudget, Anchors, Dropped, Position, Problem, Reader, Reading, Syntax,
};

impl<'a> Stream<'a> {
    /// Reads `sources` into `objects`, with a finding for all that kubectl would drop.
    pub fn load(
        sources: &'a [Source],
        objects: &mut Objects,
        findings: &mut Vec<Finding>,
    ) -> Result<Self> {
        let budget = AliasBudget::default();
        let mut anchors = Anchors::default();
        let mut documents = Vec::new();
        for place in places(sources)? {
            let read = |earlier| {
                Reader { budget: &budget, earlier }.read(place.piece.body, place.piece.syntax)
            };
            let alone = Anchors::default();
            let (reading, flaw) = match read(&alone) {
                Err(error) if error.problem == Problem::UnknownAlias => {
                    (read(&anchors), Some(Flaw::Borrows))
                }
                reading => (reading, place.is_almost_json().then_some(Flaw::AlmostJson)),
            };
            let mut reading =
                reading.map_err(|error| anyhow!("{}: {error}", place.at(error.offset)))?;
            findings.extend(place.losses(&reading.dropped));
            let has_anchors = !reading.anchors.is_empty();
            anchors.extend(std::mem::take(&mut reading.anchors));
            if has_anchors {
                reading.item_offsets.clear();
            }
            let content = place.content(reading, flaw, objects)?;
            findings.extend(place.note_on(&content));
            documents.push(Document { place, content });
        }
        Ok(Self { documents })
    }

    /// Whether there is anything at all to apply.
    pub fn is_empty(&self, objects: &Objects) -> bool {
        objects.iter().next().is_none()
    }
}

fn places(sources: &[Source]) -> Result<Vec<Place<'_>>> {
    let mut places = Vec::new();
    for source in sources {
        let pieces = yaml::split(&source.text).map_err(|error| {
            let Position { line, .. } = Position::of(error.offset, &source.text);
            anyhow!("{}, line {line}: {error}", source.name)
        })?;
        places.extend(pieces.into_iter().map(|piece| Place { source, piece }));
    }
    Ok(places)
}

impl Place<'_> {
    fn content(
        &self,
        reading: Reading,
        flaw: Option<Flaw>,
        objects: &mut Objects,
    ) -> Result<Content> {
        Ok(match reading.value {
            Value::Null => Content::Empty,
            Value::Object(map) if is_helm_chatter(map.keys()) => Content::Chatter,
            value => {
                let tree =
                    Tree::unpack(value, objects).with_context(|| self.start().to_string())?;
                if flaw.is_some() {
                    tree.touch(objects);
                }
                Content::Objects(Read { tree, item_offsets: reading.item_offsets, flaw })
            }
        })
    }

    fn is_almost_json(&self) -> bool {
        let inside_brace = self.piece.body.trim_start().strip_prefix('{');
        self.piece.syntax == Syntax::Yaml
            && inside_brace.is_some_and(|rest| rest.trim_start().starts_with('"'))
    }

    fn losses(&self, dropped: &[Dropped]) -> Vec<Finding> {
        // Each line number costs a scan of the input, and the first few make the point.
        let describe = |dropped: &Dropped| match dropped {
            Dropped::DuplicateKey { key, offset } => Finding::warning(
                Id::DuplicateKey,
                format!(
                    "{}: the key `{key}` is written twice, and kubectl keeps the last",
                    self.at(*offset)
                ),
            )
            .advise("remove one of the two"),
            Dropped::Tail { offset } => Finding::warning(
                Id::DroppedText,
                format!("{}: kubectl ignores the rest of this document", self.at(*offset)),
            )
            .advise("indent it like the document's first line, or remove it"),
        };
        dropped.iter().take(10).map(describe).collect()
    }

    fn note_on(&self, content: &Content) -> Option<Finding> {
        let (id, what) = match content {
            Content::Chatter => (
                Id::HelmPreamble,
                "Helm's `Pulled:` and `Digest:` lines are no object; the filter drops them",
            ),
            Content::Objects(Read { flaw: Some(Flaw::Borrows), .. }) => (
                Id::ExpandedAlias,
                "kubectl cannot follow an alias to another document; the filter writes it out",
            ),
            Content::Objects(Read { flaw: Some(Flaw::AlmostJson), .. }) => (
                Id::MixedJson,
                "kubectl cannot read a mix of JSON and YAML; the filter rewrites it",
            ),
            _ => return None,
        };
        Some(Finding::note(id, format!("{}: {what}", self.start())))
    }
}

fn is_helm_chatter<'a>(mut keys: impl ExactSizeIterator<Item = &'a String>) -> bool {
    keys.len() > 0 && keys.all(|key| key == "Pulled" || key == "Digest")
}
