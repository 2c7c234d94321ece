use super::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{About, Finding, Id, Object};

const ID: Id = Id::Guard(&About {
    name: "foreign-namespace",
    summary: "A Namespace that `create` adds exists outside the Helm release",
    explanation: "Helm would stop at it, so the filter refuses. Remove `create`, or adopt it with \
        Helm's `--take-ownership`.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::At("metadata.annotations")])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    if !context.created.contains(&object.id) {
        return Ok(Vec::new());
    }
    let refusal = |release| {
        let message = format!("it exists outside release {release}, so Helm would not create it");
        let advice = "remove `create` and set its keys with `kubectl label`, or adopt it with Helm's --take-ownership";
        Finding::error(ID, message).on(object).advise(advice).into()
    };
    let release =
        context.changes.of(object).outside_release(context.config.namespace.as_deref())?;
    Ok(release.map(refusal).into_iter().collect())
}
