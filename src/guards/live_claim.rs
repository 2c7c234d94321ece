//! A claim beside its live version, as the storage guards compare them.

use json_patch::PatchOperation;

use super::{Hazard, Scene};
use crate::apply::Update;
use crate::live::Halt;
use crate::manifest::{Field, Quantity, patch};
use crate::outcome::{Finding, Severity};
use crate::places::{Claim, claims};

/// The claim at the same place in the live object, if there is one.
pub fn live_version<'a>(
    scene: &Scene<'a>,
    update: &Update<'a>,
    claim: &Claim,
) -> Result<Option<Claim<'a>>, Halt> {
    let class = Halt::unless_known(update.live, update.live_at(&claim.class_field.pointer).field)?;
    let mut live = claims(update.live, scene.view.operators).into_iter();
    Ok(live.find(|live| live.class_field.pointer == class.pointer))
}

/// Mends `harm` by keeping `what` is live. It warns, since the user asked for something else.
pub fn keep_live(
    what: &str,
    harm: Finding,
    update: &Update,
    operations: impl IntoIterator<Item = PatchOperation>,
) -> Hazard {
    Hazard::mendable(
        harm,
        update.object,
        operations,
        format!("keeps the live {what}"),
        Severity::Warning,
    )
}

/// Puts the live class back into each field that could name one.
pub fn restore_class(update: &Update, claim: &Claim) -> Vec<PatchOperation> {
    let fields = claim.possible_class_fields().into_iter();
    fields.filter_map(|field| restore(update, &field)).collect()
}

pub fn restore(update: &Update, field: &Field) -> Option<PatchOperation> {
    let live = update.live_at(&field.pointer).field;
    if update.after(&field.pointer) == live.value {
        None
    } else if live.is_set() {
        Some(patch::set(field, live.value.clone()))
    } else {
        Some(patch::remove(field))
    }
}

/// A claim's live size and its new one, where the two differ.
pub struct Resize {
    pub old: String,
    pub new: String,
    pub amount: Quantity,
    pub grows: bool,
}

impl Resize {
    pub fn between(live: &Claim, claim: &Claim) -> Option<Self> {
        let (old, amount) = (Quantity::of(&live.size)?, Quantity::of(&claim.size)?);
        (old != amount).then_some(Self {
            old: live.size.text()?,
            new: claim.size.text()?,
            amount,
            grows: amount > old,
        })
    }
}
