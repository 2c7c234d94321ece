//! Databases that keep their files on no claim.

use itertools::Itertools;

use super::inventory::Inventory;
use super::risk::Risk;
use crate::catalog::{Catalog, Container, FolderInUse, Mount, mounts, pods};
use crate::findings::{Finding, Id};
use crate::manifest::{Kind, Object};

pub fn off_any_claim(inventory: &Inventory, catalog: &Catalog) -> Vec<Risk> {
    let workloads = [Kind::STATEFUL_SET, Kind::DEPLOYMENT].map(|kind| inventory.of_kind(kind));
    let of_workload = |workload: Object| {
        let mounts = mounts(&workload, catalog);
        let containers = pods(&workload, catalog).into_iter().flat_map(|pod| pod.containers);
        let mut lasting = containers.filter(|container| !container.runs_first);
        let message = lasting.find_map(|container| harm(&container, &mounts, catalog))?;
        let advice = "if you need its data, dump it before the pod restarts; then mount a PVC at that folder";
        Some(Finding::warning(Id::UnclaimedData, message).about(&workload.identity).advise(advice))
    };
    workloads.into_iter().flatten().filter_map(of_workload).map(Risk::new).collect()
}

fn harm(container: &Container, mounts: &[Mount], catalog: &Catalog) -> Option<String> {
    let image = container.field.get("image").str()?;
    let database = catalog.database(image)?;
    let row = database.folder_of(image)?;
    let folder = match row.entries(container).first() {
        Some(entry) => FolderInUse::named_by(entry)?,
        None => match row.in_arguments(container) {
            Some(folder) => folder,
            None if container.may_override_its_image() || !row.is_surely_of(image) => return None,
            None => row.default_in(database, image)?,
        },
    };
    let is_own =
        |mount: &&Mount| mount.container.as_ref().is_some_and(|it| it.name == container.name);
    let place = folder.place_among(&mounts.iter().filter(is_own).collect_vec());
    // It may be on a volume of another type, such as NFS.
    let mut paths =
        container.field.get("volumeMounts").items().filter_map(|it| it.get("mountPath").str());
    let is_lost = match place {
        Some((mount, _)) => !mount.is_lasting(),
        None => !paths.any(|path| folder.path.starts_with(path)),
    };
    let (name, path) = (&database.name, folder.path.display());
    is_lost.then(|| format!("{name} keeps its files in {path}, which is on no PVC"))
}
