use crate::findings::{About, Finding, Id};
use crate::guards::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{Kind, Object, keys};

const ID: Id = Id::Guard(&About {
    name: "foreign-secret",
    summary: "Lifted env values would overwrite a Secret that unclobber did not create",
    explanation: "The cluster already has a Secret with the name that the `env` rule uses. Rename or \
        delete that Secret, or add the workload to the rule's `exclude`.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::At("metadata.annotations")])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let mark = if object.is(Kind::SECRET) { object.annotation(keys::ENV_OF) } else { None };
    let live = if mark.is_some() { context.changes.of(object).live()? } else { None };
    if live.map_or(Ok(mark), |live| live.annotation(keys::ENV_OF))? == mark {
        return Ok(Vec::new());
    }
    let message = "lifted values would overwrite a Secret of this name that unclobber did not make";
    let advice = "rename or delete that Secret, or `exclude` the workload from the env rule";
    Ok(vec![Finding::error(ID, message).on(object).advise(advice).into()])
}
