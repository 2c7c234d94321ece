//! Which versions of a database can open the files that another version has written.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_with::DeserializeFromStr;

use super::program;
use crate::manifest::Glob;
use crate::yaml;

pub(super) static BUILT_IN: LazyLock<Vec<Database>> = LazyLock::new(|| {
    let rows = yaml::read(include_str!("databases.yaml"), yaml::Syntax::Yaml).ok();
    rows.and_then(|rows| serde_json::from_value(rows.value).ok()).expect("a test reads the table")
});

/// The rules of one database. No version is taken to open the files of a newer one.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Database {
    /// Its name in messages.
    pub name: String,
    /// Globs on the image's name, without registry, folders or tag.
    images: Vec<Glob>,
    /// How many numbers at the start of the tag name the format of the files.
    version_parts: u32,
    /// Whether a newer version opens older files by itself. Default: true.
    upgrades_its_files: Option<bool>,
    /// The versions that an upgrade cannot skip.
    #[serde(default)]
    steps: Vec<Step>,
    /// The variable that tells the database where its files are.
    pub data_folder: Option<DataFolder>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DataFolder {
    /// The variable's name.
    pub variable: String,
    /// The folder that the image uses without the variable.
    pub default: Option<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Step {
    /// This version and all later ones ...
    to: Version,
    /// ... need the files of at least this version.
    from: Version,
}

#[derive(Debug, Clone, PartialEq, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Version(Vec<u32>);

/// Why one version cannot open the files of another.
#[derive(Debug, PartialEq)]
pub enum Obstacle {
    Downgrade,
    NeedsMigration,
    /// The upgrade must go through this version first.
    Skips(Version),
}

impl Database {
    pub(super) fn runs_in(&self, image: &str) -> bool {
        self.images.iter().any(|glob| glob.matches(program(image)))
    }

    /// `None` for a tag such as `latest`, or a date.
    pub fn version_of(&self, image: &str) -> Option<Version> {
        let name = image.split('@').next()?.rsplit('/').next()?;
        let tag = name.split_once(':')?.1.trim_start_matches('v');
        let Version(mut numbers) = tag.split(['-', '_', '+']).next()?.parse().ok()?;
        numbers.truncate(self.version_parts as usize);
        (*numbers.first()? < 1000).then_some(Version(numbers))
    }

    pub fn obstacle(&self, old: &Version, new: &Version) -> Option<Obstacle> {
        if new.is_before(old) {
            return Some(Obstacle::Downgrade);
        }
        if old.is_before(new) && self.upgrades_its_files == Some(false) {
            return Some(Obstacle::NeedsMigration);
        }
        let skipped =
            self.steps.iter().find(|step| old.is_before(&step.from) && !new.is_before(&step.to))?;
        Some(Obstacle::Skips(skipped.from.clone()))
    }
}

impl Version {
    /// Only the numbers that both have are compared, since the tag `8` may be any 8.x.
    fn is_before(&self, other: &Self) -> bool {
        let shared = self.0.len().min(other.0.len());
        self.0[..shared] < other.0[..shared]
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split('.').map(str::parse).try_collect();
        numbers
            .map(Self)
            .map_err(|_| format!("`{text}` is not a version; write numbers and dots, such as 8.4"))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.iter().join("."))
    }
}

#[cfg(test)]
mod tests {
    use super::{BUILT_IN, Obstacle};

    fn obstacle(old: &str, new: &str) -> Option<Obstacle> {
        let database = BUILT_IN.iter().find(|database| database.runs_in(old))?;
        database.obstacle(&database.version_of(old)?, &database.version_of(new)?)
    }

    #[test]
    fn each_database_has_its_own_rules() {
        let skips = |version: &str| Some(Obstacle::Skips(version.parse().unwrap()));
        assert_eq!(
            obstacle("postgres:16.4", "mirror:5000/postgres:17-alpine"),
            Some(Obstacle::NeedsMigration)
        );
        assert_eq!(obstacle("postgres:16.4", "postgres:16.1@sha256:00"), None);
        assert_eq!(obstacle("postgres:16.4", "postgres:latest"), None);
        assert_eq!(obstacle("mysql:8.0.36", "mysql:8.4.0"), None);
        assert_eq!(obstacle("mysql:8.0.36", "mysql:9.1"), skips("8.4"));
        assert_eq!(obstacle("mariadb:10.6", "mariadb:11.4"), None);
        assert_eq!(obstacle("mariadb:11.4", "mariadb:10.11"), Some(Obstacle::Downgrade));
        assert_eq!(obstacle("mongo:6.0.5", "mongo:7"), None);
        assert_eq!(obstacle("mongo:6.0.5", "mongo:8.0"), skips("7.0"));
        assert_eq!(obstacle("elasticsearch:7.10.2", "elasticsearch:8.5.1"), skips("7.17"));
        assert_eq!(obstacle("elasticsearch:7.17.3", "elasticsearch:8.5.1"), None);
        assert_eq!(obstacle("postgres-exporter:1", "postgres-exporter:2"), None);
    }
}
