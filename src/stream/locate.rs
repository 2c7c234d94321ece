//! Tells findings their file, line and Helm template.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Content, Place, Stream};
use crate::manifest::{Finding, Objects, Position, keys};
use crate::yaml;

impl Stream<'_> {
    pub fn locate(&self, objects: &Objects, findings: &mut [Finding]) {
        let mut pending: HashMap<_, _> = findings
            .iter_mut()
            .filter_map(|found| Some((found.object_id?, found)))
            .into_group_map();
        if pending.is_empty() {
            return;
        }
        for document in &self.documents {
            let Content::Objects(read) = &document.content else { continue };
            let (mut found, mut paths) = (Vec::new(), Vec::new());
            for (id, start) in read.tree.paths() {
                for finding in pending.remove(&id).into_iter().flatten() {
                    let steps = finding.path.tokens().map(|step| step.decoded().into_owned());
                    paths.push(start.iter().cloned().chain(steps).collect());
                    found.push((finding, &objects[id]));
                }
            }
            if found.is_empty() {
                continue;
            }
            let marks = yaml::locate(document.place.piece.body, &paths);
            for ((finding, object), mark) in found.into_iter().zip(marks) {
                *finding.position = document.place.position(mark.line as usize + 1);
                if let Some(template) = object.annotation(keys::HELM_FILENAME) {
                    finding.position.template = Some(template.into());
                }
            }
        }
    }
}

impl Place<'_> {
    /// `finding`, as one about this byte of the document.
    pub(super) fn mark(&self, offset: usize, finding: Finding) -> Finding {
        let position = self.position(yaml::Position::of(offset, self.piece.body).line).into();
        Finding {
            message: format!("{}: {}", self.at(offset), finding.message),
            position,
            ..finding
        }
    }

    fn position(&self, line: usize) -> Position {
        Position {
            file: self.source.is_file.then(|| self.source.name.clone()),
            line: Some(self.piece.lines_before + line),
            template: self.piece.template().map(Into::into),
        }
    }
}
