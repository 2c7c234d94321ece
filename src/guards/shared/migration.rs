//! The steps that lead out of a refusal. They are printed, and never run.

use itertools::Itertools;
use serde_json::json;

use super::claim_ids::{CLAIM_TEMPLATE, LEFTOVER_CLAIM};
use super::volumes::{Reclaim, Volume};
use crate::catalog::{Api, Claim, api};
use crate::changeset::DeletionCause;
use crate::config::Allow;
use crate::findings::{Advice, Command, Finding, Phase};
use crate::manifest::{Identity, Kind, Object, keys};
use crate::support::wording::Setting;

const BACK_UP: &str = "back up the data, since each new volume starts empty";

/// What becomes of a workload's pods when it is made again.
#[derive(Clone, Copy)]
pub enum Pods {
    Stay,
    /// The new selector would not find them.
    Go {
        replicas: u64,
    },
}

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
        let (kind, allow) = (&owner.identity.kind, allow(CLAIM_TEMPLATE));
        return finding
            .advise(format!(
                "then create a second {kind} with the new class, and restore the backup into it"
            ))
            .advise(format!(
                "or deploy with `{allow}`, and replace the volumes as the operator's manual says"
            ));
    }
    let finding = finding
        .advise(orphan(&owner.identity).by_hand().after("then "))
        .advise(format!("then deploy with `{}`", allow(LEFTOVER_CLAIM)));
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
    let replace = |pvc: &Identity, when: &str| {
        let pod = pvc.name.strip_prefix(&format!("{}-", claim.name));
        let pod =
            pod.filter(|_| owner.is(Kind::STATEFUL_SET)).map(|it| pvc.neighbour(Kind::POD, it));
        let commands = [Command::on(pvc, "delete", ["--wait=false"])].into_iter();
        let text = format!("then, {when}, delete PVC {} and its pod", pvc.name);
        Advice::to_run(text, commands.chain(pod.map(|pod| Command::on(&pod, "delete", []))))
    };
    let finding = match &in_use[..] {
        [] => finding.advise(
            "then for one replica at a time: delete its PVC and its pod, and restore its data",
        ),
        [only] => finding
            .advise(replace(only, "with an outage, since there is no other replica"))
            .advise("then restore the backup into the new volume"),
        several => finding.advise_all(
            several.iter().map(|pvc| replace(pvc, "once every other replica has all the data")),
        ),
    };
    finding.advise("check the data, and only then delete the old volumes")
}

/// Adds the step that keeps the data of `volumes` when their claims go, if any needs it.
pub fn retain(finding: Finding, why: &str, volumes: &[Volume]) -> Finding {
    let at_risk = volumes.iter().filter(|volume| volume.policy != Some(Reclaim::Retain));
    let names = at_risk.filter_map(|volume| volume.name).collect_vec();
    finding.advise_all((!names.is_empty()).then(|| Advice::to_run(why, [retain_volumes(&names)])))
}

pub fn retain_volumes(names: &[&str]) -> Command {
    let patch = json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}).to_string();
    Command::kubectl(None, [&["patch", "pv"], names, &["-p", &patch]].concat())
}

/// Lets a new PVC with the old name and namespace bind a released volume.
pub fn free_for_its_claim(volume: &Identity) -> Advice {
    let patch = json!({"spec": {"claimRef": {"uid": null, "resourceVersion": null}}});
    Advice::to_run(
        "to use that data, first free the volume for the new PVC",
        [Command::patch(volume, &patch)],
    )
    .curing(Phase::Mark, volume)
}

pub fn to_a_larger_size(finding: Finding, pvcs: &[&Identity], size: &str) -> Finding {
    let patch = json!({"spec": {"resources": {"requests": {"storage": size}}}});
    let grow = |pvc: &&Identity| {
        Advice::to_run(format!("grow PVC {}", pvc.name), [Command::patch(pvc, &patch)])
            .curing(Phase::Grow, pvc)
    };
    match pvcs.is_empty() {
        true => finding.advise(format!("grow each of its PVCs to {size} yourself")),
        false => finding.advise_all(pvcs.iter().map(grow)),
    }
}

/// Gives an object the marks by which Helm knows it as part of a release.
pub fn adopt(object: &Identity, release: &str, namespace: &str) -> Advice {
    let name = format!("{}={release}", keys::HELM_RELEASE_NAME);
    let namespace = format!("{}={namespace}", keys::HELM_RELEASE_NAMESPACE);
    let commands = [
        Command::on(object, "label", ["--overwrite", &format!("{}=Helm", keys::MANAGED_BY)]),
        Command::on(object, "annotate", ["--overwrite", &name, &namespace]),
    ];
    Advice::to_run(format!("make it a part of release {release}"), commands)
        .curing(Phase::Mark, object)
}

/// How to have the applier leave a live object that it would delete for `cause`.
pub fn leave(identity: &Identity, cause: DeletionCause) -> Advice {
    let (applier, key, value) = match cause {
        DeletionCause::Pruned => ("Argo CD", keys::ARGO_SYNC_OPTIONS, "Prune=false"),
        DeletionCause::WithItsApplication => ("Argo CD", keys::ARGO_SYNC_OPTIONS, "Delete=false"),
        DeletionCause::PrunedByFlux => ("Flux", keys::FLUX_PRUNE, "disabled"),
        DeletionCause::PrunedByKubectl => {
            let unlabel =
                Command::on(identity, "label", [&*format!("{}-", keys::APPLY_SET_PART_OF)]);
            return Advice::to_run("remove it from the selector, or from the apply set", [unlabel]);
        }
        // An uninstall looks for the mark in the stored manifest, and an upgrade in the cluster.
        DeletionCause::Uninstall => {
            let name = serde_json::Value::from(&*identity.name);
            let selector = format!("{{kind: {}, name: {name}}}", identity.kind().name);
            return format!(
                "to keep it, first upgrade the release with this rule in the config: `protect: [{{select: {selector}}}]`"
            )
            .into();
        }
        _ => ("Helm", keys::HELM_RESOURCE_POLICY, "keep"),
    };
    let mark = Command::on(identity, "annotate", [&*format!("{key}={value}")]);
    let advice = Advice::to_run(format!("tell {applier} to keep it"), [mark]);
    // No mark stops a hook's delete policy, or a forced change.
    let is_a_cure = !cause.creates_again()
        && !matches!(cause, DeletionCause::AfterHook | DeletionCause::BecameHook);
    if is_a_cure { advice.curing(Phase::Mark, identity) } else { advice }
}

pub fn to_a_new_template(finding: Finding, stateful_set: &Object) -> Finding {
    finding.advise(orphan(&stateful_set.identity).after("to change the template itself, "))
}

/// What to do if a field of `object` cannot change.
pub fn to_recreate(finding: Finding, object: &Object, pods: Pods) -> Finding {
    let (identity, api) = (&object.identity, api(object.identity.kind()));
    let way_out = match (api, pods) {
        (Some(Api { recreate: Some(how), .. }), _) => how.clone().into(),
        (Some(Api { orphans: true, .. }), Pods::Stay) => orphan(identity),
        (Some(Api { orphans: true, .. }), Pods::Go { replicas }) => with_its_pods(object, replicas),
        (None, _) if identity.kind().is_custom() => {
            "delete it first, once you know what its operator deletes with it".into()
        }
        _ => Advice::to_run("delete it, and deploy again", [Command::on(identity, "delete", [])]),
    };
    finding
        .advise("go back to the values or the chart version that you had")
        .advise(way_out.after("or "))
}

fn orphan(identity: &Identity) -> Advice {
    let text = format!(
        "delete only the {}, which leaves its pods and PVCs, and deploy again",
        identity.kind
    );
    Advice::to_run(text, [Command::on(identity, "delete", ["--cascade=orphan"])])
        .curing(Phase::Delete, identity)
}

fn with_its_pods(workload: &Object, replicas: u64) -> Advice {
    let identity = &workload.identity;
    let mut commands = vec![Command::on(identity, "delete", [])];
    // A plain delete would follow the StatefulSet's retention policy, which may take its PVCs.
    if workload.is(Kind::STATEFUL_SET) {
        let first = workload.root().at("spec.ordinals.start").value.as_u64().unwrap_or(0);
        let pods = (first..first + replicas)
            .map(|ordinal| format!("{}-{ordinal}", identity.name))
            .collect_vec();
        let words = ["delete", "pod", "--ignore-not-found"]
            .into_iter()
            .chain(pods.iter().map(String::as_str));
        commands = orphan(identity).commands;
        commands
            .extend((replicas > 0).then(|| Command::kubectl(identity.namespace.as_deref(), words)));
    }
    let text = "delete it and its pods, and deploy again; its PVCs stay, but there is an outage until the new pods are ready";
    Advice::to_run(text, commands).curing(Phase::Delete, identity)
}
