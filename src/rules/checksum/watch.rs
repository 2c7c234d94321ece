//! What a checksum covers.

use std::collections::BTreeMap;

use crate::config::Checksum;
use crate::findings::{Id, Origin};
use crate::manifest::{Field, Object, PointerBuf};

/// One set of pods, and the values whose change must restart them.
pub struct Watch<'a> {
    pub workload: &'a Object,
    pub annotation: Field<'a>,
    /// The fields that the pods are made from.
    pub template: Vec<PointerBuf>,
    pub reads: Vec<Watched<'a>>,
    /// Values in the workload itself, for which its operator does not restart the pods.
    pub own_values: Vec<Field<'a>>,
    /// The named bytes that a digest is made of.
    pub content: BTreeMap<String, Vec<u8>>,
    /// `None` is the default.
    pub kind: Option<Checksum>,
    pub id: Id,
    pub origin: Origin,
}

pub struct Watched<'a> {
    /// A Secret or a ConfigMap.
    pub holder: &'a Object,
    /// `None` is all keys.
    pub key: Option<&'a str>,
}
