//! A setting or another image can move a database's files, while the mount stays as it is.

use std::path::Path;

use super::location::{DataLocation, ID, of_the_same_container, refusal, settings_of};
use crate::catalog::{Container, Mount, mounts, rolling_fields};
use crate::changeset::{DoWithout, Known, any_is_true};
use crate::findings::{Finding, Severity};
use crate::guards::GuardContext;
use crate::guards::shared::data_map::Workload;
use crate::guards::shared::data_map::values::Side;
use crate::guards::shared::volumes::is_unbound;
use crate::manifest::{Field, Object};

/// What is known of the folder of the database that has the mount `before`.
pub enum FolderVerdict {
    /// It runs no known database, or keeps its files elsewhere.
    Unknown,
    Stays,
    Moves(Box<Finding>),
}

pub fn judge<'a>(
    context: &GuardContext<'a>,
    (old, before): (&Workload<'a>, &Mount<'a>),
    new: &Workload<'a>,
) -> Known<FolderVerdict> {
    let Some(after) = of_the_same_container(new, before).first().copied() else {
        return Ok(FolderVerdict::Unknown);
    };
    let Some(from) = DataLocation::of(context, old, before, Side::Before)? else {
        return Ok(FolderVerdict::Unknown);
    };
    let to = DataLocation::of(context, new, after, Side::After)?;
    let is_here = from.lasting_mount().is_some_and(|it| it.field.pointer == before.field.pointer);
    if !is_here {
        return Ok(FolderVerdict::Unknown);
    }
    let Some(to) = to else { return Ok(FolderVerdict::Unknown) };
    // If the folder is the same, only a mount can have moved, and that has its own words.
    if from.folder.path == to.folder.path {
        return Ok(FolderVerdict::Unknown);
    }
    let mut claims = old.claims_at(context, before)?.into_iter();
    let Some(pvc) = claims.find(|pvc| new.uses(pvc.identity()) && !is_unbound(pvc)) else {
        return Ok(FolderVerdict::Unknown);
    };
    let pvc = &pvc.identity().name;
    Ok(match from.is_the_same(&to, pvc) {
        true => FolderVerdict::Stays,
        false => FolderVerdict::Moves(refusal((old, &from), (new, &to), after, pvc)?.into()),
    })
}

/// A database has a claim, but keeps its files beside it.
pub fn off_its_claim<'a>(context: &GuardContext<'a>, new: &Workload<'a>) -> Known<Option<Finding>> {
    for mount in new.lasting_mounts().filter(|it| it.is_of_a_main_container() && !it.is_read_only) {
        let Some(location) = DataLocation::of(context, new, mount, Side::After)? else { continue };
        let Some(container) = mount.container.as_ref() else { continue };
        if !location.is_certain || !misses_the_claim(context, &location, mount, container) {
            continue;
        }
        let path = location.folder.path.display();
        let (message, advice) = if restarts(context, new)? {
            (
                format!(
                    "its data in {path} is on no PVC, and the apply restarts its pods, so that data may be lost"
                ),
                format!(
                    "if you need the data, copy it out first; then keep it on the PVC at {}",
                    mount.path
                ),
            )
        } else if context.changes.of(new.object).creates() {
            (
                format!("it would keep its data in {path}, which is on no PVC"),
                format!("mount the volume {} at {path}", mount.volume),
            )
        } else {
            continue;
        };
        let is_on_scratch = location.place.as_ref().is_some_and(|(it, _)| !it.is_lasting());
        let is_sure = is_on_scratch && location.folder.setting.is_some() && restarts(context, new)?;
        let severity = if is_sure { Severity::Error } else { Severity::Warning };
        return Ok(Some(
            Finding::new(ID, severity, message).at(new.object, &mount.field).advise(advice),
        ));
    }
    Ok(None)
}

fn misses_the_claim(
    context: &GuardContext,
    location: &DataLocation,
    mount: &Mount,
    container: &Container,
) -> bool {
    let Some((image, database)) =
        mount.image().and_then(|it| Some((it, context.catalog.database(it)?)))
    else {
        return false;
    };
    let (path, row) = (&location.folder.path, database.folder_of(image));
    let own_volume =
        row.filter(|row| row.is_a_volume).and_then(|row| row.default_in(database, image));
    if let Some(holder) = location.lasting_mount() {
        return own_volume.is_some_and(|it| {
            path.starts_with(&it.path) && !Path::new(holder.path).starts_with(&it.path)
        });
    }
    let mut paths =
        container.field.get("volumeMounts").items().filter_map(|it| it.get("mountPath").str());
    if location.place.is_none() && paths.any(|other| path.starts_with(other)) {
        return false;
    }
    // A config file may name the folder. But a claim at the folder of another image was meant for the data.
    let defaults = database.folders().filter_map(|row| row.default_in(database, image));
    let is_meant_for_data = defaults
        .into_iter()
        .any(|it| it.path.starts_with(mount.path) && mount.path.matches('/').count() > 1);
    location.folder.setting.is_some() || (is_meant_for_data && !container.may_override_its_image())
}

fn restarts<'a>(context: &GuardContext<'a>, workload: &Workload<'a>) -> Known<bool> {
    let Some(update) = context.update(workload.object)? else { return Ok(false) };
    let fields = rolling_fields(workload.object, context.catalog);
    let changes = any_is_true(fields.iter().map(|field| update.changes(field)));
    Ok(changes.if_known("the pods then count as restarting") != Some(false))
}

/// The fields that tell each database of `object` where its files are.
pub fn settings<'a>(context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let mounts = mounts(object, context.catalog).into_iter().filter(Mount::is_lasting);
    mounts
        .flat_map(|mount| [settings_of(context, &mount), super::named_folder::settings_of(&mount)])
        .flatten()
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::guards::data::moved_mount::GUARD;
    use crate::guards::tests::{Scene, assert_one, deployment, pvc};

    const DEFAULT: &str = "/var/lib/postgresql/data";

    fn pgdata(folder: &str) -> String {
        format!("env: [{{name: PGDATA, value: '{folder}'}}]")
    }

    /// `old` and `new` are more fields of the container, and `pod` is more of the new pod.
    fn upgrade(mount_path: &str, old: &str, new: &str, pod: &str) -> Vec<String> {
        let database = |more: &str, pod: &str| {
            let mounts = format!("volumeMounts: [{{name: data, mountPath: {mount_path}}}]");
            let volumes = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]";
            let container = format!("image: 'postgres:16', {mounts}, {more}");
            deployment("db", &container, &format!("{volumes}, {pod}"))
        };
        let scene = Scene {
            released: vec![database(old, "")],
            others: vec![pvc("data", "1Gi")],
            rendered: vec![database(new, pod)],
            ..Scene::default()
        };
        scene.judged_by(&GUARD)
    }

    #[test]
    fn another_folder_is_refused() {
        let (deeper, change) = (pgdata(&format!("{DEFAULT}/pgdata")), "PGDATA would change");
        assert_one(upgrade("/d", &pgdata("/d/a"), &pgdata("/d/b"), ""), "error", change);
        assert_one(upgrade("/d", &pgdata("/d/a"), &pgdata("/tmp/a"), ""), "error", change);
        assert_one(upgrade(DEFAULT, "", &deeper, ""), "error", change);
        assert_one(upgrade(DEFAULT, &deeper, "", ""), "error", change);
    }

    #[test]
    fn what_the_manifest_leaves_open_is_a_warning() {
        let mover = "initContainers: [{name: move, volumeMounts: [{name: data, mountPath: /d}]}]";
        assert_one(upgrade("/d", &pgdata("/d/a"), &pgdata("/d/b"), mover), "warning", "may not");
    }

    #[test]
    fn the_same_folder_passes() {
        for (mount_path, old, new) in [
            ("/d", pgdata("/d/a"), pgdata("/d/a/")),
            ("/d", pgdata("/d/a"), pgdata("$(ROOT)/a")),
            (DEFAULT, String::new(), pgdata(DEFAULT)),
        ] {
            assert_eq!(upgrade(mount_path, &old, &new, ""), [""; 0], "{old} to {new}");
        }
    }
}
