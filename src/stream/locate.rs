//! Tells findings their file, line and Helm template.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Content, SourcePiece, Stream};
use crate::findings::{Finding, Position};
use crate::manifest::{Kind, Objects, keys};
use crate::yaml;

impl Stream<'_> {
    /// Only the first document of a file in `crds/` has a `# Source:` line.
    pub fn mark_chart_crds(&self, objects: &mut Objects) {
        let mut template = "";
        for document in &self.documents {
            template = document.place.piece.template().unwrap_or(template);
            let folder = template.split('/').rfind(|it| matches!(*it, "crds" | "templates"));
            let is_in_crds = folder == Some("crds") && !template.contains("/templates/crds/");
            if let (Content::Objects(read), true) = (&document.content, is_in_crds) {
                let crds =
                    read.tree.paths().into_iter().filter(|(id, _)| objects[*id].is(Kind::CRD));
                crds.collect_vec().into_iter().for_each(|(id, _)| objects.mark_in_chart_crds(id));
            }
        }
    }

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

impl SourcePiece<'_> {
    /// `finding`, as one about this byte of the document.
    pub(super) fn mark(&self, offset: usize, finding: Finding) -> Finding {
        let position = self.position(yaml::TextPosition::of(offset, self.piece.body).line).into();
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
