//! Storage that is no volume, such as a bucket.

use crate::manifest::Object;

/// The disks of these API groups belong to a cloud or to a node.
const OTHER_GROUPS: [&str; 16] = [
    "crossplane.io",
    "upbound.io",
    "k8s.aws",
    "cloud.google.com",
    "azure.com",
    "cluster.x-k8s.io",
    "karpenter.sh",
    "aiven.io",
    "atlas.mongodb.com",
    "gardener.cloud",
    "metal3.io",
    "kyverno.io",
    "longhorn.io",
    "openebs.io",
    "topolvm.io",
    "hive.openshift.io",
];

/// Whether the API group of `object` manages the disks or buckets of something else than pods.
pub fn is_about_other_storage(object: &Object) -> bool {
    let kind = object.identity.kind();
    let name = kind.name.to_lowercase();
    OTHER_GROUPS.iter().any(|end| kind.group.ends_with(end))
        || ["bucket", "objectstor"].iter().any(|word| name.contains(word))
}

/// A class in a block of such a name is an object store's tier.
pub const BUCKET_WORDS: [&str; 7] =
    ["bucket", "s3", "gcs", "azure", "blob", "glacier", "objectstor"];
