//! After a failure, `--atomic` deletes what the run has added to the release. That includes objects
//! which existed before, and which the release has only taken over.

use itertools::Itertools;

use super::about::{ID, POLICY};
use crate::catalog::{holds_data, lasting_claims};
use crate::changeset::Role;
use crate::findings::Finding;
use crate::guards::{GuardContext, Judgement};
use crate::manifest::{Kind, Object, keys};

pub fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let transition = context.changes.of(object);
    let is_at_stake = context.changes.undoes_a_failure()
        && transition.role == Role::Ordinary
        && holds_data(object, context.catalog)
        && object.annotation(keys::HELM_RESOURCE_POLICY) != Some("keep");
    if !is_at_stake || transition.released()?.is_some() {
        return Ok(Vec::new());
    }
    let loss = if object.is(Kind::STATEFUL_SET) {
        let mut templates = lasting_claims(object, context.catalog);
        templates.retain(|_| object.root().at(POLICY).value["whenDeleted"] == "Delete");
        let pvcs: Vec<_> = templates
            .iter()
            .map(|claim| context.pvcs_of(&object.identity, claim))
            .flatten_ok()
            .try_collect()?;
        let names = pvcs.iter().map(|pvc| &pvc.identity().name).join(", ");
        (!pvcs.is_empty()).then(|| format!("and with it the existing PVC {names}"))
    } else {
        transition.live()?.map(|_| "though it existed before".into())
    };
    let Some(loss) = loss else { return Ok(Vec::new()) };
    let finding = Finding::error(ID, format!("if this run fails, Helm will delete it, {loss}"));
    let advice = match context.changes.applier().adds_marks {
        true => "install it once with no `install.remediation` in the HelmRelease",
        false => "run this once without --atomic or --rollback-on-failure, or add --protect",
    };
    Ok(vec![finding.on(object).advise(advice).into()])
}
