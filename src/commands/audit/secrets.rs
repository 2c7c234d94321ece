//! Secrets that hold the only copy of a password for some data.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use jiff::Timestamp;

use super::inventory::{Inventory, Release};
use super::risk::Risk;
use crate::catalog::{Catalog, Mount, data_keys, data_value, mounts, references};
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

/// A key with a password that a workload reads, and of which no copy is known.
struct OnlyCopy {
    secret: Identity,
    key: String,
    reader: Identity,
    is_read_by_a_database: bool,
}

pub fn only_copies(inventory: &Inventory, catalog: &Catalog) -> Vec<Risk> {
    if !inventory.has_releases {
        return Vec::new();
    }
    let releases = inventory.releases.iter().into_group_map_by(|release| &release.target_namespace);
    let mut copies = Vec::new();
    for workload in inventory.users_of_claims(catalog) {
        if !matches!(workload.identity.kind(), Kind::JOB | Kind::CRON_JOB) {
            let beside = releases.get(&workload.identity.namespace).map_or(&[][..], Vec::as_slice);
            copies.extend(read_by(&workload, inventory, beside, catalog));
        }
    }
    // Where an application mounts its database's whole Secret, the database is the one to name.
    copies.sort_by_key(|copy| !copy.is_read_by_a_database);
    let mut at_risk = IndexMap::new();
    for OnlyCopy { secret, key, reader, .. } in &copies {
        at_risk.entry(secret).or_insert((reader, IndexSet::new())).1.insert(key.as_str());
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

fn read_by(
    workload: &Object,
    inventory: &Inventory,
    releases: &[&Release],
    catalog: &Catalog,
) -> Vec<OnlyCopy> {
    let is_read_by_a_database = (mounts(workload, catalog).iter().filter(|it| it.is_lasting()))
        .filter_map(Mount::image)
        .any(|image| catalog.database(image).is_some());
    let named = references(workload, catalog).into_iter().map(|it| it.target).unique();
    let secrets = named.filter(|it| it.is(Kind::SECRET)).filter_map(|it| inventory.get(&it));
    let mut found = Vec::new();
    for secret in secrets.filter(|secret| !has_a_copy(secret)) {
        let keys = data_keys(&secret).collect_vec();
        for key in passwords_read(workload, &secret.identity, &keys, catalog) {
            if !is_in_values(&secret, key, releases) {
                let (secret, reader) = (secret.identity.clone(), workload.identity.clone());
                found.push(OnlyCopy { secret, key: key.into(), reader, is_read_by_a_database });
            }
        }
    }
    found
}

/// Whether the value is no secret at all, or one of `releases` has it in its values.
fn is_in_values(secret: &Object, key: &str, releases: &[&Release]) -> bool {
    String::from_utf8(data_value(secret, key).unwrap_or_default()).is_ok_and(|value| {
        !could_be_secret(key, &value) || releases.iter().any(|it| it.values.contains(&value))
    })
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
