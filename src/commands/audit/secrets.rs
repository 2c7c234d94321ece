//! Secrets that hold the only copy of a password for some data.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use jiff::Timestamp;

use super::claims::Workloads;
use super::inventory::Inventory;
use super::risk::Risk;
use crate::catalog::{Catalog, Mount, data_keys, data_value, references};
use crate::findings::{Advice, Command, Finding, Id};
use crate::guards::{passwords_read, save_command};
use crate::manifest::{Field, Identity, Kind, Object, keys};
use crate::masking::could_be_secret;

/// The API groups of the controllers that copy Secrets from a store outside the cluster.
const STORES: [&str; 6] = [
    "external-secrets.io",
    "bitnami.com",
    "secrets.hashicorp.com",
    "secrets-store.csi.x-k8s.io",
    "onepassword.com",
    "isindir.github.com",
];

pub fn only_copies(inventory: &Inventory, workloads: &Workloads, catalog: &Catalog) -> Vec<Risk> {
    if !inventory.has_releases {
        return Vec::new();
    }
    let releases = inventory.releases.iter().into_group_map_by(|release| &release.target_namespace);
    let mut at_risk: IndexMap<&Identity, (&Identity, IndexSet<&str>)> = IndexMap::new();
    for (workload, _) in workloads
        .0
        .iter()
        .filter(|(workload, _)| !matches!(workload.identity.kind(), Kind::JOB | Kind::CRON_JOB))
        // Where an application mounts its database's whole Secret, the database is the one to name.
        .sorted_by_key(|(_, mounts)| {
            !mounts.iter().filter_map(Mount::image).any(|it| catalog.database(it).is_some())
        })
    {
        let named =
            references(workload, catalog).into_iter().map(|reference| reference.target).unique();
        for secret in named
            .filter(|target| target.is(Kind::SECRET))
            .filter_map(|target| inventory.get(&target))
        {
            let is_in_values = |key: &&str| {
                let value = String::from_utf8(data_value(secret, key).unwrap_or_default()).ok();
                let mut releases = releases.get(&secret.identity.namespace).into_iter().flatten();
                value.is_some_and(|value| {
                    !could_be_secret(key, &value)
                        || releases.any(|release| release.values.contains(&value))
                })
            };
            let passwords = passwords_read(
                workload,
                &secret.identity,
                &data_keys(secret).collect_vec(),
                catalog,
            );
            for key in passwords.into_iter().filter(|key| !is_in_values(key) && !has_a_copy(secret))
            {
                at_risk
                    .entry(&secret.identity)
                    .or_insert((&workload.identity, IndexSet::new()))
                    .1
                    .insert(key);
            }
        }
    }
    let risk = |(secret, (reader, keys)): (&Identity, (&Identity, IndexSet<&str>))| {
        let message = format!(
            "{} {} reads `{}`; no copy is known outside this namespace",
            reader.kind,
            reader.name,
            keys.iter().join("`, `")
        );
        // The value must differ each time, or the server would not record when it was set.
        let mark = format!("{}={}", keys::SAVED, Timestamp::now().as_millisecond());
        let commands =
            [save_command(secret), Command::on(secret, "annotate", ["--overwrite", &mark])];
        let text = format!("save Secret {}, and move the file to a safe place", secret.name);
        Risk::new(
            Finding::warning(Id::OnlyCopy, message)
                .about(secret)
                .advise(Advice::to_run(text, commands)),
        )
    };
    at_risk.into_iter().map(risk).collect()
}

/// Whether the Secret comes from an outside store or from Git, or the user has saved it. Argo CD's
/// marks show neither: it may keep a value that a chart once generated.
fn has_a_copy(secret: &Object) -> bool {
    let metadata = secret.root().get("metadata");
    let is_a_store = |owner: Field| {
        STORES
            .contains(&Kind::group_and_version(owner.get("apiVersion").str().unwrap_or_default()).0)
    };
    metadata.get("ownerReferences").items().any(is_a_store)
        || metadata.get("annotations").has("reconcile.external-secrets.io/data-hash")
        || metadata.get("labels").has(keys::FLUX_NAME)
        || is_saved_since_its_last_change(secret)
}

fn is_saved_since_its_last_change(secret: &Object) -> bool {
    let last_write_to = |path: &[&str]| {
        let entries = secret.root().at("metadata.managedFields").items();
        let owning = entries.filter(|entry| {
            !path
                .iter()
                .fold(&entry.value["fieldsV1"], |set, key| &set[format!("f:{key}")])
                .is_null()
        });
        owning.filter_map(|entry| entry.get("time").str()).max()
    };
    let changed = last_write_to(&["data"]).max(last_write_to(&["stringData"]));
    secret.annotation(keys::SAVED).is_some()
        && last_write_to(&["metadata", "annotations", keys::SAVED]) >= changed
}
