//! One thing that is at risk in a cluster.

use crate::findings::Finding;
use crate::manifest::Quantity;

pub struct Risk {
    pub finding: Finding,
    /// The namespace that it concerns. A volume has none of its own.
    pub namespace: String,
    pub size: Option<Quantity>,
    /// The cure is to set this volume's reclaim policy. A report can do that for many at once.
    pub volume_to_retain: Option<String>,
}

impl Risk {
    pub(super) fn new(finding: Finding) -> Self {
        let namespace = finding.object.as_ref().and_then(|object| object.namespace.clone());
        Self {
            finding,
            namespace: namespace.unwrap_or_default(),
            size: None,
            volume_to_retain: None,
        }
    }
}
