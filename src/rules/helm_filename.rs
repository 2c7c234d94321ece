//! Keeps Helm 4's filename annotation out of pod templates.
//!
//! Helm adds it to each document and removes it afterwards. If a template has an alias to the
//! document's annotations, and an edit writes that alias out, the copy would stay for good.

use anyhow::Result;

use super::View;
use super::pass::RulePass;
use crate::findings::{Edit, Id, Origin, Outcome};
use crate::manifest::{Field, Object, keys, patch};

pub struct RemoveCopies;

impl RulePass for RemoveCopies {
    fn visit(&mut self, object: &Object, _: View) -> Result<Outcome> {
        if !object.is_changed() || object.annotation(keys::HELM_FILENAME).is_none() {
            return Ok(Outcome::default());
        }
        let own = object.root().at("metadata.annotations").get(keys::HELM_FILENAME);
        let is_copy = |it: &Field| it.key() == keys::HELM_FILENAME && it.pointer != own.pointer;
        let removals = object.root().descendants().filter(is_copy).map(|it| patch::remove(&it));
        let reason = "drops a copy of Helm's filename annotation that came through an alias";
        Ok(Edit::patch(object, removals).because(Id::HelmFilename, Origin::BuiltIn, reason))
    }
}
