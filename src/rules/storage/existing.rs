//! Claims that the cluster has already. Their class cannot change, so a rule leaves it.

use itertools::Itertools;
use json_patch::PatchOperation;

use crate::catalog::{Catalog, Claim, Class, Lifetime, lasting_claims};
use crate::changeset::{DoWithout, Known, Live, LiveClaim, LiveView, Query};
use crate::manifest::{Field, Kind, Object, patch};

pub struct Existing {
    /// `None` if it is unset.
    class: Option<String>,
    /// What the manifest needs, so that the apply leaves that class. This is nothing unless the
    /// chart or the last apply names a class: a new field would break a rollback.
    pub fix: Vec<PatchOperation>,
    /// The classes that its volumes really have.
    classes_in_use: Vec<Option<String>>,
}

impl Existing {
    /// `None` for a new claim.
    pub fn find(
        object: &Object,
        claim: &Claim,
        catalog: &Catalog,
        live: LiveView,
    ) -> Known<Option<Self>> {
        if claim.lifetime == Lifetime::Temporary {
            return Ok(None);
        }
        let transition = live.transition(object);
        let of_pvcs = classes_of_pvcs(object, claim, live);
        let (class, fix) = if let Some(update) = transition.update(object)? {
            let Some(own) = update.live_claim(claim, catalog)? else { return Ok(None) };
            (text_of(own.class()?), update.restore(&claim.possible_class_fields())?)
        } else if transition.creates() && is_left_running(object, claim, live)? {
            let released = transition.released()?.map(|it| class_in(it, claim, catalog));
            let class = match released.transpose()?.flatten() {
                Some(class) => class,
                None => of_pvcs.clone()?.into_iter().next().flatten(),
            };
            let fields = claim.class_fields();
            let fix = fields.iter().filter_map(|field| giving(field, class.as_deref())).collect();
            (class, fix)
        } else {
            return Ok(None);
        };
        let of_pvcs = of_pvcs.if_known("they only decide whether there is a note");
        let classes_in_use = of_pvcs.filter(|all| !all.is_empty()).unwrap_or(vec![class.clone()]);
        Ok(Some(Self { class, fix, classes_in_use }))
    }

    pub fn class(&self) -> Class<'_> {
        Class::of(self.class.as_deref())
    }

    /// The classes other than `wanted` that its volumes have, in words.
    pub fn other_classes(&self, wanted: &str) -> Option<String> {
        let others = self.classes_in_use.iter().map(Option::as_deref).unique();
        let others = others.filter(|class| *class != Some(wanted)).map(Class::of).join(" and ");
        (!others.is_empty()).then_some(others)
    }
}

/// What `Existing::find` reads beside the object itself. Each answer may lead to another query.
pub fn queries(object: &Object, catalog: &Catalog, live: LiveView) -> Vec<Query> {
    let claims = lasting_claims(object, catalog);
    let mut with_pvcs = claims.iter().filter(|claim| !claim.pvcs.is_empty());
    let list = with_pvcs.clone().next().map(|_| pvcs_beside(object));
    let may_be_left_running = with_pvcs.any(|claim| {
        let classes = classes_of_pvcs(object, claim, live).if_known("it may not be read yet");
        classes.is_some_and(|all| !all.is_empty()) && live.transition(object).creates()
    });
    list.into_iter().chain(first_pod(object).filter(|_| may_be_left_running)).collect()
}

/// Whether this StatefulSet was deleted with `--cascade=orphan`, to be made again.
fn is_left_running(object: &Object, claim: &Claim, live: LiveView) -> Known<bool> {
    let Some(pod) = first_pod(object) else { return Ok(false) };
    if classes_of_pvcs(object, claim, live)?.is_empty() {
        return Ok(false);
    }
    Ok(live.transition(object).released()?.is_some() || live.object(pod)?.is_some())
}

fn first_pod(object: &Object) -> Option<Query> {
    let ordinal = object.root().at("spec.ordinals.start").value.as_u64().unwrap_or(0);
    let name = format!("{}-{ordinal}", object.identity.name);
    object.is(Kind::STATEFUL_SET).then(|| Query::beside(&object.identity, Kind::POD, &name))
}

fn pvcs_beside(object: &Object) -> Query {
    Query::beside(&object.identity, Kind::PVC, "*")
}

/// Those of the PVCs that the present replicas have from a template.
fn classes_of_pvcs(object: &Object, claim: &Claim, live: LiveView) -> Known<Vec<Option<String>>> {
    let mut classes = Vec::new();
    for pattern in &claim.pvcs {
        let near = live.state.starting_with(pvcs_beside(object), &pattern.prefix())?;
        for pvc in near.into_iter().filter(|pvc| claim.uses(&pvc.identity().name)) {
            classes.push(text_of(LiveClaim::of_pvc(pvc).class()?));
        }
    }
    Ok(classes)
}

/// The class of the same template in an earlier manifest, if that has the template.
fn class_in(earlier: &Live, claim: &Claim, catalog: &Catalog) -> Known<Option<Option<String>>> {
    let templates = earlier.lasting_claims(catalog)?;
    Ok(templates.iter().find(|it| it.name == claim.name).map(|it| text_of(it.class())))
}

fn giving(field: &Field, class: Option<&str>) -> Option<PatchOperation> {
    match class {
        Some(class) => Some(patch::set(field, class)),
        None => field.is_set().then(|| patch::remove(field)),
    }
}

fn text_of(class: Class) -> Option<String> {
    (class != Class::Unset).then(|| class.name().unwrap_or_default().into())
}
