use std::ops::RangeInclusive;

use crate::changeset::{HelmVerb, HelmVersion, Method, Role};
use crate::findings::{About, Finding, Id};
use crate::guards::{Guard, GuardContext, Judge, Judgement, Stage};
use crate::manifest::Object;

const ID: Id = Id::Guard(&About {
    name: "helm-limit",
    summary: "Helm cannot do this safely, with this version or this release",
    explanation: "The manifests are fine, but Helm would stop or would damage an object. Helm does \
        not upgrade a pending release, and Helm 4 does not replace objects in a server-side release. \
        Helm 4.0.0 to 4.1.0 delete an object whose `apiVersion` changes. From 4.2, a client-side \
        rollback wipes other people's fields from an object that the last revision does not have.",
});
pub const OF_THE_RELEASE: Guard =
    Guard::new(ID, Stage::Output, Judge::Whole(judge_release), &[]).foretelling_a_failure();
pub const OF_OBJECTS: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(judge_object), &[]).foretelling_a_failure();

/// These take an object with a new `apiVersion` for another object, and delete the "old" one.
const CONFUSE_VERSIONS: RangeInclusive<HelmVersion> = HelmVersion(4, 0, 0)..=HelmVersion(4, 1, 0);
/// From here on, a rollback takes the live object for its own record if it has no other.
const ROLLS_BACK_FROM_LIVE: HelmVersion = HelmVersion(4, 2, 0);

fn judge_release(context: &GuardContext) -> Judgement {
    let changes = context.changes;
    let Some(helm) = changes.helm() else { return Ok(Vec::new()) };
    let release = &helm.release;
    let mut findings = Vec::new();
    // Flux, which has its own storage namespace, ends a pending release by itself.
    let is_run_by_flux = helm.storage_namespace.is_some();
    if helm.verb == HelmVerb::Upgrade && !is_run_by_flux && changes.state.is_release_pending() {
        let message = format!("release {release} is pending, so Helm would refuse to upgrade it");
        let advice = "wait for the other Helm command to end; if none is running, `unclobber audit` \
            prints the commands that repair the release";
        findings.push(Finding::error(ID, message).advise(advice));
    }
    if changes.replaces_server_side() {
        let message = format!(
            "release {release} is applied server-side, so Helm would reject --force-replace"
        );
        let advice = "remove --force-replace (or --force), or add --server-side=false";
        findings.push(Finding::error(ID, message).advise(advice));
    }
    Ok(findings.into_iter().map(Into::into).collect())
}

fn judge_object(context: &GuardContext, object: &Object) -> Judgement {
    let transition = context.changes.of(object);
    let version = context.changes.helm().and_then(|helm| helm.version);
    if transition.role != Role::Ordinary {
        return Ok(Vec::new());
    }
    let Some(version) = version else {
        return Ok(Vec::new());
    };
    let released = transition.released()?;
    if let Some(released) = released
        && CONFUSE_VERSIONS.contains(&version)
        && released.whole()?.version() != object.version()
    {
        let message = "its apiVersion changes, so this version of Helm would delete the object";
        let finding = Finding::error(ID, message).advise("use Helm 4.1.1 or later");
        return Ok(vec![finding.at(object, &object.root().get("apiVersion")).into()]);
    }
    let starts_from_live = version >= ROLLS_BACK_FROM_LIVE
        && context.changes.verb() == Some(HelmVerb::Rollback)
        && released.is_none();
    let update = if starts_from_live { context.update(object)? } else { None };
    if update.is_some_and(|update| {
        update.method == Method::ClientSide && update.has_editors() != Some(false)
    }) {
        let message = "the last revision does not have this object, so the rollback would remove \
            the fields that others have added to it";
        let advice = "upgrade to the old chart and values, in place of a rollback";
        return Ok(vec![Finding::error(ID, message).on(object).advise(advice).into()]);
    }
    Ok(Vec::new())
}
