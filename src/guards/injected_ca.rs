//! `injected-ca`: without its CA, a webhook fails every request until the injector notices.

use super::{Hazard, Judgement, Scene};
use crate::apply::Fate;
use crate::manifest::{Object, WITHHELD, patch};
use crate::outcome::{Finding, Id, Severity};
use crate::places::{ca_bundles, holds_certificate};

pub fn judge(scene: &Scene, object: &Object) -> Judgement {
    let bundles = ca_bundles(object);
    let update = if bundles.is_empty() { None } else { scene.update(object)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    let mut hazards = Vec::new();
    for bundle in bundles.iter().filter(|bundle| !holds_certificate(bundle.value)) {
        let live = update.live_at(&bundle.pointer).field.value;
        if !(holds_certificate(live) || *live == WITHHELD)
            || update.fate(&bundle.pointer) == Fate::Stays
        {
            continue;
        }
        let harm = Finding::error(
            Id::InjectedCa,
            "its CA bundle would be replaced by one that holds no certificate",
        )
        .at(object, bundle);
        hazards.push(if !scene.live.is_stale() {
            Hazard::mendable(harm, object, [patch::set(bundle, live.clone())], "keeps the live one", Severity::Note)
        } else if update.removes_if_omitted(&bundle.pointer) {
            (harm.advise("a snapshot holds no certificates, since they are rotated, and leaving the field out would remove it"))
                .advise("read from the cluster with --context, or take `caBundle` out of both the manifest and the applier's record, and take a new snapshot")
                .into()
        } else if bundle.pointer.resolve(object.value()).is_ok() {
            Hazard::mendable(harm, object, [patch::remove(bundle)], "leaves the field out", Severity::Note)
        } else {
            harm.into()
        });
    }
    Ok(hazards)
}
