//! `env-source`: a patch merges a variable's `value` with a `valueFrom`, and the server rejects
//! the two together.

use serde_json::Value;

use super::{Hazard, Judgement, Scene};
use crate::apply::Method;
use crate::manifest::{Object, patch};
use crate::outcome::{Finding, Id, Severity};
use crate::places::pods;

pub fn judge(scene: &Scene, object: &Object) -> Judgement {
    let pods = if object.identity.kind().is_custom() {
        Vec::new()
    } else {
        pods(object, scene.view.operators)
    };
    let variables: Vec<_> = pods
        .iter()
        .flat_map(|pod| &pod.containers)
        .flat_map(|container| container.env.items())
        .collect();
    let update = if variables.is_empty() { None } else { scene.update(object)? };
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
            || !update.live_at(&other.pointer).field.has_content()
            || !update.survives_first_request(&other.pointer)
        {
            continue;
        }
        let name = variable.get("name").text().unwrap_or_default();
        let message = format!(
            "the live `{theirs}` of {name} would stay beside its `{ours}`, and the server would reject the two"
        );
        let harm = Finding::error(Id::EnvSource, message).at(object, variable);
        let clear = |blank: Value| {
            Hazard::mendable(
                harm.clone(),
                object,
                [patch::set(&other, blank)],
                "clears the live one",
                Severity::Note,
            )
        };
        hazards.push(match (theirs, update.method) {
            ("value", _) => clear("".into()),
            (_, Method::ClientSide) => clear(Value::Null),
            _ => harm
                .clone()
                .advise("remove the variable with `kubectl set env`, and deploy again")
                .into(),
        });
    }
    Ok(hazards)
}
