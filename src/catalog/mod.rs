//! What is known about each kind, as rows of data, and the places that those lead to in an object.
//! Rules and guards share these, so they agree on what a claim is.

mod allocated;
pub mod api;
pub mod bindings;
pub mod ca_bundles;
pub mod claims;
pub mod class_fields;
mod condition;
mod data_folders;
pub mod data_keys;
mod databases;
mod defaults;
pub mod images;
mod metadata;
pub mod mounts;
mod order;
mod other_storage;
pub mod pods;
pub mod references;
mod row;
mod rows;
pub mod schema;
mod secrets;
mod table;
mod template;
mod types;
pub mod volume_requests;

use kube::core::{ApiResource, GroupVersionKind};

use crate::manifest::{Kind, Object, Objects};
pub use allocated::{is_restored, settle_update};
pub use api::{Api, Immutable, Permits};
pub use bindings::{Binding, Slot, ValueSource, bindings};
pub use ca_bundles::{ca_bundles, holds_certificate};
pub use claims::{
    Claim, Class, Lifetime, claim_inputs, claims, lasting_claims, stray_class_fields,
};
pub use condition::Condition;
pub use data_folders::FolderInUse;
pub use data_keys::{DataKey, opens_data};
pub use databases::{Database, GoesBack, Obstacle, Version};
pub use defaults::as_stored;
pub use images::program;
pub use metadata::{KeyKind, MadeService, Maps, made_services, namespace_maps, stray_service_maps};
pub use mounts::{Mount, Storage, mount_inputs, mounts};
pub use order::{install_rank, is_pruned_by_selector};
pub use other_storage::{BUCKET_WORDS, is_about_other_storage};
pub use pods::{Container, Pod, pods, pods_with_env, rolling_fields};
pub use references::{Reference, images, read_at_start, references};
pub use row::{DeletionRow, EnvFileRow, IgnoreListsRow, Row};
pub use rows::{Catalog, View};
pub use secrets::{SecretValue, data_keys, data_text, data_value, decoded_text};
pub use table::{api, is_cluster_scoped, known_kinds, operator_files, runs_once};
pub use template::{NamePattern, NameTemplate};
pub use types::{Type, TypeForm};
pub use volume_requests::{volume_request_inputs, volume_requests};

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
