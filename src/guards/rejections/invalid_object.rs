use itertools::Itertools;

use crate::catalog::KeyKind;
use crate::changeset::Method;
use crate::findings::{About, Finding, Id};
use crate::guards::secrets::env_source::env_lists;
use crate::guards::{Guard, GuardContext, Judge, Judgement, Stage};
use crate::manifest::{Field, Object};

const ID: Id = Id::Guard(&About {
    name: "invalid-object",
    summary: "The API server would reject an object in any cluster",
    explanation: "A label, annotation or env value is not a string, or a variable has both `value` and \
        `valueFrom`. Server-side apply also rejects an env list that has one name twice. Correct \
        the manifest.",
});
pub const GUARD: Guard =
    Guard::new(ID, Stage::Input, Judge::EachObject(judge), &[]).foretelling_rejections();

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let mut hazards = Vec::new();
    let mut fault = |field: &Field, message: &str, advice| {
        hazards.push(Finding::error(ID, message).at(object, field).advise(advice).into());
    };
    let name = object.root().at("metadata.generateName");
    if name.is_set() && context.changes.needs_a_name(object)? {
        fault(
            &name,
            "`kubectl apply` rejects an object with no name",
            "give it a name, or use `kubectl create` for it",
        );
    }
    let lists = env_lists(context, object);
    let variables = || lists.iter().flat_map(Field::items);
    let keys = KeyKind::BOTH.into_iter().flat_map(|kind| kind.of(&object.root()).children());
    for field in keys.chain(variables().map(|variable| variable.get("value"))) {
        if field.is_set() && field.str().is_none() {
            fault(&field, "the server takes only text here", "put the value in quotes");
        }
    }
    for variable in variables().filter(|variable| {
        variable.get("value").has_content() && variable.get("valueFrom").is_set()
    }) {
        let advice = "remove one; under kustomize, run the filter in the outermost overlay";
        fault(&variable, "the server rejects a variable with both `value` and `valueFrom`", advice);
    }
    for env in &lists {
        for name in env.items().filter_map(|variable| variable.get("name").str()).duplicates() {
            if context.changes.of(object).method.clone()? == Method::ServerSide {
                let message =
                    format!("server-side apply rejects an env list that has {name} twice");
                fault(env, &message, "remove one of them");
            }
        }
    }
    Ok(hazards)
}
