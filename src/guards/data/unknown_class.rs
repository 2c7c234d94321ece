use itertools::Itertools;

use crate::catalog::claims;
use crate::changeset::{DoWithout, Known, Live, any_is_true};
use crate::findings::{About, Finding, Id};
use crate::guards::shared::claim_fixes::{CLAIMS, CLASSES};
use crate::guards::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{Identity, Kind, Object};
use crate::support::suggest;

pub const ID: Id = Id::Guard(&About {
    name: "unknown-class",
    summary: "A new claim names a class that is in neither the cluster nor the input",
    explanation: "The PVC would stay Pending, and you cannot change its class later. Create the \
        StorageClass first, or use another one.",
});
const READS: &[Read] = &[
    Read::Touched(&[CLAIMS]),
    CLASSES,
    Read::List(Kind::VOLUME, &[Fields::At(CLASS)], |_, _| false),
];
const CLASS: &str = "spec.storageClassName";
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let mut hazards = Vec::new();
    for claim in &claims(object, context.catalog) {
        let name = if claim.static_binding().is_none() { claim.class().name() } else { None };
        let Some(name) = name.filter(|name| !is_rendered(context, name)) else { continue };
        if let Some(update) = context.update(object)?
            && let Some(live) = update.live_claim(claim, context.catalog)?
            && live.class()? == claim.class()
        {
            continue;
        }
        let classes = context.list(Kind::STORAGE_CLASS, &object.identity)?;
        let known = classes.iter().map(|class| class.identity().name.as_str());
        if known.clone().contains(name) || is_on_a_volume(context, object, name)? {
            continue;
        }
        let message = format!(
            "claim {} would stay Pending: class {name} is in neither the cluster nor the input",
            claim.name
        );
        let advice = match suggest::nearest(name, known).into_iter().take(8).join(", ").as_str() {
            "" => "the cluster has no classes; create it first".into(),
            nearest => format!("create it first, or use one of: {nearest}"),
        };
        hazards
            .push(Finding::error(ID, message).at(object, &claim.class_field).advise(advice).into());
    }
    Ok(hazards)
}

fn is_on_a_volume(context: &GuardContext, object: &Object, class: &str) -> Known<bool> {
    let has_it = |volume: &Live| Ok(volume.root().at(CLASS).str()? == Some(class));
    let volumes = context.list(Kind::VOLUME, &object.identity);
    let is_there = volumes.and_then(|volumes| any_is_true(volumes.into_iter().map(has_it)));
    Ok(is_there.if_readable("the class is then refused")? == Some(true))
}

/// A volume made by hand needs only a name in common with its claim.
fn is_rendered(context: &GuardContext, class: &str) -> bool {
    let volumes = context.changes.rendered_with(
        context.objects,
        Kind::VOLUME,
        "/spec/storageClassName",
        class,
    );
    context.rendered(&Identity::new(Kind::STORAGE_CLASS, None, class)).is_some()
        || !volumes.is_empty()
}
