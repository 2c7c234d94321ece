//! Where operators keep claims, Services, pods and Namespace keys: data, and its loader.

mod condition;
pub mod discover;
mod path;
mod row;
mod template;

use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};

use crate::manifest::Kind;
pub use path::{FieldPath, Found};
pub use row::{ClaimRow, EnvFileRow, Row, ServiceRow};
pub use template::{Fit, NamePattern};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/operators/builtin");
static FILES: LazyLock<Vec<File>> = LazyLock::new(|| texts().map(File::new).collect());

pub struct Operators {
    /// The user's rows, each laid over the built-in row for its kind.
    own: Vec<Row>,
}

/// One operator's rows, which are parsed only if the input has one of its groups. So each
/// row starts with `- group: `.
struct File {
    text: &'static str,
    groups: Vec<&'static str>,
    rows: OnceLock<Vec<Row>>,
}

impl Operators {
    pub fn new(own_rows: Vec<Row>) -> Self {
        let mut operators = Self { own: Vec::new() };
        for row in own_rows {
            let base = operators.row(row.kind()).cloned();
            operators.own.retain(|earlier| earlier.kind() != row.kind());
            operators.own.push(row.over(base.unwrap_or_default()));
        }
        operators
    }

    pub fn row(&self, kind: Kind) -> Option<&Row> {
        if !kind.is_custom() {
            return None;
        }
        let may_hold_it = |file: &&File| file.groups.contains(&kind.group);
        let built_in = FILES.iter().filter(may_hold_it).flat_map(File::rows);
        self.own.iter().chain(built_in).find(|row| row.kind() == kind)
    }

    pub fn env_file(&self, kind: Kind) -> Option<&EnvFileRow> {
        self.row(kind)?.env_file.as_ref()
    }
}

/// The whole table as a config: the built-in rows as they are written, and then `own`.
pub fn table(own: &[serde_json::Value]) -> String {
    let files = texts().map(String::from);
    let own = (!own.is_empty())
        .then(|| format!("# From your config\n{}", crate::yaml::block(&own.into())));
    format!("operators:\n{}", itertools::join(files.chain(own), "\n"))
}

fn texts() -> impl Iterator<Item = &'static str> {
    BUILT_IN.files().filter_map(include_dir::File::contents_utf8)
}

impl File {
    fn new(text: &'static str) -> Self {
        let groups = text.split("\n- group: ").skip(1).filter_map(|row| row.lines().next());
        Self { text, groups: groups.collect(), rows: OnceLock::new() }
    }

    fn rows(&self) -> &[Row] {
        self.rows.get_or_init(|| serde_yaml::from_str(self.text).expect("a test loads every file"))
    }
}
