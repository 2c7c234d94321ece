//! One file a hazard. A guard looks at an object and at live state, and returns the harm that
//! applying it would do, with the mend if there is one. It does no I/O.

mod allow;
mod autoscaled_replicas;
mod bound_claim;
mod claim_template;
mod env_source;
mod field_conflict;
mod foreign;
mod immutable_field;
mod injected_ca;
mod kept_value;
mod leftover_claim;
mod live_claim;
mod lost_metadata;
mod migration;
mod pruned_state;
mod scene;
pub mod stream_faults;
mod unknown_class;

use json_patch::PatchOperation;

use crate::live::Halt;
use crate::manifest::Object;
use crate::outcome::{Action, Finding, Id, Severity};
pub use allow::{Allow, Allowed};
pub use kept_value::without_live_state as keep_without_live_state;
pub use migration::quoted;
pub use scene::Scene;

pub type Judgement = Result<Vec<Hazard>, Halt>;

pub struct Guard {
    pub id: Id,
    pub judge: Judge,
}

pub enum Judge {
    EachObject(fn(&Scene, &Object) -> Judgement),
    Whole(fn(&Scene) -> Judgement),
}

const fn each(id: Id, judge: fn(&Scene, &Object) -> Judgement) -> Guard {
    Guard { id, judge: Judge::EachObject(judge) }
}

/// In order: each sees the mends of those before it. Checksums are made after these.
pub const BEFORE_CHECKSUMS: [Guard; 9] = [
    Guard { id: Id::KeptValue, judge: Judge::Whole(kept_value::judge) },
    each(Id::LostMetadata, lost_metadata::of_namespace),
    each(Id::LostMetadata, lost_metadata::of_others),
    // It must see the class that was asked for, before the live one is put back.
    each(Id::LeftoverClaim, leftover_claim::judge),
    each(Id::ClaimTemplate, claim_template::judge),
    each(Id::BoundClaim, bound_claim::judge),
    each(Id::AutoscaledReplicas, autoscaled_replicas::judge),
    each(Id::InjectedCa, injected_ca::judge),
    each(Id::EnvSource, env_source::judge),
];

/// These mend nothing, and judge the objects as they will go out.
pub const AFTER_CHECKSUMS: [Guard; 6] = [
    each(Id::UnknownClass, unknown_class::judge),
    each(Id::ImmutableField, immutable_field::judge),
    each(Id::ForeignSecret, foreign::secret),
    each(Id::ForeignNamespace, foreign::namespace),
    Guard { id: Id::PrunedState, judge: Judge::Whole(pruned_state::judge) },
    each(Id::FieldConflict, field_conflict::judge),
];

pub enum Hazard {
    /// An error is a refusal; a warning is only said.
    Unmendable(Finding),
    /// `check` reports `harm` as it is. The filter mends it, and reports it at `severity`.
    Mendable { harm: Finding, mend: Action, how: String, severity: Severity },
    /// No harm, but a record to keep for the next run.
    Upkeep { action: Action, why: &'static str },
}

impl Hazard {
    fn mendable(
        harm: Finding,
        object: &Object,
        operations: impl IntoIterator<Item = PatchOperation>,
        how: impl Into<String>,
        severity: Severity,
    ) -> Self {
        Self::Mendable { harm, mend: Action::patch(object, operations), how: how.into(), severity }
    }
}

impl From<Finding> for Hazard {
    fn from(finding: Finding) -> Self {
        Self::Unmendable(finding)
    }
}
