use itertools::Itertools;

use crate::findings::{About, Finding, Id, Severity};
use crate::guards::{Guard, GuardContext, Judge, Judgement, Stage};
use crate::manifest::Object;

const ID: Id = Id::Guard(&About {
    name: "duplicate-object",
    summary: "Two documents describe one object",
    explanation: "The last document would wipe the fields that the others set. Equal documents give only a \
        warning, except under Helm 3, which fails at the second one. Merge the documents into \
        one. For Namespaces, the filter does that for you.",
});
pub const GUARD: Guard = Guard::new(ID, Stage::Input, Judge::Whole(judge), &[]);

fn judge(context: &GuardContext) -> Judgement {
    let named = context
        .objects
        .iter()
        .filter(|object| !object.identity.name.is_empty() && !object.is_hook());
    let groups = named.into_group_map_by(|object| &object.identity).into_values();
    let groups = groups.filter(|copies| copies.len() > 1 && !context.allows(&copies[0].identity));
    let finding = |copies: Vec<&Object>| {
        let (severity, effect) = match copies.iter().map(|copy| copy.value()).all_equal() {
            _ if context.changes.creates_each_document() => {
                (Severity::Error, "Helm would fail at the second")
            }
            true => (Severity::Warning, "they are the same, but Helm 3 would fail at the second"),
            false => (Severity::Error, "the last would wipe what the others set"),
        };
        let message = format!("{} documents describe this object, and {effect}", copies.len());
        let advice = "merge them into one document; for Namespaces, the filter does that for you";
        Finding::new(ID, severity, message).on(copies[0]).advise(advice).into()
    };
    Ok(groups.sorted_by_key(|copies| copies[0].id).map(finding).collect())
}
