use crate::changeset::{Deletion, DeletionCause, Known, Live};
use crate::findings::{About, Finding, Id};
use crate::guards::shared::migration::leave;
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::keys;

const ID: Id = Id::Guard(&About {
    name: "foreign-deletion",
    summary: "Helm would delete an object that now belongs to another release or app",
    explanation: "When you split a chart, the new release takes over some objects. They are still \
        in the old release's last revision, so its next upgrade deletes them. unclobber refuses that. \
        Mark the objects with `helm.sh/resource-policy: keep`, and upgrade the old release.",
});
const READS: &[Read] =
    &[Read::Touched(&[Fields::At("metadata.annotations"), Fields::At("metadata.labels")])];
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::Whole(judge), READS).refusing_an_uninstall();

fn judge(context: &GuardContext) -> Judgement {
    let Some(release) = context.changes.release() else { return Ok(Vec::new()) };
    let mut deletions = context.changes.deletions()?;
    deletions.retain(|deletion| {
        !deletion.cause.creates_again() && !context.allows(&deletion.transition.identity)
    });
    let judged = |deletion: Deletion| {
        Hazard::of(of_deletion(context, release, deletion), &deletion.transition.identity)
    };
    Ok(deletions.into_iter().filter_map(judged).collect())
}

fn of_deletion(
    context: &GuardContext,
    release: &str,
    Deletion { transition, cause }: Deletion,
) -> Known<Option<Finding>> {
    let Some(live) = transition.live()? else { return Ok(None) };
    let Some(owner) = other_owner(live, release, context.config.namespace.as_deref())? else {
        return Ok(None);
    };
    let advice = match cause {
        // The usual advice is an upgrade with a `protect` rule. Here that upgrade would take the
        // object back from its new owner.
        DeletionCause::Uninstall => leave(&transition.identity, DeletionCause::LeftRender)
            .by_hand()
            .after("upgrade this release to a chart without the object, but first "),
        _ => leave(&transition.identity, cause),
    };
    let finding =
        Finding::error(ID, format!("{cause}, but it now belongs to {owner}")).advise(advice).advise("remove that annotation after the upgrade, so that the new owner can delete the object later");
    Ok(Some(context.about(&transition.identity, finding)))
}

fn other_owner(live: &Live, release: &str, namespace: Option<&str>) -> Known<Option<String>> {
    let its_namespace = live.annotation(keys::HELM_RELEASE_NAMESPACE)?;
    let is_elsewhere = namespace.zip(its_namespace).is_some_and(|(ours, its)| ours != its);
    if let Some(other) =
        live.annotation(keys::HELM_RELEASE_NAME)?.filter(|name| *name != release || is_elsewhere)
    {
        return Ok(Some(format!(
            "release {other} in namespace {}",
            its_namespace.unwrap_or_default()
        )));
    }
    let kustomization = live.root().at("metadata.labels").get(keys::FLUX_NAME).str()?;
    let app = live.annotation(keys::ARGO_TRACKING_ID)?.and_then(|id| id.split(':').next());
    Ok(app
        .map(|app| format!("the Argo CD app {app}"))
        .or(kustomization.map(|name| format!("the Flux Kustomization {name}"))))
}
