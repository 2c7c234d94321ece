//! Where a container's data is, and the finding when that changes.

use std::path::PathBuf;

use itertools::Itertools;

use crate::catalog::{Container, FolderInUse, Mount, program};
use crate::changeset::{DoWithout, Known, any_is_true};
use crate::findings::{About, Finding, Id, Severity};
use crate::guards::GuardContext;
use crate::guards::shared::data_map::values::{Side, imported};
use crate::guards::shared::data_map::{Workload, is_on};
use crate::manifest::Field;

pub(super) const ID: Id = Id::Guard(&About {
    name: "moved-mount",
    summary: "A PVC would be mounted at another path, so the application would not find its files",
    explanation: "If `mountPath` or `subPath` changes, the old files appear in another folder, and \
        the application starts empty. unclobber refuses that. If the same change moves a setting \
        that names the folder, it gives only a note. Such a setting can be an argument, a variable, \
        or a line in a ConfigMap. Keep the old mount, or move the files first. \
        A database also loses its files if its folder changes: by a variable such as `PGDATA`, by an \
        argument, or with an image of another family. That is only a warning if a new or changed \
        init container could move the files. You are also told if the folder is on no PVC.",
});

/// The mounts of the container of `mount` in `workload`. A container may have been renamed.
pub(super) fn of_the_same_container<'w, 'a>(
    workload: &'w Workload<'a>,
    mount: &Mount,
) -> Vec<&'w Mount<'a>> {
    let Some(own) = &mount.container else { return Vec::new() };
    let with = |is_it: &dyn Fn(&Mount, &Container) -> bool| {
        let is_its = |other: &&Mount| {
            other
                .container
                .as_ref()
                .is_some_and(|container| !container.runs_first && is_it(other, container))
        };
        Some(workload.mounts.iter().filter(is_its).collect_vec()).filter(|found| !found.is_empty())
    };
    let is_the_first =
        |container: &Container| container.field.pointer.as_str().ends_with("/containers/0");
    with(&|_, container| container.name == own.name)
        .or_else(|| with(&|other, _| other.image().map(program) == mount.image().map(program)))
        .or_else(|| with(&|_, container| is_the_first(container) && is_the_first(own)))
        .unwrap_or_default()
}

/// Where the database of one container looks for its files.
pub struct DataLocation<'w, 'a> {
    pub folder: FolderInUse<'a>,
    /// The mount that holds the folder, and its path in that volume.
    pub(super) place: Option<(&'w Mount<'a>, PathBuf)>,
    /// False where something that we cannot see may choose another folder.
    pub(super) is_certain: bool,
}

impl<'w, 'a> DataLocation<'w, 'a> {
    pub fn new(
        workload: &'w Workload<'a>,
        mount: &Mount,
        folder: FolderInUse<'a>,
        is_certain: bool,
    ) -> Self {
        Self { place: folder.place_among(&workload.mounts_beside(mount)), folder, is_certain }
    }

    /// For the container that has `mount`. `None` if that runs no known database.
    pub(super) fn of(
        context: &GuardContext<'a>,
        workload: &'w Workload<'a>,
        mount: &Mount<'a>,
        side: Side,
    ) -> Known<Option<Self>> {
        let Some((container, image)) = mount.container.as_ref().zip(mount.image()) else {
            return Ok(None);
        };
        let Some(database) = context.catalog.database(image) else { return Ok(None) };
        let Some(row) = database.folder_of(image) else { return Ok(None) };
        let found = |folder: Option<_>, is_certain| {
            Ok(folder.map(|folder| Self::new(workload, mount, folder, is_certain)))
        };
        if let Some(live) = workload.live
            && row.variables().next().is_some()
        {
            live.root().follow(&container.env.pointer).children()?;
            live.having(|_| settings_of(context, mount))?;
        }
        if let Some(entry) = row.entries(container).first() {
            return found(FolderInUse::named_by(entry), true);
        }
        let mut is_certain = row.is_surely_of(image);
        for name in row.variables() {
            let value = imported(context, workload.identity(), container, (name, side));
            match value.if_readable("the default then counts, but not as certain")? {
                Some(Some(value)) => return found(FolderInUse::at(&value, name), true),
                Some(None) => {}
                None => is_certain = false,
            }
        }
        match row.in_arguments(container) {
            Some(folder) => found(Some(folder), true),
            None => found(row.default_in(database, image), is_certain),
        }
    }

    pub fn lasting_mount(&self) -> Option<&'w Mount<'a>> {
        self.place.as_ref().map(|(mount, _)| *mount).filter(|mount| mount.is_lasting())
    }

    /// Whether `other` is this same folder of `pvc`.
    pub fn is_the_same(&self, other: &DataLocation, pvc: &str) -> bool {
        let both = self.place.as_ref().zip(other.place.as_ref());
        both.is_some_and(|((_, own), (mount, path))| is_on(mount, pvc) && own == path)
    }
}

pub fn refusal(
    (old, from): (&Workload, &DataLocation),
    (new, to): (&Workload, &DataLocation),
    after: &Mount,
    pvc: &str,
) -> Known<Finding> {
    let is_sure = from.is_certain && to.is_certain && !may_move_the_files(old, new, pvc)?;
    let (severity, verb) =
        if is_sure { (Severity::Error, "would not") } else { (Severity::Warning, "may not") };
    let (old_path, new_path) = (from.folder.path.display(), to.folder.path.display());
    let (cause, advice, key) = match to.folder.setting.or(from.folder.setting) {
        Some(setting) => (
            format!("{setting} would change from {old_path} to {new_path}"),
            format!("set {setting} to {old_path}"),
            if setting.starts_with('-') { "args" } else { "env" },
        ),
        None => (
            format!("the new image keeps its data in {new_path}, and the old one in {old_path}"),
            "keep the old image, or mount the old files at the new folder with a `subPath`".into(),
            "image",
        ),
    };
    let field = after.container.as_ref().map_or(after.field.clone(), |it| it.field.get(key));
    Ok(Finding::new(ID, severity, format!("{cause}, so it {verb} find its files on PVC {pvc}"))
        .at(new.object, &field)
        .advise(format!("{advice}, or stop the workload and move the files first")))
}

/// Whether an init container on the claim is new, or is told to do something else than before.
fn may_move_the_files(old: &Workload, new: &Workload, pvc: &str) -> Known<bool> {
    let on_the_claim = |workload: &'_ Workload<'_>| {
        let mounts = workload.mounts.iter().filter(|mount| is_on(mount, pvc));
        let containers = mounts.filter_map(|mount| mount.container.as_ref());
        containers
            .filter(|it| it.runs_first)
            .map(|it| (it.name.to_owned(), it.field.pointer.clone()))
            .collect_vec()
    };
    let earlier = on_the_claim(old);
    any_is_true(on_the_claim(new).iter().map(|(name, pointer)| {
        let before = earlier.iter().find(|(other, _)| other == name);
        let Some((live, (_, before))) = old.live.zip(before) else { return Ok(true) };
        let (before, after) = (live.root().follow(before), new.object.root().follow(pointer));
        any_is_true(
            ["command", "args"].map(|key| Ok(!before.get(key).equals(after.get(key).value)?)),
        )
    }))
}

/// The name of each variable, and the value of those that name the folder.
pub(super) fn settings_of<'a>(context: &GuardContext, mount: &Mount<'a>) -> Vec<Field<'a>> {
    let row = mount.image().and_then(|image| context.catalog.database(image)?.folder_of(image));
    let Some((row, container)) = row.zip(mount.container.as_ref()) else { return Vec::new() };
    let names = container.env.items().map(|entry| entry.get("name"));
    names.chain(row.entries(container).iter().map(|entry| entry.get("value"))).collect()
}
