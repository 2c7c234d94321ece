//! A variable or a volume that works today would be pointed at something that nothing provides.

use super::ID;
use crate::catalog::{Reference, data_keys, pods, references};
use crate::changeset::{Known, Unknown, Update};
use crate::findings::Finding;
use crate::guards::shared::data_map::REFERENCES;
use crate::guards::shared::passwords::{DATA_KEYS, keys_of};
use crate::guards::{Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Identity, Kind, Object, Pointer};

const READS: &[Read] = &[
    Read::Touched(&[REFERENCES, DATA_KEYS]),
    Read::Get(Kind::SECRET, &[DATA_KEYS]),
    Read::Get(Kind::CONFIG_MAP, &[DATA_KEYS]),
    Read::Get(Kind::SERVICE_ACCOUNT, &[]),
    Read::Get(Kind::PVC, &[]),
    Read::Get(Kind::PRIORITY_CLASS, &[]),
];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    // An operator may make what its resource names, and a controller the certificate of an Ingress.
    let has_own_pods =
        !object.identity.kind().is_custom() && !pods(object, context.catalog).is_empty();
    let references = if has_own_pods { references(object, context.catalog) } else { Vec::new() };
    let update = if references.is_empty() { None } else { context.update(object)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    let judged = |reference: &Reference| {
        let found = dangling(context, &update, reference).map_err(Unknown::of_outsiders);
        Hazard::of(found, &object.identity)
    };
    Ok(references.iter().filter(|reference| !reference.is_optional()).filter_map(judged).collect())
}

fn dangling(
    context: &GuardContext,
    update: &Update,
    reference: &Reference,
) -> Known<Option<Finding>> {
    let (target, field) = (&reference.target, &reference.field);
    let rendered = context.rendered(target);
    let mut keys = reference.keys();
    keys.retain(|key| rendered.is_none_or(|holder| !data_keys(holder).any(|own| own == *key)));
    let is_provided = rendered.is_some() && keys.is_empty();
    // A pod starts without its pull Secret, if the registry does not need it.
    let is_for_pulling = field.pointer.as_str().contains("/imagePullSecrets/");
    if is_provided
        || is_for_pulling
        || context.allows(target)
        || !is_repointed(update, &field.pointer)?
    {
        return Ok(None);
    }
    let live =
        rendered.map_or_else(|| context.get(target), |holder| context.changes.of(holder).live())?;
    let live_keys = live.filter(|_| !keys.is_empty()).map(keys_of).transpose()?.unwrap_or_default();
    let missing = match keys.iter().find(|key| !live_keys.contains(key)) {
        _ if live.is_none() && rendered.is_none() => format!("{target}, which does not exist"),
        Some(key) => format!("the key `{key}`, which {target} does not have"),
        None => return Ok(None),
    };
    if may_be_made_later(context, target) {
        return Ok(None);
    }
    let finding =
        Finding::error(ID, format!("it would read {missing}, so its new pods could not start"));
    Ok(Some(
        finding.at(update.object, field).advise("correct the name, or create that object first"),
    ))
}

/// Whether the variable or the volume that holds this reference exists, and gets another source.
fn is_repointed(update: &Update, reference: &Pointer) -> Known<bool> {
    let mut ancestors = std::iter::successors(Some(reference), |pointer| pointer.parent());
    let item = ancestors.find(|pointer| {
        pointer
            .last()
            .is_some_and(|token| token.encoded().bytes().all(|byte| byte.is_ascii_digit()))
    });
    let is_in_a_live_item = item.map_or(Ok(true), |item| update.live_at(item).exists())?;
    Ok(is_in_a_live_item && update.changes(reference)?)
}

/// Whether something in the render may create or fill `target`, as a Job, an ExternalSecret or an
/// operator's resource does. Such an object has the name, or the start of it, in one of its fields.
fn may_be_made_later(context: &GuardContext, target: &Identity) -> bool {
    let may_make_it = |object: &Object| {
        let (identity, root) = (&object.identity, object.root());
        let is_a_maker = identity.kind().is_custom() || object.is(Kind::JOB) || object.is_hook();
        let texts = if is_a_maker { root } else { root.at("metadata.annotations") };
        (identity.kind().is_custom()
            && target.name.starts_with(&identity.name)
            && context.catalog.row(identity.kind()).is_some())
            || texts
                .descendants()
                .filter_map(|field| field.str())
                .any(|text| text.contains(&target.name))
    };
    context.objects.iter().any(may_make_it)
}
