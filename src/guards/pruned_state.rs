use super::migration::{kubectl, quoted};
use super::*;
use crate::catalog::api;
use crate::manifest::keys;

const ID: Id = Id::Guard(&About {
    name: "pruned-state",
    summary: "Helm would delete a Namespace, PVC or CRD that has left the render",
    explanation: "All that it holds would go with it, so the filter refuses. Render it again, or \
        annotate the live object with `helm.sh/resource-policy=keep`.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::At("metadata.annotations")])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), READS);

fn judge(context: &GuardContext) -> Judgement {
    let mut hazards = Vec::new();
    for (identity, deletion) in context.changes.deletions()? {
        let loss = api(identity.kind()).and_then(|api| api.holds.as_ref());
        let Some(loss) = loss.filter(|_| !context.allows(identity)) else { continue };
        deletion.action.clone()?;
        let (kind, name) = (identity.kind.to_lowercase(), quoted(&identity.name));
        let keep = format!(
            "{} annotate {kind} {name} {}=keep",
            kubectl(identity),
            keys::HELM_RESOURCE_POLICY
        );
        let message = format!("it has left the render, so Helm would delete it, and {loss}");
        let advice = format!("render it again, or have Helm leave it: {keep}");
        hazards.push(Finding::error(ID, message).about(identity).advise(advice).into());
    }
    Ok(hazards)
}
