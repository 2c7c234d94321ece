//! Guards of what people and controllers have set on a live object.

pub mod autoscaled_replicas;
pub mod injected_ca;
pub mod lost_address;
pub mod lost_metadata;
pub mod overwritten_field;
