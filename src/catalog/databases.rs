//! Which versions of a database can open the files that another version has written.

use std::collections::BTreeMap;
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

/// The rules of one database.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Database {
    /// Its name in messages.
    pub name: String,
    /// Globs on the image's name, without registry, folders or tag.
    images: Vec<Glob>,
    /// How many numbers at the start of the tag name the format of the files. 0 checks no version.
    version_parts: u32,
    /// Before this major version, one more number names the format.
    one_part_more_before: Option<u32>,
    /// The version follows one of these in the image's name or tag. Default: the tag starts with it.
    #[serde(default)]
    version_after: Vec<String>,
    /// Tags that stand for a more exact version.
    #[serde(default)]
    tags: BTreeMap<String, Version>,
    /// Whether a newer version opens older files by itself. Default: true.
    upgrades_its_files: Option<bool>,
    /// The versions that an upgrade cannot skip.
    #[serde(default)]
    steps: Vec<VersionStep>,
    /// An upgrade must go through each major version.
    #[serde(default)]
    skips_no_major: bool,
    /// Whether an older version opens newer files. Default: never.
    #[serde(default)]
    pub goes_back: GoesBack,
    /// Another database whose files it opens.
    opens: Option<Relative>,
    /// Its files hold its passwords, so a new value in a Secret does not change them.
    #[serde(default)]
    pub stores_passwords: bool,
    /// Where its files are.
    data_folder: Option<DataFolder>,
    /// The same for some of its images or versions. The first that fits wins over `dataFolder`.
    #[serde(default)]
    other_folders: Vec<DataFolder>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum GoesBack {
    #[default]
    Never,
    /// To the version before, until the upgrade is made final.
    AfterAnUpgrade,
    Always,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Relative {
    /// The `name` of its row.
    name: String,
    /// Its first version whose files cannot be opened.
    before: Version,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VersionStep {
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
        let tag = tag_of(image).map(|tag| tag.trim_start_matches('v'));
        let after_a_mark = self.version_after.iter().flat_map(|mark| name.split(mark).skip(1));
        let at_the_start = if self.version_after.is_empty() { tag } else { None };
        let number = after_a_mark.chain(at_the_start).find_map(leading_number)?;
        let Version(mut numbers) = self.tags.get(number).cloned().or(number.parse().ok())?;
        let major = *numbers.first()?;
        let more = self.one_part_more_before.is_some_and(|first| major < first);
        numbers.truncate(self.version_parts as usize + usize::from(more));
        (major < 1000).then_some(Version(numbers))
    }

    /// Whether some change to the tag of `image` would keep the database from starting. The newest
    /// version is no downgrade.
    pub fn is_at_risk_from(&self, image: &str) -> bool {
        let limits_upgrades =
            self.upgrades_its_files == Some(false) || self.skips_no_major || !self.steps.is_empty();
        let is_the_newest = tag_of(image).map_or(!image.contains('@'), |tag| tag == "latest");
        let limits_downgrades = self.goes_back != GoesBack::Always && !is_the_newest;
        self.version_parts > 0 && (limits_upgrades || limits_downgrades)
    }

    /// Whether it opens the files of `other`. `None` if that is not known.
    pub fn opens(&self, other: &Self, version: Option<&Version>) -> Option<bool> {
        let relative = self.opens.as_ref().filter(|relative| relative.name == other.name)?;
        Some(version?.is_before(&relative.before))
    }

    pub fn folder_of(&self, image: &str) -> Option<&DataFolder> {
        let version = self.version_of(image);
        self.folders().find(|folder| folder.is_for(image, version.as_ref()))
    }

    pub fn folders(&self) -> impl Iterator<Item = &DataFolder> {
        self.other_folders.iter().chain(&self.data_folder)
    }

    pub fn obstacle(&self, old: &Version, new: &Version) -> Option<Obstacle> {
        if new.is_before(old) {
            return (self.goes_back != GoesBack::Always).then_some(Obstacle::Downgrade);
        }
        if self.skips_no_major && new.major() > old.major() + 1 {
            return Some(Obstacle::Skips(Version(vec![old.major() + 1])));
        }
        if old.is_before(new) && self.upgrades_its_files == Some(false) {
            return Some(Obstacle::NeedsMigration);
        }
        let skipped =
            self.steps.iter().find(|step| old.is_before(&step.from) && !new.is_before(&step.to))?;
        Some(Obstacle::Skips(skipped.from.clone()))
    }
}

fn tag_of(image: &str) -> Option<&str> {
    Some(image.split('@').next()?.rsplit('/').next()?.split_once(':')?.1)
}

/// The version at the start of `text`, as in `16.4-alpine` or `19beta3`. A commit's hash has none.
fn leading_number(text: &str) -> Option<&str> {
    let end = text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len());
    let (number, rest) = text.split_at(end);
    let ends_well = rest.is_empty()
        || ["-", "_", "+", ":", "alpha", "beta", "rc"].iter().any(|next| rest.starts_with(next));
    (ends_well && !number.is_empty()).then_some(number.trim_end_matches('.'))
}

impl Version {
    pub fn major(&self) -> u32 {
        self.0.first().copied().unwrap_or(0)
    }

    /// Only the numbers that both have are compared, since the tag `8` may be any 8.x.
    pub(super) fn is_before(&self, other: &Self) -> bool {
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

#[serde_with::apply(Vec => #[serde(default)], bool => #[serde(default)])]
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct DataFolder {
    /// Globs on the whole image, with its registry and tag. Default: all.
    pub(super) images: Vec<Glob>,
    /// The first version that this holds for.
    pub(super) since: Option<Version>,
    /// The variable that names the folder.
    pub(super) variable: Option<String>,
    /// In place of `variable`: several, the strongest first.
    pub(super) variables: Vec<String>,
    /// The argument that names the folder, such as `--dbpath`.
    pub(super) argument: Option<String>,
    /// The folder that the image uses by itself. `{major}` is its major version.
    pub(super) default: Option<String>,
    /// The image declares `default` as a volume, which hides a mount above it.
    pub is_a_volume: bool,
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
        for (old, new) in [
            ("postgres:9.5", "postgres:9.6"),
            ("postgres:17", "postgres:19beta3"),
            ("pgvector/pgvector:pg16", "pgvector/pgvector:0.8.0-pg17"),
            ("timescaledb:2.17.2-pg16", "timescaledb:2.17.2-pg17"),
            ("sclorg/postgresql-15-c9s", "sclorg/postgresql-16-c9s:latest"),
        ] {
            assert_eq!(obstacle(old, new), Some(Obstacle::NeedsMigration), "{old}");
        }
        assert_eq!(obstacle("timescaledb:2.17.2-pg16", "timescaledb:3.0-pg16"), None);
        assert_eq!(obstacle("mysql:8", "mysql:8.0"), Some(Obstacle::Downgrade));
        assert_eq!(obstacle("mysql:9.4", "mysql:26.7"), skips("9.7"));
        assert_eq!(obstacle("opensearch:2.19.2", "opensearch:2.19.1"), Some(Obstacle::Downgrade));
        assert_eq!(obstacle("rabbitmq:3.11-management", "rabbitmq:4.0"), skips("3.12"));
        assert_eq!(obstacle("nextcloud:29.0.1", "nextcloud:31-apache"), skips("30"));
        assert_eq!(obstacle("redis:8.2", "redis:8.0"), None);
        assert_eq!(obstacle("postgres-exporter:1", "postgres-exporter:2"), None);
    }
}
