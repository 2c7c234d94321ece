//! The steps that change a claim by hand. They are printed, and never run.

use itertools::Itertools;

use super::volumes::{Reclaim, Volume};
use super::{claim_template, leftover_claim};
use crate::catalog::{Api, Claim, api};
use crate::changeset::DeletionCause;
use crate::config::Allow;
use crate::manifest::{Finding, Identity, Kind, Object, keys};
use crate::wording::{Setting, quoted};

const BACK_UP: &str = "back up the data, since each new volume starts empty";

pub fn claim_to_another_class(finding: Finding, volume: Volume) -> Finding {
    let finding = finding.advise(format!("to move to the new class: {BACK_UP}"));
    retain(finding, "then keep the old volume", &[volume]).advise(
        "then create a PVC with a new name and the new class, restore the data into it, and make the workload use it",
    )
}

pub fn template_to_another_class(
    finding: Finding,
    owner: &Object,
    claim: &Claim,
    volumes: &[Volume],
) -> Finding {
    let allow = |id| Setting::Allow(&Allow::value_for(id, &owner.identity)).to_string();
    let finding = finding.advise(format!("to move to the new class: {BACK_UP}"));
    let finding = retain(finding, "then keep the old volumes", volumes);
    // Each operator replaces its volumes in its own way, and some have no StatefulSets.
    if !owner.is(Kind::STATEFUL_SET) {
        let (kind, allow) = (&owner.identity.kind, allow(claim_template::ID));
        return finding
            .advise(format!(
                "then create a second {kind} with the new class, and restore the backup into it"
            ))
            .advise(format!(
                "or deploy with `{allow}`, and replace the volumes as the operator's manual says"
            ));
    }
    let finding = finding
        .advise(format!("then {}, which leaves its pods and PVCs", orphan(&owner.identity)))
        .advise(format!("then deploy with `{}`", allow(leftover_claim::ID)));
    replace_claims(finding, owner, claim, volumes)
}

/// Once the live template has the new class.
pub fn claims_to_their_templates_class(
    finding: Finding,
    owner: &Object,
    claim: &Claim,
    volumes: &[Volume],
) -> Finding {
    let finding = finding.advise(format!("to move them: {BACK_UP}"));
    replace_claims(retain(finding, "then keep the old volumes", volumes), owner, claim, volumes)
}

fn replace_claims(finding: Finding, owner: &Object, claim: &Claim, volumes: &[Volume]) -> Finding {
    let in_use =
        volumes.iter().map(|volume| volume.claim).filter(|pvc| claim.uses(&pvc.name)).collect_vec();
    let commands = |pvc: &&Identity| {
        let (kubectl, name) = (kubectl(pvc), quoted(&pvc.name));
        let pod = pvc
            .name
            .strip_prefix(&format!("{}-", claim.name))
            .filter(|_| owner.is(Kind::STATEFUL_SET));
        let pod =
            pod.map_or("its pod".into(), |pod| format!("`{kubectl} delete pod {}`", quoted(pod)));
        format!("`{kubectl} delete pvc {name} --wait=false` and then {pod}")
    };
    let finding = match &in_use[..] {
        [] => finding.advise("then for one replica at a time: delete its PVC and its pod, and restore its data"),
        [only] => finding
            .advise(format!("then, with downtime, because there is no other replica to copy from: {}", commands(only)))
            .advise("then restore the backup into the new volume"),
        several => several.iter().fold(finding, |finding, pvc| {
            finding.advise(format!("then {}; go on only once that replica has copied the data from the others, or you have restored its backup", commands(pvc)))
        }),
    };
    finding.advise("check the data, and only then delete the old volumes")
}

/// Adds the step that keeps the data of `volumes` when their claims go, if any needs it.
pub fn retain(finding: Finding, why: &str, volumes: &[Volume]) -> Finding {
    let at_risk = volumes.iter().filter(|volume| volume.policy != Some(Reclaim::Retain));
    let patch = r#"'{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}'"#;
    match at_risk.filter_map(|volume| volume.name).map(quoted).join(" ").as_str() {
        "" => finding,
        names => finding.advise(format!("{why}: `kubectl patch pv {names} -p {patch}`")),
    }
}

/// The command that lets a new PVC with the old name and namespace bind a released volume.
pub fn free_for_its_claim(volume: &str) -> String {
    format!(
        r#"kubectl patch pv {} -p '{{"spec":{{"claimRef":{{"uid":null,"resourceVersion":null}}}}}}'"#,
        quoted(volume)
    )
}

pub fn to_a_larger_size(finding: Finding, owner: &Object, pvcs: &[&str], size: &str) -> Finding {
    let patch = format!(r#"{{"spec":{{"resources":{{"requests":{{"storage":"{size}"}}}}}}}}"#);
    let names =
        if pvcs.is_empty() { "NAME".into() } else { pvcs.iter().copied().map(quoted).join(" ") };
    let command = format!("{} patch pvc {names} -p {}", kubectl(&owner.identity), quoted(&patch));
    finding.advise(format!("to grow each PVC: `{command}`, and run this again"))
}

/// How to have the applier leave a live object that it would delete for `cause`.
pub fn leave(identity: &Identity, cause: DeletionCause) -> String {
    let (kind, name) = (identity.kind().to_string().to_lowercase(), quoted(&identity.name));
    let (applier, key, value) = match cause {
        DeletionCause::Pruned => ("Argo CD", keys::ARGO_SYNC_OPTIONS, "Prune=false"),
        DeletionCause::WithItsApplication => ("Argo CD", keys::ARGO_SYNC_OPTIONS, "Delete=false"),
        DeletionCause::PrunedByFlux => ("Flux", keys::FLUX_PRUNE, "disabled"),
        DeletionCause::PrunedByKubectl => {
            let labels =
                format!("{} label {kind} {name} {}-", kubectl(identity), keys::APPLY_SET_PART_OF);
            return format!("remove it from the selector, or from the apply set: `{labels}`");
        }
        // An uninstall looks for the mark in the stored manifest, and an upgrade in the cluster.
        DeletionCause::Uninstall => {
            let name = serde_json::Value::from(&*identity.name);
            let selector = format!("{{kind: {}, name: {name}}}", identity.kind().name);
            return format!(
                "to keep it, first upgrade the release with this rule in the config: `protect: [{{select: {selector}}}]`"
            );
        }
        _ => ("Helm", keys::HELM_RESOURCE_POLICY, "keep"),
    };
    format!(
        "tell {applier} to keep it: `{} annotate {kind} {name} {key}={value}`",
        kubectl(identity)
    )
}

pub fn to_a_new_template(finding: Finding, stateful_set: &Object) -> Finding {
    finding.advise(format!(
        "to change the template itself: {}, which leaves its pods and PVCs, and deploy again",
        orphan(&stateful_set.identity)
    ))
}

/// What to do if a field of `object` cannot change.
pub fn to_recreate(finding: Finding, object: &Object) -> Finding {
    let (identity, api) = (&object.identity, api(object.identity.kind()));
    finding.advise("set it back").advise(match api {
        Some(Api { recreate: Some(how), .. }) => format!("or {how}"),
        Some(Api { orphans: true, .. }) => {
            format!("or {}, which leaves its pods running, and deploy again; then delete the pods that the new selector does not match", orphan(identity))
        }
        None if identity.kind().is_custom() => {
            "or delete it first, once you know what its operator deletes with it".into()
        }
        _ => format!("or `{}`, and deploy again", delete(identity)),
    })
}

fn delete(identity: &Identity) -> String {
    format!(
        "{} delete {} {}",
        kubectl(identity),
        identity.kind.to_lowercase(),
        quoted(&identity.name)
    )
}

fn orphan(identity: &Identity) -> String {
    format!("`{} --cascade=orphan`", delete(identity))
}

/// The start of a command that acts in the object's namespace.
pub fn kubectl(identity: &Identity) -> String {
    match &identity.namespace {
        Some(namespace) => format!("kubectl -n {}", quoted(namespace)),
        None => "kubectl".into(),
    }
}
