mod data_folder;
mod location;
mod named_folder;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::catalog::{Mount, mounts, references};
use crate::changeset::{DoWithout, Known, LiveField, any_is_true};
use crate::findings::Finding;
use crate::guards::shared::data_map::values::VALUES;
use crate::guards::shared::data_map::{
    DATA_MAP, Succession, Workload, is_on, rendered_workloads, successions,
};
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Kind, Object};
use data_folder::FolderVerdict;
use location::{ID, of_the_same_container};

const READS: &[Read] = &[
    DATA_MAP,
    Read::All(&VALUES),
    Read::Touched(&[Fields::Found(commands), Fields::Folders(data_folder::settings)]),
];
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::Whole(judge), READS).judging_stand_ins();

const SETTINGS: [&str; 3] = ["command", "args", "env"];

/// A snapshot stores these as digests.
fn commands<'a>(context: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let mounts = mounts(object, context.catalog).into_iter().filter(Mount::is_lasting);
    let containers = mounts.filter_map(|mount| mount.container);
    containers.flat_map(|it| ["command", "args", "envFrom"].map(|key| it.field.get(key))).collect()
}

fn judge(context: &GuardContext) -> Judgement {
    let mut hazards = of_changes(context)?;
    let harms = hazards.iter().filter_map(Hazard::harm);
    let reported: BTreeSet<_> = harms.filter_map(|finding| finding.object.clone()).collect();
    for new in rendered_workloads(context).iter().filter(|new| new.has_claims()) {
        if !context.allows(new.identity()) && !reported.contains(new.identity()) {
            hazards.extend(Hazard::of(data_folder::off_its_claim(context, new), new.identity()));
        }
    }
    Ok(hazards)
}

fn of_changes(context: &GuardContext) -> Judgement {
    successions(context, |Succession { old, new }| {
        let Some(new) = new else { return Ok(Vec::new()) };
        let writers = old
            .lasting_mounts()
            .filter(|mount| !mount.is_read_only && mount.is_of_a_main_container());
        let found: Vec<_> = writers
            .map(|mount| judge_mount(context, old, new, mount))
            .flatten_ok()
            .try_collect()?;
        let strongest = found.into_iter().rev().max_by_key(|finding| finding.severity);
        Ok(Vec::from_iter(strongest.map(Hazard::from)))
    })
}

fn judge_mount<'a>(
    context: &GuardContext<'a>,
    old: &Workload<'a>,
    new: &Workload<'a>,
    before: &Mount<'a>,
) -> Known<Option<Finding>> {
    let candidates = of_the_same_container(new, before);
    let stays = candidates.iter().any(|after| {
        after.volume == before.volume && after.is_lasting() && shows_the_same(before, after)
    });
    match data_folder::judge(context, (old, before), new)? {
        FolderVerdict::Moves(finding) => return Ok(Some(*finding)),
        FolderVerdict::Stays => return Ok(None),
        FolderVerdict::Unknown if stays => return named_folder::judge(context, (old, before), new),
        FolderVerdict::Unknown => {}
    }
    let Some(pvc) =
        old.claims_at(context, before)?.into_iter().find(|pvc| new.uses(pvc.identity()))
    else {
        return Ok(None);
    };
    let pvc = &pvc.identity().name;
    let candidates = candidates.into_iter().filter(|after| is_on(after, pvc)).collect_vec();
    if candidates.iter().any(|after| shows_the_same(before, after)) {
        return Ok(None);
    }
    let earlier = of_the_same_container(old, before);
    let is_new = |after: &&&Mount| {
        !earlier.iter().any(|other| is_on(other, pvc) && shows_the_same(other, after))
    };
    let Some(after) =
        candidates.iter().filter(is_new).max_by_key(|after| after.sub_path == before.sub_path)
    else {
        let message = format!("the files of PVC {pvc} would no longer appear at {}", place(before));
        return Ok((!candidates.is_empty()).then(|| Finding::warning(ID, message).on(new.object)));
    };
    let message = format!("PVC {pvc} would move from {} to {}", place(before), place(after));
    let finding = match a_setting_follows(context, old, new, before, after)? {
        true => Finding::note(
            ID,
            format!("{message}, and a setting that names the folder moves with it"),
        ),
        false => {
            Finding::error(ID, format!("{message}, so the application would not find its files"))
                .advise(format!(
                    "mount it at {} again, or stop the workload and move the files first",
                    place(before)
                ))
        }
    };
    Ok(Some(finding.at(new.object, &after.field)))
}

/// Whether each file that both mounts show has the same path in both.
fn shows_the_same(one: &Mount, other: &Mount) -> bool {
    let contains = |outer: &Mount, inner: &Mount| {
        moved_path(outer, inner, Path::new(inner.path))
            .is_some_and(|path| path == Path::new(inner.path))
    };
    contains(one, other) || contains(other, one)
}

/// Where `after` shows the file that `before` shows at `path`.
#[expect(clippy::disallowed_methods, reason = "these errors only say that a path is elsewhere")]
fn moved_path(before: &Mount, after: &Mount, path: &Path) -> Option<PathBuf> {
    let in_volume = Path::new(before.sub_path).join(path.strip_prefix(before.path).ok()?);
    Some(
        Path::new(after.path)
            .join(in_volume.strip_prefix(after.sub_path).ok()?)
            .components()
            .collect(),
    )
}

fn place(mount: &Mount) -> String {
    match mount.sub_path {
        "" => mount.path.into(),
        sub_path => format!("{} (subPath {sub_path})", mount.path),
    }
}

fn a_setting_follows<'a>(
    context: &GuardContext<'a>,
    old: &Workload<'a>,
    new: &Workload<'a>,
    before: &Mount<'a>,
    after: &Mount<'a>,
) -> Known<bool> {
    let settings_of = |mount: &Mount<'a>| {
        mount
            .container
            .iter()
            .flat_map(|container| SETTINGS.map(|key| container.field.get(key)))
            .collect_vec()
    };
    let config_maps = |workload: &Workload| {
        let targets = references(workload.object, context.catalog)
            .into_iter()
            .map(|reference| reference.target);
        targets.filter(|target| target.is(Kind::CONFIG_MAP)).unique().collect_vec()
    };
    let rendered_data = config_maps(new)
        .into_iter()
        .filter_map(|name| Some(context.rendered(&name)?.root().get("data")));
    let new_texts = settings_of(after)
        .into_iter()
        .chain(rendered_data)
        .flat_map(|field| field.descendants())
        .filter_map(|field| field.str());
    let new_texts = new_texts
        .filter(|text| paths_in(text).any(|path| path.starts_with(after.path)))
        .collect_vec();
    let (Some(live), false) = (old.live, new_texts.is_empty()) else { return Ok(false) };

    let mut old_fields =
        settings_of(before).iter().map(|field| live.root().follow(&field.pointer)).collect_vec();
    for name in config_maps(old) {
        let transition = context.rendered(&name).map(|object| context.changes.of(object));
        let transition =
            transition.or(context.changes.deletion(&name).map(|deletion| deletion.transition));
        old_fields.extend(
            transition
                .map(|transition| transition.live())
                .transpose()?
                .flatten()
                .map(|live| live.root().get("data")),
        );
    }
    // A snapshot can show only that an old argument was the new one with the old path in it.
    let was_there = |text: &str| {
        let has_it = |field: &LiveField| {
            any_is_true(field.children()?.iter().map(|item| item.equals(&text.into())))
        };
        any_is_true(old_fields.iter().map(has_it)).if_known("all settings are then read below")
            == Some(true)
    };
    if before.sub_path == after.sub_path
        && new_texts
            .iter()
            .any(|text| !was_there(text) && was_there(&text.replace(after.path, before.path)))
    {
        return Ok(true);
    }
    let old_fields: Vec<_> = old_fields.iter().map(LiveField::read).try_collect()?;
    let old_paths: BTreeSet<_> = old_fields
        .iter()
        .flat_map(Field::descendants)
        .filter_map(|field| field.str())
        .flat_map(paths_in)
        .collect();
    let added: BTreeSet<_> =
        new_texts.into_iter().flat_map(paths_in).filter(|path| !old_paths.contains(path)).collect();
    // With no setting, the application used the folder at which the volume was mounted.
    let named =
        old_paths.iter().copied().filter(|path| path.starts_with(before.path)).collect_vec();
    let folders = if named.is_empty() { vec![Path::new(before.path)] } else { named };
    Ok(folders
        .into_iter()
        .filter_map(|folder| moved_path(before, after, folder))
        .any(|moved| added.contains(&*moved)))
}

fn paths_in(text: &str) -> impl Iterator<Item = &Path> {
    let words =
        text.split(|character: char| !character.is_alphanumeric() && !"/._-".contains(character));
    words.filter(|word| word.starts_with('/')).map(Path::new)
}
