//! What the storage guards share: the fields that they read, and putting live values back.

use json_patch::PatchOperation;

use super::*;
use crate::catalog::{Claim, Lifetime, claim_inputs, claims};
use crate::changeset::LiveClaim;
use crate::manifest::{Quantity, Severity};

pub const CLAIMS: Fields = Fields::Found("claims", |context, it| claim_inputs(it, context.catalog));
pub const PVCS: Read = Read::List(Kind::PVC, &[CLAIMS], |context, object| {
    claims(object, context.catalog).iter().any(|claim| claim.lifetime == Lifetime::Template)
});
pub const CLASSES: Read =
    Read::List(Kind::STORAGE_CLASS, &[Fields::At("allowVolumeExpansion")], has_claims);

pub fn has_claims(context: &GuardContext, object: &Object) -> bool {
    !claims(object, context.catalog).is_empty()
}

/// Fixes `harm` by keeping `what` is live. It warns, since the user asked for something else.
pub fn keep_live(what: &str, harm: Finding, fix: Vec<PatchOperation>) -> Hazard {
    let (how, severity) = (format!("keeps the live {what}"), Severity::Warning);
    Hazard::Fixable { harm, fix, how, severity }
}

/// Puts the live value back into each of `fields` that would change.
pub fn restore(update: &Update, fields: &[Field]) -> Known<Vec<PatchOperation>> {
    let mut fix = Vec::new();
    for field in fields {
        if update.changes(&field.pointer)? {
            let live = update.live_at(&field.pointer).read()?.value;
            fix.push(if live.is_null() {
                patch::remove(field)
            } else {
                patch::set(field, live.clone())
            });
        }
    }
    Ok(fix)
}

/// A claim's live size and its new one, where the two differ.
pub struct Resize {
    pub old: String,
    pub new: String,
    pub amount: Quantity,
    pub grows: bool,
}

impl Resize {
    pub fn between(live: &LiveClaim, claim: &Claim) -> Known<Option<Self>> {
        let size = |field: &Field| Quantity::of(field).zip(field.text());
        let sizes = size(&live.size.read()?).zip(size(&claim.size)).filter(|(a, b)| a.0 != b.0);
        Ok(sizes.map(|((was, old), (amount, new))| Self { old, new, amount, grows: amount > was }))
    }
}
