//! The steps that change a claim by hand. They are printed, and never run.

use super::{claim_template, leftover_claim};
use crate::catalog::{Api, api};
use crate::config::Allow;
use crate::manifest::{Finding, Identity, Kind, Object};

pub fn to_another_class(finding: Finding, owner: &Object) -> Finding {
    let allow = Allow::value_for(leftover_claim::ID, &owner.identity);
    let finding = finding
        .advise("to move to the new class: back up the data, since each new volume starts empty");
    if owner.is(Kind::PVC) {
        return finding.advise("then make a claim with a new name and that class, copy the data, and switch the workload over");
    }
    let finding = if owner.is(Kind::STATEFUL_SET) {
        finding
            .advise(format!("then {}, which leaves its pods and PVCs", orphan(&owner.identity)))
            .advise(format!("then deploy with --allow {allow}"))
    } else {
        let template = Allow::value_for(claim_template::ID, &owner.identity);
        finding.advise(format!("then deploy with --allow {template}, and have the operator make its StatefulSets anew (`kubectl delete statefulset --cascade=orphan`)"))
    };
    one_replica_at_a_time(finding)
}

pub fn one_replica_at_a_time(finding: Finding) -> Finding {
    finding.advise("then for one replica at a time: delete its PVC, delete its pod, and wait until it has resynced")
}

pub fn to_a_larger_size(finding: Finding, owner: &Object, size: &str) -> Finding {
    let patch = format!(r#"{{"spec":{{"resources":{{"requests":{{"storage":"{size}"}}}}}}}}"#);
    let finding = finding.advise(format!(
        "to grow: {} patch pvc NAME -p {} for each PVC, and run this again",
        kubectl(&owner.identity),
        quoted(&patch)
    ));
    if owner.is(Kind::STATEFUL_SET) { to_a_new_template(finding, owner) } else { finding }
}

pub fn to_a_new_template(finding: Finding, stateful_set: &Object) -> Finding {
    finding.advise(format!(
        "to change the template itself: {}, which leaves its pods and PVCs, and deploy again",
        orphan(&stateful_set.identity)
    ))
}

/// The ways out where a field of `object` cannot change.
pub fn to_recreate(finding: Finding, object: &Object) -> Finding {
    let (identity, api) = (&object.identity, api(object.identity.kind()));
    finding.advise("set it back").advise(match api {
        Some(Api { recreate: Some(how), .. }) => format!("or {how}"),
        Some(Api { orphans: true, .. }) => {
            format!("or {}, which leaves its pods running, and deploy again; pods that the new selector misses must then be deleted by hand", orphan(identity))
        }
        None if identity.kind().is_custom() => {
            "or delete it first, once you know what its operator deletes with it".into()
        }
        _ => format!("or {}, and deploy again", delete(identity)),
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
    format!("{} --cascade=orphan", delete(identity))
}

/// The start of a command that acts in the object's namespace.
pub fn kubectl(identity: &Identity) -> String {
    match &identity.namespace {
        Some(namespace) => format!("kubectl -n {}", quoted(namespace)),
        None => "kubectl".into(),
    }
}

/// These lines get pasted into a shell.
pub fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/=".contains(c)) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
