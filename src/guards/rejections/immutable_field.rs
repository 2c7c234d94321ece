use itertools::Itertools;

use crate::catalog::{Condition, Immutable, Permits, api, runs_once};
use crate::changeset::{DoWithout, FieldChange, Known, Method, Update};
use crate::findings::{About, Finding, Id};
use crate::guards::shared::migration::{Pods, to_recreate};
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Found, Kind, Object, PointerBuf};

pub const ID: Id = Id::Guard(&About {
    name: "immutable-field",
    summary: "An immutable field would change",
    explanation: "The API server would reject the object after other objects have been applied, so \
        unclobber refuses first. Set the field back, or delete the object so that the apply \
        creates it again.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::Found(immutable_fields)])];
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS).foretelling_rejections();

const STORED_VERSIONS: &str = "status.storedVersions";

fn rows(object: &Object) -> &'static [Immutable] {
    api(object.identity.kind()).map_or(&[], |api| &api.immutable)
}

fn immutable_fields<'a>(_: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let (mut fields, place) = (Vec::new(), Found::whole(object.root()));
    for row in rows(object) {
        let conditions =
            [&row.when, &row.r#while, &row.unless, &row.except_when].into_iter().flatten();
        let own = Condition::all_hold(&row.when, &[], &place).then_some(&row.path);
        fields.extend(
            conditions
                .map(|condition| &condition.path)
                .chain(own)
                .flat_map(|path| place.all_beside(path)),
        );
    }
    fields.extend(object.is(Kind::CRD).then(|| object.root().at(STORED_VERSIONS)));
    fields
}

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let update = if rows(object).is_empty() { None } else { context.untried_update(object)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    let replicas =
        update.live.root().at("spec.replicas").read().if_known("the manifest's count is taken");
    let replicas =
        replicas.unwrap_or(object.root().at("spec.replicas")).value.as_u64().unwrap_or(1);
    let refusal = |message: String, path: PointerBuf| {
        let is_the_selector = path.as_str().starts_with("/spec/selector");
        let pods = if is_the_selector { Pods::Go { replicas } } else { Pods::Stay };
        to_recreate(Finding { path, ..Finding::error(ID, message).on(object) }, object, pods).into()
    };
    if update.method == Method::Replace
        && runs_once(object.identity.kind())
        && object.value()["spec"]["manualSelector"] != true
    {
        let message = "a replace would drop what the server added to it, which is immutable";
        return Ok(vec![refusal(message.into(), PointerBuf::root())]);
    }
    let unknown = |why| Hazard::Unknown(why, Some(object.identity.clone()));
    let mut hazards = Vec::new();
    for row in rows(object) {
        let limit = match &row.in_tandem_with {
            Some(other) => format!("can only change together with {other}"),
            None => "is immutable".into(),
        };
        let message = format!("the server would reject the change to {}, which {limit}", row.path);
        hazards.extend(match change_to(&update, row) {
            Ok(path) => path.map(|path| refusal(message, path)),
            Err(why) => Some(unknown(why)),
        });
    }
    if object.is(Kind::CRD) {
        hazards.extend(dropped_version(&update).unwrap_or_else(|why| Some(unknown(why))));
    }
    Ok(hazards)
}

fn change_to(update: &Update, row: &Immutable) -> Known<Option<PointerBuf>> {
    let root = update.object.root();
    let Some(field) = row.path.fields(&root).pop() else { return Ok(None) };
    // One that the object leaves out may well have that value, by default or from the cluster.
    let mut partners = row.in_tandem_with.iter().flat_map(|path| path.fields(&root));
    let is_exempt = partners.any(|other| !other.is_set() || other.value == field.value)
        || !update.live.meets(&row.when)?
        || !Condition::all_hold(&row.r#while, &[], &Found::whole(root.clone()))
        || (row.permits == Some(Permits::AddingOrOmitting) && !field.has_content());
    let changes = if is_exempt { Vec::new() } else { update.field_changes(&field.pointer) };
    if changes.is_empty()
        || !update.live.meets(&row.r#while)?
        || (!row.unless.is_empty() && update.live.meets(&row.unless)?)
    {
        return Ok(None);
    }
    let has_exceptions = update.live.meets(&row.except_when)?;
    let is_permitted = |change: &FieldChange| {
        let mut below = change.live.pointer().tokens().skip(field.pointer.count());
        (has_exceptions
            && below.any(|key| row.except.iter().any(|exception| exception == key.encoded())))
            || (row.permits.is_some() && only_adds(change))
    };
    let forbidden = changes.into_iter().filter(|change| !is_permitted(change));
    let first = forbidden.find_or_first(FieldChange::is_certain);
    first.map(|change| change.certainty.map(|()| change.wanted.pointer)).transpose()
}

/// Admission puts a Pod's tolerations for failed nodes back, so those are never lost.
fn only_adds(FieldChange { wanted, live, .. }: &FieldChange) -> bool {
    let Some(live) = live.read().if_known("the change then counts as forbidden") else {
        return false;
    };
    let is_kept = |item: Field| {
        wanted.items().any(|other| other.value == item.value)
            || item.get("key").str().is_some_and(|key| key.starts_with("node.kubernetes.io/"))
    };
    !live.has_content() || (live.value.is_array() && live.items().all(is_kept))
}

fn dropped_version(update: &Update) -> Known<Option<Hazard>> {
    let versions = update.object.root().at("spec.versions");
    let stored = update.live.root().at(STORED_VERSIONS).read()?;
    let dropped = stored
        .items()
        .filter_map(|version| version.str())
        .find(|name| versions.item_named(name).is_none());
    Ok(dropped.map(|name| {
        let message = format!("the server would reject dropping {name}, in which resources may be stored");
        let advice = "keep the version, with `served: false`; or rewrite every resource in the new version, and remove the old one from `status.storedVersions`";
        Finding::error(ID, message).at(update.object, &versions).advise(advice).into()
    }))
}
