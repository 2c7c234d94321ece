//! Keeps Helm 4's filename annotation out of pod templates.
//!
//! Helm adds it to each document and removes it afterwards. If a template has an alias to the
//! document's annotations, and an edit writes that alias out, the copy would stay for good.

use anyhow::Result;

use super::{RulePass, View};
use crate::manifest::{Edit, Field, Id, Object, Origin, Outcome, keys, patch};

pub struct RemoveCopies;

impl RulePass for RemoveCopies {
    fn visit(&mut self, object: &Object, _: View) -> Result<Outcome> {
        if !object.is_changed() || object.annotation(keys::HELM_FILENAME).is_none() {
            return Ok(Outcome::default());
        }
        let own = object.root().at("metadata.annotations").get(keys::HELM_FILENAME);
        let mut copies = Vec::new();
        find(&object.root(), &mut copies);
        let removals = copies.iter().filter(|copy| copy.pointer != own.pointer).map(patch::remove);
        let reason = "drops a copy of Helm's filename annotation that came through an alias";
        Ok(Edit::patch(object, removals).because(Id::HelmFilename, Origin::BuiltIn, reason))
    }
}

fn find<'a>(field: &Field<'a>, copies: &mut Vec<Field<'a>>) {
    if field.has(keys::HELM_FILENAME) {
        copies.push(field.get(keys::HELM_FILENAME));
    }
    for child in field.children() {
        find(&child, copies);
    }
}
