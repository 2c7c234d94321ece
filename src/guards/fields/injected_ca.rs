use crate::catalog::{ca_bundles, holds_certificate};
use crate::changeset::DoWithout;
use crate::findings::{About, Finding, Id};
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Object, patch};
use crate::support::wording::way_to_keep_live_values;

pub const ID: Id = Id::Guard(&About {
    name: "injected-ca",
    summary: "An injected `caBundle` would be replaced by one that holds no certificate",
    explanation: "The webhook would fail every request until the CA is injected again. unclobber keeps the \
        current bundle. A snapshot has no certificates, so with a snapshot unclobber removes the \
        field if that is safe, and otherwise refuses. To fix this for good, remove `caBundle` \
        from the manifest.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::Found(|_, object| ca_bundles(object))])];
pub const GUARD: Guard = Guard::new(ID, Stage::Fix, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let bundles = ca_bundles(object);
    let update = if bundles.is_empty() { None } else { context.update(object)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    let mut hazards = Vec::new();
    for bundle in bundles.iter().filter(|bundle| !holds_certificate(bundle.value)) {
        let live = update.live_at(&bundle.pointer);
        let stored =
            live.read().if_known("a snapshot withholds a bundle only if it holds a certificate");
        let is_injected = live.has_content()?
            && stored.as_ref().is_none_or(|bundle| holds_certificate(bundle.value));
        if !is_injected || update.leaves(&bundle.pointer)? {
            continue;
        }
        let message = "its CA bundle would be replaced by one that holds no certificate";
        let harm = Finding::error(ID, message).at(object, bundle);
        hazards.push(if let Some(live) = stored {
            Hazard::fixable(harm, "keeps the live one", [patch::set(bundle, live.value.clone())])
        } else if update.removes_if_omitted(&bundle.pointer)? {
            (harm.advise("a snapshot holds no certificates, since they are rotated, and leaving the field out would remove it"))
                .advise(format!("{}, or remove `caBundle` from both the manifest and the last-applied annotation, and take a new snapshot", way_to_keep_live_values()))
                .into()
        } else if object.root().has_at(&bundle.pointer) {
            Hazard::fixable(harm, "leaves the field out", [patch::remove(bundle)])
        } else {
            harm.into()
        });
    }
    Ok(hazards)
}
