//! Keeps Helm 4's filename annotation out of pod templates.
//!
//! Helm adds it to each document and removes it afterwards. If a template has an alias to the
//! document's annotations, and an edit writes that alias out, the copy would stay for good.

use super::View;
use crate::manifest::{Field, keys, patch};
use crate::outcome::{Action, Id, Origin, Outcome};

pub fn remove_copies(view: View) -> Outcome {
    let mut outcome = Outcome::default();
    let at_risk = view
        .objects
        .iter()
        .filter(|o| o.is_changed() && o.annotation(keys::HELM_FILENAME).is_some());
    for object in at_risk {
        let own = object.root().at("metadata.annotations").get(keys::HELM_FILENAME);
        let mut copies = Vec::new();
        find(&object.root(), &mut copies);
        let removals = copies.iter().filter(|copy| copy.pointer != own.pointer).map(patch::remove);
        let reason = "drops a copy of Helm's filename annotation that came through an alias";
        outcome.changes.push(Action::patch(object, removals).because(
            Id::HelmFilename,
            Origin::BuiltIn,
            reason,
        ));
    }
    outcome
}

fn find<'a>(field: &Field<'a>, copies: &mut Vec<Field<'a>>) {
    if field.has(keys::HELM_FILENAME) {
        copies.push(field.get(keys::HELM_FILENAME));
    }
    for child in field.children() {
        find(&child, copies);
    }
}
