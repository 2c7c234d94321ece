use super::injected_ca;
use crate::catalog::{SecretValue, api, ca_bundles, holds_certificate};
use crate::changeset::{Cause, DoWithout, FieldChange, Known, Method, Unknown, Update};
use crate::findings::{About, Finding, Id};
use crate::guards::{Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Kind, Object, Pointer, patch};
use crate::support::wording::way_to_keep_live_values;

const ID: Id = Id::Guard(&About {
    name: "overwritten-field",
    summary: "The apply would wipe or revert a field that someone else has written",
    explanation: "A typical case is a chart with an empty field, which a controller fills in and the next \
        apply wipes. A replace also drops fields that the chart never had. The filter keeps the \
        live value if the rendered one is empty, missing or a CA bundle. If a snapshot does not \
        store the value, the filter removes the field where that is safe, and otherwise refuses. \
        If the manifest has a real value, the apply reverts the other person's change on \
        purpose, and you get a note.",
});
/// A snapshot always records the fields that other managers own.
const READS: &[Read] = &[Read::Touched(&[])];
pub const GUARD: Guard = Guard::new(ID, Stage::Fix, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let update = context.update(object)?.filter(|update| update.has_editors() != Some(false));
    let Some(update) = update else { return Ok(Vec::new()) };
    let can_conflict = context.changes.of(object).can_conflict()?;
    let restorer = api(object.identity.kind()).and_then(|api| api.restored_by.as_deref());
    let changes = update.field_changes(Pointer::root());
    let mut hazards = Vec::new();
    for change in changes.iter().filter(|change| !has_own_guard(context, object, change)) {
        let FieldChange { wanted, live, certainty, .. } = change;
        let is_as_before = update.previous_at(&wanted.pointer).equals(wanted.value);
        let is_as_before = is_as_before
            .if_known("no blank value is withheld, and only those lose anything")
            == Some(true);
        let editor = match (update.editor_of(change), update.has_editors()) {
            (Some(editor), _) if Some(editor) == restorer && !can_conflict => continue,
            (Some(editor), _) => editor,
            // The record alone shows that the applier did not write it.
            (None, None) if is_as_before && wanted.is_set() => "another manager",
            (None, None) if update.method == Method::Replace && !wanted.is_set() => {
                let why = Unknown::from(Cause::NoManagedFields);
                hazards.push(Hazard::Unknown(why, Some(object.identity.clone())));
                continue;
            }
            _ => continue,
        };
        let is_at_risk = match wanted.value {
            serde_json::Value::Null => update.is_foreign(change)?,
            _ => {
                !wanted.has_content()
                    || (wanted.key() == "caBundle" && update.has_editors().is_some())
            }
        };
        if is_at_risk && live.has_content()? && !makes_way(&update, change, &changes) {
            // Whether an absent field goes depends on the applier's record.
            certainty.clone().or_else(|why| if wanted.is_set() { Ok(()) } else { Err(why) })?;
            hazards.push(keep(&update, change, editor)?);
        } else if is_as_before && change.is_certain() && !can_conflict {
            let message = format!("the apply would revert what {editor} has written");
            let note = Finding::note(ID, message).at(object, wanted);
            hazards.push(note.advise("to keep it, put it into the manifest").into());
        }
    }
    Ok(hazards)
}

/// These have had their turn, and know more: which keys a rule removes, and who scales.
fn has_own_guard(
    context: &GuardContext,
    object: &Object,
    FieldChange { wanted, .. }: &FieldChange,
) -> bool {
    let path = wanted.pointer.as_str();
    let is_key =
        ["/metadata/labels", "/metadata/annotations"].iter().any(|map| path.starts_with(map));
    let is_left = |id| context.config.allows(id, &object.identity);
    let is_placeholder_from_snapshot = context.changes.state.is_snapshot
        && !holds_certificate(wanted.value)
        && ca_bundles(object).iter().any(|bundle| bundle.pointer == wanted.pointer);
    (is_key && !wanted.is_set())
        || (path == "/spec/replicas" && !wanted.is_set())
        || (path.ends_with("/caBundle")
            && (is_left(injected_ca::ID) || is_placeholder_from_snapshot))
}

/// Whether the render puts something else in the field's place, which cannot stand beside it.
fn makes_way(update: &Update, change: &FieldChange, all: &[FieldChange]) -> bool {
    let Some(map) = change.wanted.pointer.parent() else { return false };
    let is_new_beside = |other: &FieldChange| {
        other.wanted.has_content() && other.wanted.pointer.parent() == Some(map)
    };
    update.its_type.holds_alternatives(map) && all.iter().any(is_new_beside)
}

fn keep(
    update: &Update,
    FieldChange { wanted, live, .. }: &FieldChange,
    editor: &str,
) -> Known<Hazard> {
    let verb = match wanted.has_content() {
        true => "replace",
        false if wanted.is_set() => "blank",
        false => "drop",
    };
    let message = format!("the apply would {verb} what {editor} has written");
    let harm = Finding::error(ID, message).at(update.object, wanted);
    let (root, key) = (update.object.root(), wanted.key());
    let is_secret_data = update.object.is(Kind::SECRET)
        && wanted.pointer.count() == 2
        && live.pointer().as_str().starts_with("/data/");
    Ok(match live.read().if_known("the field is then left out, or the run is refused") {
        Some(_) if is_secret_data => {
            let bytes = update.live.secret_value(&key)?.unwrap_or_default();
            Hazard::fixable(
                harm,
                "keeps the live value",
                SecretValue::of(&root, &key).set_bytes(&root, &key, bytes),
            )
        }
        Some(live) => {
            let is_item = wanted.is_item() && wanted.is_set();
            let write = if is_item { patch::replace } else { patch::set };
            Hazard::fixable(harm, "keeps the live value", [write(wanted, live.value.clone())])
        }
        None if wanted.is_set() && !update.removes_if_omitted(&wanted.pointer)? => Hazard::fixable(
            harm,
            "leaves the field out, because the snapshot does not store the value",
            [patch::remove(wanted)],
        ),
        None => (harm.advise(
            "the snapshot does not store the value, and leaving the field out would remove it",
        ))
        .advise(way_to_keep_live_values())
        .into(),
    })
}
