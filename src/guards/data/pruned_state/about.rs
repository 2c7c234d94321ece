//! What the parts of this guard share.

use crate::findings::{About, Id};

pub const ID: Id = Id::Guard(&About {
    name: "pruned-state",
    summary: "Something that holds data would be deleted",
    explanation: "This covers a Namespace, a PVC, a bound PersistentVolume, a CRD, and a custom resource \
        with claims. It also covers any object whose deletion deletes a PVC, as its owner or \
        through a retention policy. The cause may be that the object is no longer rendered, is a \
        hook, or is scaled down. unclobber refuses, and says what would happen to each volume. \
        An uninstall is refused only if it would destroy the data of a bound volume.",
});

pub(super) const POLICY: &str = "spec.persistentVolumeClaimRetentionPolicy";
