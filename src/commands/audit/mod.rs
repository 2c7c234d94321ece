//! `audit`: the state that is at risk in a cluster today, and how to save it. It only reads.

mod claims;
mod folders;
mod inventory;
mod packed;
mod policy;
mod releases;
mod report;
mod risk;
mod secrets;

use anyhow::Result;

use crate::findings::{ClusterFlags, Finding};
use crate::manifest::Kind;
use crate::masking::Masker;
pub use claims::retain;
pub use inventory::AuditScope;
use inventory::Inventory;
pub use report::audit as report;
pub use risk::Risk;

pub struct Audit {
    pub cluster: ClusterFlags,
    /// The worst first.
    pub risks: Vec<Risk>,
    /// What could not be checked.
    pub gaps: Vec<Finding>,
    pub claims: usize,
    pub releases: usize,
}

/// `progress` is told what is being read.
pub fn run(scope: &AuditScope, progress: &dyn Fn(&str)) -> Result<Audit> {
    let cluster = scope.connection.flags();
    let inventory = Inventory::read(scope, progress)?;
    let mut risks = releases::stuck(&inventory);
    risks.extend(releases::missing_objects(&inventory));
    risks.extend(claims::unprotected(&inventory));
    risks.extend(secrets::only_copies(&inventory, scope.catalog));
    risks.extend(folders::off_any_claim(&inventory, scope.catalog));
    risks.extend(claims::released_volumes(&inventory, scope.namespace));
    risks.extend(claims::unused(&inventory, scope.catalog));
    risks.extend(policy::Policy::new(scope, &inventory).unapplied()?);
    risks.retain(|Risk { finding, .. }| {
        !finding.object.iter().any(|object| scope.config.allows(finding.id, object))
    });
    // An audit quotes names alone, so there is no need to learn the cluster's Secrets.
    let masker = Masker::default();
    risks.iter_mut().for_each(|risk| masker.finding(&mut risk.finding));
    risks.iter_mut().for_each(|risk| risk.finding.send_commands_to(&cluster));
    risks.sort_by_key(|risk| std::cmp::Reverse(risk.finding.severity));
    let (claims, releases) = (inventory.identities(Kind::PVC).count(), inventory.releases.len());
    Ok(Audit { cluster, risks, gaps: inventory.gaps, claims, releases })
}
