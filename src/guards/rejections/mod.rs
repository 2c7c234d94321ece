//! Guards that foretell why the API server or Helm would stop an apply.

pub mod duplicate_object;
pub mod field_conflict;
pub mod foreign_namespace;
pub mod foreign_object;
pub mod helm_limit;
pub mod immutable_field;
pub mod invalid_object;
pub mod not_as_rendered;
pub mod server_rejects;
