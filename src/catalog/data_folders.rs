//! Where a database in a container keeps its files, and on which volume that is.

use std::path::{Path, PathBuf};

use super::databases::{DataFolder, Database, Version};
use super::{Container, Mount};
use crate::manifest::Field;

pub struct FolderInUse<'a> {
    pub path: PathBuf,
    /// The variable or the argument that names it. `None` for the image's default.
    pub setting: Option<&'a str>,
}

impl DataFolder {
    pub(super) fn is_for(&self, image: &str, version: Option<&Version>) -> bool {
        let is_late_enough = |first| version.is_some_and(|version| !version.is_before(first));
        (self.images.is_empty() || self.images.iter().any(|glob| glob.matches(image)))
            && self.since.as_ref().is_none_or(is_late_enough)
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variable.iter().chain(&self.variables).map(String::as_str)
    }

    /// Whether `image` is sure to be of this family. Anyone can build an image with a database's name.
    pub fn is_surely_of(&self, image: &str) -> bool {
        let folder = image.rsplit('/').nth(1);
        let is_a_registry = |name: &str| name.contains(['.', ':']) || name == "localhost";
        !self.images.is_empty() || folder.is_none_or(|it| it == "library" || is_a_registry(it))
    }

    pub fn default_in(&self, database: &Database, image: &str) -> Option<FolderInUse<'_>> {
        let default = self.default.as_deref()?;
        let path = match default.contains("{major}") {
            true => default.replace("{major}", &database.version_of(image)?.major().to_string()),
            false => default.into(),
        };
        Some(FolderInUse { path: path.into(), setting: None })
    }

    /// The folder that the container's arguments name.
    pub fn in_arguments(&self, container: &Container) -> Option<FolderInUse<'_>> {
        let argument = self.argument.as_deref()?;
        let lists = ["command", "args"].map(|key| container.field.get(key));
        let texts = lists.iter().flat_map(Field::items).filter_map(|item| item.str());
        let mut words = texts
            .flat_map(|text| text.split([' ', '\n', '=', '"', '\'']))
            .filter(|it| !it.is_empty());
        let path = words.by_ref().skip_while(|word| *word != argument).nth(1)?;
        FolderInUse::at(path, argument)
    }

    /// The variables of `container` that can name the folder, the strongest first.
    pub fn entries<'a>(&self, container: &Container<'a>) -> Vec<Field<'a>> {
        // Of two entries with one name, the last one counts.
        let last = |name| container.env.items().filter(|it| it.value["name"] == name).last();
        self.variables().filter_map(last).collect()
    }
}

impl<'v> FolderInUse<'v> {
    /// `None` if the manifest does not show the variable's value.
    pub fn named_by(variable: &Field<'v>) -> Option<Self> {
        Self::at(variable.get("value").str()?, variable.get("name").str()?)
    }

    /// Of several folders, the first stands for all.
    pub fn at(value: &str, setting: &'v str) -> Option<Self> {
        let path = value.split(',').next().filter(|it| it.starts_with('/') && !it.contains('$'))?;
        Some(Self { path: path.into(), setting: Some(setting) })
    }

    /// The innermost of one container's `mounts` that holds the folder, and the folder's path in
    /// that volume.
    pub fn place_among<'m, 'a>(
        &self,
        mounts: &[&'m Mount<'a>],
    ) -> Option<(&'m Mount<'a>, PathBuf)> {
        let place = |mount: &&'m Mount<'a>| {
            let inside = self.path.strip_prefix(mount.path).ok()?;
            Some((*mount, Path::new(mount.sub_path).join(inside).components().collect()))
        };
        mounts.iter().filter_map(place).max_by_key(|(mount, _)| mount.path.len())
    }
}
