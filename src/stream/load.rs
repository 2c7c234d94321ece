//! Sources to objects.

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::{Content, Document, Flaw, ReadObjects, Source, SourcePiece, Stream, Tree};
use crate::findings::{Finding, Id};
use crate::manifest::{Kind, ObjectId, Objects};
use crate::support::parallel;
use crate::yaml::{
    self, AliasBudget, Anchors, Dropped, Problem, Reader, Reading, Syntax, TextPosition,
};

/// A shorter input is parsed whole, which costs next to nothing and finds more mistakes.
const MIN_BYTES_TO_SKIM: usize = 16 << 10;
const MIN_DOCUMENTS_TO_SKIM: usize = 8;
const MAX_LOSSES_A_DOCUMENT: usize = 10;
/// Values take up to 15 times the room of their text, so a longer input is not held twice.
const MAX_BYTES_HELD_TWICE: usize = 512 << 10;

/// Which documents to parse.
#[derive(Clone, Copy)]
pub enum Parse<'a> {
    All,
    /// At least those of whose kind and text this says yes.
    Concerning(&'a dyn Fn(Kind, &str) -> bool),
}

impl<'a> Stream<'a> {
    /// Reads `sources` into `objects`, with a finding for all that kubectl would drop.
    pub fn load(
        sources: &'a [Source],
        parse: Parse,
        objects: &mut Objects,
        findings: &mut Vec<Finding>,
    ) -> Result<Self> {
        let places = places(sources)?;
        let chosen: Vec<Option<&SourcePiece>> = places
            .iter()
            .zip(needed(&places, parse))
            .map(|(place, is_needed)| is_needed.then_some(place))
            .collect();
        let bytes_of =
            |place: &Option<&SourcePiece>| place.map_or(0, |place| place.piece.body.len());
        if chosen.iter().map(bytes_of).sum::<usize>() <= MAX_BYTES_HELD_TWICE {
            objects.keep_originals();
        }
        let budget = AliasBudget::default();
        let read = |place: &SourcePiece, earlier: &Anchors| {
            Reader { budget: &budget, earlier }.read(place.piece.body, place.piece.syntax)
        };
        let readings = parallel::map(&chosen, bytes_of, |place| {
            place.map(|place| read(place, &Anchors::default()))
        });

        let mut anchors = Anchors::default();
        let mut documents = Vec::with_capacity(places.len());
        for (&place, reading) in places.iter().zip(readings) {
            let (reading, flaw) = match reading {
                None => {
                    documents.push(Document { place, content: Content::Unread });
                    continue;
                }
                Some(Err(error)) if error.problem == Problem::UnknownAlias => {
                    (read(&place, &anchors), Some(Flaw::Borrows))
                }
                Some(reading) => (reading, place.is_almost_json().then_some(Flaw::AlmostJson)),
            };
            let mut reading =
                reading.map_err(|error| anyhow!("{}: {error}", place.at(error.offset)))?;
            findings.extend(place.losses(&reading.dropped));
            if !reading.anchors.is_empty() {
                reading.item_offsets.clear();
                anchors.extend(std::mem::take(&mut reading.anchors));
            }
            let content = place.content(reading, flaw, objects)?;
            findings.extend(place.note_on(&content));
            documents.push(Document { place, content });
        }
        Ok(Self { documents })
    }

    /// The first item of a `ResourceList`. kustomize takes nothing that stands outside that list.
    pub fn first_resource(&self) -> Option<ObjectId> {
        self.documents.iter().find_map(|document| match &document.content {
            Content::Objects(ReadObjects { tree: Tree::List { shell, items }, .. }) => {
                shell.get("kind").filter(|kind| *kind == "ResourceList")?;
                Some(items.first()?.paths().first()?.0)
            }
            _ => None,
        })
    }

    /// Whether there is anything at all to apply.
    pub fn is_empty(&self, objects: &Objects) -> bool {
        objects.iter().next().is_none()
            && !self.documents.iter().any(|document| matches!(document.content, Content::Unread))
    }
}

fn needed(places: &[SourcePiece], parse: Parse) -> Vec<bool> {
    let texts: Vec<_> = places.iter().map(|place| place.piece.body).collect();
    let is_long = texts.len() >= MIN_DOCUMENTS_TO_SKIM
        && texts.iter().map(|text| text.len()).sum::<usize>() >= MIN_BYTES_TO_SKIM;
    let (Parse::Concerning(concerns), true) = (parse, is_long) else {
        return vec![true; places.len()];
    };
    let is_needed = |text: &str| {
        yaml::sniff(text).is_none_or(|header| {
            concerns(Kind::new(Kind::group_and_version(header.api_version).0, header.kind), text)
        })
    };
    texts
        .iter()
        .zip(yaml::may_use_anchors(&texts))
        .map(|(text, uses_anchors)| uses_anchors || is_needed(text))
        .collect()
}

fn places(sources: &[Source]) -> Result<Vec<SourcePiece<'_>>> {
    let mut places = Vec::new();
    for source in sources {
        let pieces = yaml::split(&source.text).map_err(|error| {
            let TextPosition { line, .. } = TextPosition::of(error.offset, &source.text);
            anyhow!("{}, line {line}: {error}", source.name)
        })?;
        places.extend(pieces.into_iter().map(|piece| SourcePiece { source, piece }));
    }
    Ok(places)
}

impl SourcePiece<'_> {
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
                let tree = self.tree(value, objects)?;
                if flaw.is_some() {
                    tree.paths().into_iter().for_each(|(id, _)| objects.touch(id));
                }
                Content::Objects(ReadObjects { tree, item_offsets: reading.item_offsets, flaw })
            }
        })
    }

    fn tree(&self, value: Value, objects: &mut Objects) -> Result<Tree> {
        // With no-break spaces for indentation, a document can be valid YAML with every key on top.
        let mut top_keys = value.as_object().into_iter().flat_map(|map| map.keys());
        let tree = if top_keys.any(|key| key.starts_with(yaml::NO_BREAK_SPACE)) {
            Err(anyhow!("{}", Problem::NoBreakSpace))
        } else {
            Tree::of(value, objects)
        };
        tree.map_err(|error| match yaml::stray_characters(self.piece.body) {
            Some(cause) => anyhow!("{}: {cause}", self.at(cause.offset)),
            None => error.context(self.at(self.start()).to_string()),
        })
    }

    fn is_almost_json(&self) -> bool {
        let inside_brace = self.piece.body.trim_start().strip_prefix('{');
        self.piece.syntax == Syntax::Yaml
            && inside_brace.is_some_and(|rest| rest.trim_start().starts_with('"'))
    }

    fn losses(&self, dropped: &[Dropped]) -> Vec<Finding> {
        let describe = |dropped: &Dropped| match dropped {
            Dropped::DuplicateKey { key, offset } => {
                let message =
                    format!("the key `{key}` is written twice, and kubectl keeps the last");
                self.mark(*offset, Finding::warning(Id::DuplicateKey, message))
                    .advise("remove one of the two")
            }
            Dropped::Tail { offset } => {
                let message = "kubectl ignores the rest of this document";
                self.mark(*offset, Finding::warning(Id::DroppedText, message))
                    .advise("indent it like the document's first line, or remove it")
            }
        };
        dropped.iter().take(MAX_LOSSES_A_DOCUMENT).map(describe).collect()
    }

    fn note_on(&self, content: &Content) -> Option<Finding> {
        let (id, what) = match content {
            Content::Chatter => (
                Id::HelmPreamble,
                "Helm's `Pulled:` and `Digest:` lines are not an object; the filter drops them",
            ),
            Content::Objects(ReadObjects { flaw: Some(Flaw::Borrows), .. }) => (
                Id::ExpandedAlias,
                "kubectl cannot follow an alias to another document; the filter writes it out",
            ),
            Content::Objects(ReadObjects { flaw: Some(Flaw::AlmostJson), .. }) => (
                Id::MixedJson,
                "kubectl cannot read a mix of JSON and YAML; the filter rewrites it",
            ),
            _ => return None,
        };
        Some(self.mark(self.start(), Finding::note(id, what)))
    }
}

fn is_helm_chatter<'a>(mut keys: impl ExactSizeIterator<Item = &'a String>) -> bool {
    keys.len() > 0 && keys.all(|key| key == "Pulled" || key == "Digest")
}
