//! The built-in rows, and the user's own.

use super::databases::{self, Database};
use super::row::{EnvFileRow, Row};
use super::table;
use crate::manifest::{Kind, Objects};

pub struct Catalog {
    /// The user's rows, each laid over the built-in row for its kind.
    own: Vec<Row>,
    own_databases: Vec<Database>,
}

/// What a rule may look at.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub objects: &'a Objects,
    pub catalog: &'a Catalog,
}

impl Catalog {
    pub fn new(own_rows: Vec<Row>) -> Self {
        let mut catalog = Self { own: Vec::new(), own_databases: Vec::new() };
        for row in own_rows {
            let base = catalog.row(row.kind()).cloned();
            catalog.own.retain(|earlier| earlier.kind() != row.kind());
            catalog.own.push(row.over(base.unwrap_or_default()));
        }
        catalog
    }

    pub fn row(&self, kind: Kind) -> Option<&Row> {
        self.own.iter().find(|row| row.kind() == kind).or_else(|| table::row(kind))
    }

    /// Whether someone has looked for the volumes of this kind. A user's row may be about other things.
    pub fn knows_the_claims_of(&self, kind: Kind) -> bool {
        table::row(kind).is_some() || self.row(kind).is_some_and(|row| !row.claims.is_empty())
    }

    pub fn with_databases(self, own_databases: Vec<Database>) -> Self {
        Self { own_databases, ..self }
    }

    /// The user's last row for an image wins.
    pub fn database(&self, image: &str) -> Option<&Database> {
        self.own_databases
            .iter()
            .rev()
            .chain(&*databases::BUILT_IN)
            .find(|database| database.runs_in(image))
    }

    pub fn env_file(&self, kind: Kind) -> Option<&EnvFileRow> {
        self.row(kind)?.env_file.as_ref()
    }
}
