//! Finds claims, pods and metadata in an object, with the operator table's help. Rules and
//! guards share these, so they agree on what a claim is.

mod ca_bundles;
mod claims;
mod immutable;
mod metadata;
mod pods;
mod secrets;

pub use ca_bundles::{ca_bundles, holds_certificate};
pub use claims::{Claim, Class, Lifetime, claims};
pub use immutable::{Filling, Immutable, immutable_fields};
pub use metadata::{KeyKind, MadeService, Maps, made_services, namespace_maps};
pub use pods::{Container, Pod, pods};
pub use secrets::SecretValue;
