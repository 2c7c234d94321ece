//! What is known about each kind, as rows of data, and the places that those lead to in an object.
//! Rules and guards share these, so they agree on what a claim is.

mod allocated;
mod api;
mod bindings;
mod ca_bundles;
mod claims;
pub mod class_fields;
mod condition;
mod data_folders;
mod data_keys;
mod databases;
mod defaults;
mod metadata;
mod mounts;
mod order;
mod pods;
mod references;
mod row;
pub mod schema;
mod secrets;
mod table;
mod template;
mod types;
mod volume_requests;

use kube::core::{ApiResource, GroupVersionKind};

use crate::manifest::{Kind, Object, Objects};
pub use allocated::{is_restored, settle_update};
pub use api::{Api, Immutable, Permits};
pub use bindings::{Binding, Place, Source, bindings};
pub use ca_bundles::{ca_bundles, holds_certificate};
pub use claims::{
    BUCKET_WORDS, Claim, Class, Lifetime, claim_inputs, claims, lasting_claims, stray_class_fields,
};
pub use condition::Condition;
pub use data_folders::{DataFolder, Folder};
pub use data_keys::{DataKey, opens_data};
pub use databases::{Database, GoesBack, Obstacle, Version};
pub use defaults::as_stored;
pub use metadata::{KeyKind, MadeService, Maps, made_services, namespace_maps, stray_service_maps};
pub use mounts::{Mount, Storage, mount_inputs, mounts};
pub use order::{install_rank, is_pruned_by_selector};
pub use pods::{Container, Pod, pods, pods_with_env, rolling_fields};
pub use references::{Reference, images, program, read_at_start, references};
pub use row::{DeletionRow, EnvFileRow, IgnoreListsRow, Row};
pub use secrets::{SecretValue, data_keys, data_text, data_value, decoded_text};
pub use table::{api, is_cluster_scoped, known_kinds, operator_files, runs_once};
pub use template::{NamePattern, Template};
pub use types::{Form, Type};
pub use volume_requests::{is_about_other_storage, volume_request_inputs, volume_requests};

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

pub fn holds_data(object: &Object, catalog: &Catalog) -> bool {
    api(object.identity.kind()).is_some_and(|api| api.holds.is_some())
        || !lasting_claims(object, catalog).is_empty()
        || !volume_requests(object, catalog).is_empty()
}

/// The resource's name of one of Kubernetes' own kinds.
pub fn plural(kind: Kind) -> String {
    ApiResource::from_gvk(&GroupVersionKind::gvk(kind.group, "v1", kind.name)).plural
}

pub fn no_objects(default_namespace: Option<&str>) -> Objects {
    Objects::new(default_namespace, is_cluster_scoped)
}
