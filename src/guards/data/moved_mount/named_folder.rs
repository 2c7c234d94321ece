//! For an image that the catalog does not know, a setting's name must show that it is about data.

use itertools::Itertools;

use super::location::{DataLocation, of_the_same_container, refusal};
use crate::catalog::{Container, FolderInUse, Mount};
use crate::changeset::Known;
use crate::findings::Finding;
use crate::guards::GuardContext;
use crate::guards::shared::data_map::Workload;
use crate::guards::shared::volumes::is_unbound;
use crate::manifest::Field;
use crate::masking::mask::words_of;

const DATA_WORDS: [&str; 8] =
    ["DATA", "DATABASE", "DATADIR", "DB", "DBPATH", "STORAGE", "STORE", "TSDB"];
const OTHER_WORDS: [&str; 12] = [
    "BACKUP", "CACHE", "CERT", "CONF", "CONFIG", "LOG", "LOGS", "PASSWORD", "PLUGINS", "SOCKET",
    "TEMP", "TMP",
];

pub fn judge<'a>(
    context: &GuardContext<'a>,
    (old, before): (&Workload<'a>, &Mount<'a>),
    new: &Workload<'a>,
) -> Known<Option<Finding>> {
    let Some(after) = of_the_same_container(new, before).first().copied() else { return Ok(None) };
    let Some((earlier, later)) = before.container.as_ref().zip(after.container.as_ref()) else {
        return Ok(None);
    };
    let later = folders(later);
    for from in folders(earlier) {
        let Some(to) = later.iter().find(|to| to.setting == from.setting && to.path != from.path)
        else {
            continue;
        };
        let from = DataLocation::new(old, before, from, true);
        let is_here =
            from.lasting_mount().is_some_and(|it| it.field.pointer == before.field.pointer);
        let to = DataLocation::new(new, after, FolderInUse { path: to.path.clone(), ..*to }, true);
        // On the same claim, the application may find or move its old files.
        let to = match to.lasting_mount() {
            Some(_) => DataLocation::new(new, after, to.folder, false),
            None => to,
        };
        let claims = if is_here { old.claims_at(context, before)? } else { Vec::new() };
        let bound = claims.iter().find(|pvc| new.uses(pvc.identity()) && !is_unbound(pvc));
        if let Some(pvc) =
            bound.map(|pvc| &pvc.identity().name).filter(|pvc| !from.is_the_same(&to, pvc))
        {
            return refusal((old, &from), (new, &to), after, pvc).map(Some);
        }
    }
    Ok(None)
}

/// The values that a snapshot must store. It has only a digest of arguments.
pub fn settings_of<'a>(mount: &Mount<'a>) -> Vec<Field<'a>> {
    let variables = mount.container.iter().flat_map(|container| container.env.items());
    let is_on_the_mount =
        |folder: FolderInUse| folder.path.starts_with(mount.path) && is_about_data(&folder);
    variables
        .filter(|it| FolderInUse::named_by(it).is_some_and(is_on_the_mount))
        .map(|it| it.get("value"))
        .collect()
}

fn folders<'a>(container: &Container<'a>) -> Vec<FolderInUse<'a>> {
    let in_env = container.env.items().filter_map(|variable| FolderInUse::named_by(&variable));
    let lists = ["command", "args"].map(|key| container.field.get(key));
    let texts = lists.iter().flat_map(Field::items).filter_map(|item| item.str());
    let words = texts.flat_map(|text| text.split([' ', '='])).collect_vec();
    let flags = words.windows(2).filter(|pair| pair[0].starts_with('-'));
    in_env
        .chain(flags.filter_map(|pair| FolderInUse::at(pair[1], pair[0])))
        .filter(is_about_data)
        .collect()
}

fn is_about_data(folder: &FolderInUse) -> bool {
    let words = words_of(folder.setting.unwrap_or_default());
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    has(&DATA_WORDS) && !has(&OTHER_WORDS)
}
