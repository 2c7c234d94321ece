//! A database's variable, such as `PGDATA`, can move its data while the mount stays as it is.

use std::path::Path;

use super::{ID, moved_path, shows_the_same};
use crate::catalog::{Catalog, Container, DataFolder, Mount, mounts};
use crate::changeset::Known;
use crate::guards::GuardContext;
use crate::guards::data_map::{Workload, is_on};
use crate::manifest::{Field, Finding, Object};

/// Where a container's database looks for its files.
struct Folder<'a> {
    path: &'a Path,
    /// False for the image's default if `envFrom` could set the variable.
    is_certain: bool,
}

/// A database would look for its files in another folder.
pub struct Move<'a> {
    variable: &'a str,
    from: Folder<'a>,
    to: Folder<'a>,
    new_env: Field<'a>,
}

impl<'a> Move<'a> {
    /// `after` are the new mounts of the container that had the mount `before`.
    pub fn of(
        catalog: &'a Catalog,
        old: &Workload<'a>,
        before: &Mount<'a>,
        after: &[&Mount<'a>],
    ) -> Known<Option<Self>> {
        let database = before.image().and_then(|image| catalog.database(image));
        let setting = database.and_then(|database| database.data_folder.as_ref());
        let same_place = after.iter().find(|mount| shows_the_same(before, mount));
        let (Some(setting), Some(same_place), Some(live)) = (setting, same_place, old.live) else {
            return Ok(None);
        };
        let Some((old_container, new_container)) =
            before.container.as_ref().zip(same_place.container.as_ref())
        else {
            return Ok(None);
        };
        live.root().follow(&old_container.env.pointer).children()?;
        live.having(|_| variables(setting, old_container))?;
        let folders =
            folder(setting, old_container, before).zip(folder(setting, new_container, same_place));
        let Some((from, to)) = folders else { return Ok(None) };
        let shows_the_old_files = |mount: &&Mount| {
            mount.volume == same_place.volume
                && moved_path(before, mount, from.path).is_some_and(|path| path == to.path)
        };
        let leaves_them = from.path.starts_with(before.path)
            && from.path != to.path
            && !after.iter().any(shows_the_old_files);
        let new_env = new_container.env.clone();
        Ok(leaves_them.then_some(Self { variable: &setting.variable, from, to, new_env }))
    }

    pub fn finding(&self, new: &Workload, pvc: &str) -> Finding {
        let (variable, from, to) =
            (self.variable, self.from.path.display(), self.to.path.display());
        let message = |verb| {
            format!(
                "{variable} would change from {from} to {to}, so the database {verb} find its files on PVC {pvc}"
            )
        };
        let may_move_the_files =
            new.mounts.iter().any(|mount| is_on(mount, pvc) && !mount.is_of_a_main_container());
        let finding = if self.from.is_certain && self.to.is_certain && !may_move_the_files {
            Finding::error(ID, message("would not"))
        } else {
            Finding::warning(ID, message("may not"))
        };
        finding.at(new.object, &self.new_env).advise(format!(
            "set {variable} to {from}, or stop the workload and move the files first"
        ))
    }
}

/// The fields that tell each database of `object` where its files are.
pub fn settings<'a>(context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    for mount in mounts(object, context.catalog).iter().filter(|mount| mount.is_lasting()) {
        let database = mount.image().and_then(|image| context.catalog.database(image));
        let setting = database.and_then(|database| database.data_folder.as_ref());
        if let Some((setting, container)) = setting.zip(mount.container.as_ref()) {
            fields.extend(variables(setting, container));
        }
    }
    fields
}

/// The name of each variable, and the value of the one that names the folder.
fn variables<'a>(setting: &DataFolder, container: &Container<'a>) -> Vec<Field<'a>> {
    let entries = container.env.items().filter(|entry| entry.value["name"] == *setting.variable);
    let names = container.env.items().map(|entry| entry.get("name"));
    names.chain(entries.map(|entry| entry.get("value"))).collect()
}

/// `None` if the manifest does not show the folder.
fn folder<'a>(
    setting: &'a DataFolder,
    container: &Container<'a>,
    mount: &Mount,
) -> Option<Folder<'a>> {
    // Of two entries with one name, the last one counts.
    let entries = container.env.items().filter(|entry| entry.value["name"] == *setting.variable);
    if let Some(entry) = entries.last() {
        let path = entry.get("value").str().filter(|path| !path.contains("$("))?;
        return Some(Folder { path: Path::new(path), is_certain: true });
    }
    // Images differ in their default. A mount at exactly this folder shows that it applies.
    let default = setting.default.as_deref().filter(|default| *default == mount.path)?;
    let is_certain = !container.field.get("envFrom").has_content();
    Some(Folder { path: Path::new(default), is_certain })
}

#[cfg(test)]
mod tests {
    use crate::guards::moved_mount::GUARD;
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
        let (hidden, deeper) =
            ("envFrom: [{secretRef: {name: db}}]", pgdata(&format!("{DEFAULT}/pgdata")));
        assert_one(upgrade(DEFAULT, hidden, &deeper, ""), "warning", "may not");
    }

    #[test]
    fn the_same_folder_or_one_off_the_claim_passes() {
        for (mount_path, old, new) in [
            ("/d", pgdata("/d/a"), pgdata("/d/a/")),
            ("/d", pgdata("/d/a"), pgdata("$(ROOT)/a")),
            ("/backup", pgdata("/d/a"), pgdata("/d/b")),
            (DEFAULT, String::new(), pgdata(DEFAULT)),
            ("/var/lib/postgresql", String::new(), pgdata("/var/lib/postgresql/18/docker")),
        ] {
            assert_eq!(upgrade(mount_path, &old, &new, ""), [""; 0], "{old} to {new}");
        }
    }
}
