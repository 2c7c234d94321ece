//! The version that a database had before its present one. That may be the one that wrote the files.

use itertools::Itertools;

use crate::catalog::{Database, Version};
use crate::changeset::{DoWithout, Known, Live};
use crate::guards::shared::data_map::{OWNERS, Workload};
use crate::guards::{Fields, GuardContext, Read};
use crate::manifest::{Field, Kind, Object};

const REPLICA_SET: Kind = Kind::new("apps", "ReplicaSet");
const CONTROLLER_REVISION: Kind = Kind::new("apps", "ControllerRevision");
const INPUTS: Fields = Fields::Found(|_, object| inputs(object));
const COUNTS: [&str; 3] = ["status.replicas", "status.readyReplicas", "status.updatedReplicas"];
pub const HISTORY: Read = Read::All(&[
    Read::List(REPLICA_SET, &[OWNERS, INPUTS], |_, _| false),
    Read::List(CONTROLLER_REVISION, &[OWNERS, INPUTS], |_, _| false),
]);

/// `None` if the cluster does not show one.
pub fn version_before(
    context: &GuardContext,
    workload: &Workload,
    (database, present): (&Database, &Version),
) -> Known<Option<Version>> {
    let kind =
        if workload.identity().is(Kind::DEPLOYMENT) { REPLICA_SET } else { CONTROLLER_REVISION };
    let mut revisions = Vec::new();
    for live in context.list(kind, workload.identity())? {
        if live.owners()?.contains(workload.identity()) {
            revisions.push(live.having(inputs)?);
        }
    }
    let newest_first = revisions.into_iter().sorted_by_key(|revision| number(revision)).rev();
    let images = newest_first.flat_map(images).filter_map(|image| image.str());
    let versions = images.filter_map(|image| {
        context.catalog.database(image).filter(|it| it.name == database.name)?.version_of(image)
    });
    Ok(versions.into_iter().find(|version| version != present))
}

/// Whether all pods run the present image, and are ready. That image can then open the files.
pub fn is_running(live: &Live) -> bool {
    let count = |path| {
        live.root()
            .at(path)
            .read()
            .if_known("it then counts as running")
            .map(|it| it.value.as_u64().unwrap_or(0))
    };
    match COUNTS.map(count) {
        [Some(all), Some(ready), Some(updated)] => all > 0 && ready >= all && updated >= all,
        _ => true,
    }
}

fn inputs(revision: &Object) -> Vec<Field<'_>> {
    images(revision).into_iter().chain([number_field(revision)]).collect()
}

fn images(revision: &Object) -> Vec<Field<'_>> {
    let lists = ["spec.template.spec.containers", "data.spec.template.spec.containers"];
    lists
        .iter()
        .flat_map(|path| revision.root().at(path).items())
        .map(|it| it.get("image"))
        .collect()
}

fn number_field(revision: &Object) -> Field<'_> {
    match revision.is(REPLICA_SET) {
        true => revision.root().at("metadata.annotations").get("deployment.kubernetes.io/revision"),
        false => revision.root().get("revision"),
    }
}

/// Longer numbers are larger.
fn number(revision: &Object) -> (usize, String) {
    let text = number_field(revision).text().unwrap_or_default();
    (text.len(), text)
}
