use crate::findings::{About, Finding, Id};
use crate::guards::{Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Object};
use crate::support::wording::Setting;

const ID: Id = Id::Guard(&About {
    name: "field-conflict",
    summary: "Server-side apply would stop at a field that another manager owns",
    explanation: "Another tool or person has set this field to a different value, so the apply would fail \
        with a conflict. To use your value, pass `--force-conflicts`. To use theirs, remove the \
        field from the manifest, or add a `keep` rule.",
});
const READS: &[Read] = &[Read::Touched(&[])];
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS).foretelling_rejections();

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let can_conflict = context.changes.of(object).can_conflict()?;
    let update = if can_conflict { context.update(object)? } else { None };
    let refusal = |(manager, field): (&str, Field)| {
        let message = format!(
            "server-side apply would stop at a field that {manager} has set to another value"
        );
        let advice = format!(
            "to use your value, pass {} here and to the apply; to use the live value, add a `keep` rule",
            Setting::ForceConflicts
        );
        Finding::error(ID, message).at(object, &field).advise(advice).into()
    };
    let conflicts = update.map_or(Ok(Vec::new()), |update| update.conflicts())?;
    Ok(conflicts.into_iter().map(refusal).collect())
}
