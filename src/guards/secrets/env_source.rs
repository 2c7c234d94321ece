use serde_json::Value;

use crate::catalog::pods;
use crate::changeset::Method;
use crate::findings::{About, Finding, Id};
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Object, patch};

const ID: Id = Id::Guard(&About {
    name: "env-source",
    summary: "An env variable would have both `value` and `valueFrom`",
    explanation: "Someone has set one of the two in the cluster, and the manifest sets the other. A patch \
        would merge them, and the API server rejects that. The filter clears the one in the \
        cluster. Server-side apply needs `--force-conflicts` to clear a `value`, and cannot \
        clear a `valueFrom`. In that case, first remove the variable with `kubectl set env`.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::Found(env_lists)])];
pub const GUARD: Guard =
    Guard::new(ID, Stage::Fix, Judge::EachObject(judge), READS).foretelling_rejections();

/// A custom resource's lists are replaced whole.
pub fn env_lists<'a>(context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let pods =
        pods(object, context.catalog).into_iter().filter(|_| !object.identity.kind().is_custom());
    pods.flat_map(|pod| pod.containers).map(|container| container.env).collect()
}

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let variables: Vec<_> = env_lists(context, object).iter().flat_map(Field::items).collect();
    let update = if variables.is_empty() { None } else { context.update(object)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    let mut hazards = Vec::new();
    for variable in &variables {
        let (ours, theirs) =
            match (variable.get("valueFrom").is_set(), variable.get("value").has_content()) {
                (true, false) => ("valueFrom", "value"),
                (false, true) => ("value", "valueFrom"),
                _ => continue,
            };
        let other = variable.get(theirs);
        if variable.has(theirs)
            || !update.live_at(&other.pointer).has_content()?
            || !update.survives_first_request(&other.pointer)?
        {
            continue;
        }
        let name = variable.get("name").text().unwrap_or_default();
        let message = format!(
            "the live `{theirs}` of {name} would stay beside its `{ours}`, and the server would reject the two"
        );
        let harm = Finding::error(ID, message).at(object, variable);
        let clear =
            |harm, blank| Hazard::fixable(harm, "clears the live one", [patch::set(&other, blank)]);
        hazards.push(match (theirs, update.method) {
            ("value", _) => clear(harm, Value::from("")),
            (_, Method::ClientSide) => clear(harm, Value::Null),
            _ => harm.advise("remove the variable with `kubectl set env`, and deploy again").into(),
        });
    }
    Ok(hazards)
}
