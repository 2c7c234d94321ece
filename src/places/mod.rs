//! Finds claims, pods and metadata in an object, with the operator table's help. Rules and
//! guards share these, so they agree on what a claim is.

mod claims;
mod metadata;
mod pods;
mod secrets;

pub use claims::{Claim, Class, claims};
pub use metadata::{KeyKind, MadeService, Maps, made_services, namespace_maps};
pub use pods::{Container, Pod, pods};
pub use secrets::SecretValue;
