//! Helm releases that cannot be upgraded, and objects that are missing from releases.

use itertools::Itertools;

use super::inventory::{Inventory, Release, ReleaseMember};
use super::risk::Risk;
use crate::findings::{Advice, Command, Finding, Id};
use crate::manifest::{Identity, Kind};

pub fn stuck(inventory: &Inventory) -> Vec<Risk> {
    let finding = |release: &Release| {
        let Release { identity, status, last_revision, last_record, .. } = release;
        let warning = |message: String| Finding::warning(Id::StuckRelease, message).about(identity);
        let namespace = identity.namespace.as_deref();
        if status.starts_with("pending") || status == "uninstalling" {
            let advice = format!(
                "if no Helm command is running for {}, delete the record of that revision, which changes no object",
                identity.name
            );
            let advice = Advice::to_run(advice, [Command::on(last_record, "delete", [])]);
            return Some(
                warning(format!(
                    "revision {last_revision} is {status}, so Helm will refuse to upgrade it"
                ))
                .advise(advice),
            );
        }
        let is_unserved = |member: &&ReleaseMember| {
            inventory.existing.get(&kind_and_version(member)).is_some_and(Option::is_none)
        };
        let unserved = release
            .members
            .iter()
            .filter(is_unserved)
            .map(|member| format!("{} {}", member.identity.kind(), member.version))
            .unique()
            .join(", ");
        if !unserved.is_empty() {
            let advice = format!(
                "for release {}, install the missing CRD again; or, for a removed Kubernetes API, run the Helm plugin mapkubeapis",
                identity.name
            );
            return Some(
                warning(format!(
                    "the cluster no longer serves {unserved}, so an upgrade will fail"
                ))
                .advise(advice),
            );
        }
        let advice = match release.deployed_revision {
            Some(revision) => Advice::to_run(
                format!("upgrade release {} again, or go back", identity.name),
                [roll_back(namespace?, &identity.name, revision)],
            ),
            None => format!(
                "correct the cause, and run the install of {} again as `helm upgrade --install`",
                identity.name
            )
            .into(),
        };
        (status == "failed").then(|| {
            warning(format!(
                "revision {last_revision} has failed, so its objects may be half applied"
            ))
            .advise(advice)
        })
    };
    inventory.releases.iter().filter_map(finding).map(Risk::new).collect()
}

pub fn missing_objects(inventory: &Inventory) -> Vec<Risk> {
    let mut risks = Vec::new();
    // In another state, a missing object is only a part of that state.
    for release in inventory.releases.iter().filter(|release| release.status == "deployed") {
        let (name, namespace) =
            (&release.identity.name, release.identity.namespace.as_deref().unwrap_or_default());
        let missing = release
            .members
            .iter()
            .filter(|member| is_missing(inventory, release, member))
            .collect_vec();
        let advice = if missing.iter().any(|member| member.identity.is(Kind::PVC)) {
            format!(
                "if the PVC has a released volume, bind that first; the next upgrade of release {name} would create an empty PVC"
            ).into()
        } else {
            let text = format!("have Helm create the missing objects of {name} again");
            Advice::to_run(text, [roll_back(namespace, name, release.last_revision)])
        };
        for member in missing {
            let finding = Finding::warning(
                Id::MissingObject,
                format!("release {name} has this object, but the cluster does not"),
            );
            risks.push(Risk {
                namespace: namespace.into(),
                ..Risk::new(finding.about(&member.identity).advise(advice.clone()))
            });
        }
    }
    risks
}

fn roll_back(namespace: &str, release: &str, revision: u64) -> Command {
    Command::helm(namespace, ["rollback", release, &revision.to_string()])
}

fn is_missing(inventory: &Inventory, release: &Release, member: &ReleaseMember) -> bool {
    let identity = &member.identity;
    let Some(Some(existing)) = inventory.existing.get(&kind_and_version(member)) else {
        return false;
    };
    // Finished Jobs and Pods are cleaned up. Another namespace may be outside the audit.
    let is_expected =
        !matches!(identity.kind(), Kind::JOB | Kind::POD) && !identity.name.is_empty();
    let is_in_sight = identity.namespace.is_none()
        || identity.namespace == release.identity.namespace
        || inventory.is_of_all_namespaces;
    // A manifest cannot show that a custom kind has no namespace.
    let without_namespace = Identity { namespace: None, ..identity.clone() };
    is_expected
        && is_in_sight
        && !existing.contains(identity)
        && !existing.contains(&without_namespace)
}

fn kind_and_version(member: &ReleaseMember) -> (String, String) {
    (member.identity.kind().to_string(), member.version.clone())
}
