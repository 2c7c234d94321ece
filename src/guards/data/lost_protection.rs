use json_patch::PatchOperation;

use crate::catalog::KeyKind;
use crate::changeset::{DoWithout, Known};
use crate::findings::{About, Finding, Id, Severity};
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Object, keys, patch};

const ID: Id = Id::Guard(&About {
    name: "lost-protection",
    summary: "The apply would remove the marks that `protect` has set",
    explanation: "This happens when you pass `--protect` once, and deploy without it later. Helm, Argo CD \
        and Flux could then delete the object again. The filter keeps the marks, and warns. Put \
        `protect: [{}]` into the config. To remove the marks, allow this finding for one deploy.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::At("metadata.annotations")])];
pub const GUARD: Guard = Guard::new(ID, Stage::Fix, Judge::EachObject(judge), READS);

/// Each mark, with a part of its value. A chart sets one or two of them, and `protect` sets all.
const MARKS: [(&str, &str); 3] = [
    (keys::HELM_RESOURCE_POLICY, "keep"),
    (keys::ARGO_SYNC_OPTIONS, "Prune=false"),
    (keys::FLUX_PRUNE, "disabled"),
];

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let lost = marks_to_keep(context, object).if_readable("a later deletion is still judged")?;
    let (lost, annotations) = (lost.unwrap_or_default(), KeyKind::Annotation.of(&object.root()));
    let harm =
        Finding::error(ID, "the apply would remove the marks that keep it from being deleted")
            .at(object, &annotations)
            .advise("add `protect: [{}]` to the config, so that each deploy has them");
    let (how, severity) = ("keeps them".into(), Severity::Warning);
    Ok(Vec::from_iter((!lost.is_empty()).then_some(Hazard::Fixable {
        harm,
        fix: lost,
        how,
        severity,
    })))
}

fn marks_to_keep(context: &GuardContext, object: &Object) -> Known<Vec<PatchOperation>> {
    let Some(update) = context.update(object)? else { return Ok(Vec::new()) };
    let mut fix = Vec::new();
    for (key, part) in MARKS {
        let Some(value) = update.live.annotation(key)?.filter(|value| value.contains(part)) else {
            return Ok(Vec::new());
        };
        let field = KeyKind::Annotation.of(&object.root()).get(key);
        let rendered = field.str().unwrap_or_default();
        if !rendered.contains(part) && update.changes(&field.pointer)? {
            fix.push(patch::set(&field, value));
        }
    }
    Ok(fix)
}
