//! One file of `testdata/upgrades`, whose README has the format.

use crate::support::*;

pub const APPLIERS: [&str; 5] = ["kubectl", "server-side", "replace", "helm", "helm-server-side"];
const KEYS: [&str; 14] = [
    "file",
    "reader",
    "appliers",
    "first",
    "crds",
    "validate",
    "meanwhile",
    "holds",
    "harms",
    "finds",
    "warns",
    "refuses",
    "snapshot",
    "needs",
];

pub struct Case {
    pub name: String,
    pub before: String,
    pub after: String,
    lines: Vec<(String, String)>,
}

impl Case {
    pub fn all() -> Vec<Self> {
        let files = glob::glob(repository("testdata/upgrades/*.yaml").to_str().unwrap()).unwrap();
        let read = |path: std::path::PathBuf| {
            Self::parse(
                path.file_stem().unwrap().to_str().unwrap(),
                &std::fs::read_to_string(&path).unwrap(),
            )
        };
        files.map(Result::unwrap).map(read).collect()
    }

    fn parse(name: &str, text: &str) -> Self {
        let (before, after) = text.split_once("# ==== upgrade to ====\n").expect(name);
        let (head, body): (Vec<_>, Vec<_>) =
            before.split_inclusive('\n').partition(|line| line.starts_with("# "));
        let line = |line: &&str| {
            let (key, value) = line[2..].trim_end().split_once(": ").expect(name);
            assert!(KEYS.contains(&key), "{name}: unknown line `{key}`");
            (key.into(), value.into())
        };
        Self {
            name: name.into(),
            before: body.concat(),
            after: after.into(),
            lines: head[1..].iter().map(line).collect(),
        }
    }

    pub fn lines(&self, key: &str) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(move |(its, _)| its == key).map(|(_, value)| value.as_str())
    }

    pub fn line(&self, key: &str) -> Option<&str> {
        self.lines(key).next()
    }

    pub fn is_about_loss(&self) -> bool {
        self.line("holds").is_some()
    }

    pub fn appliers(&self) -> Vec<&str> {
        let appliers: Vec<_> = self
            .line("appliers")
            .unwrap_or("kubectl server-side helm helm-server-side")
            .split(' ')
            .collect();
        assert!(appliers.iter().all(|applier| APPLIERS.contains(applier)), "{}", self.name);
        appliers
    }

    /// Whether the line `key` names `applier`, if there is such a line.
    pub fn pins(&self, key: &str, applier: &str) -> Option<bool> {
        self.line(key).map(|line| line.split(' ').any(|named| named == applier))
    }
}
