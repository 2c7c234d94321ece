# Rook
- group: ceph.rook.io
  kind: CephCluster
  # spec.storage.storageClassDeviceSets names no class, but real claims lie below it, so it cannot
  # be in notClaims.
  provisions: "*.csi.ceph.com"
  resizes: true
- group: ceph.rook.io
  kind: CephObjectStore
  # Object-store tiers.
  notClaims: ["spec.sharedPools.poolPlacements[].storageClasses"]
  services:
    - names: ["rook-ceph-rgw-{metadata.name}"]
      labels: spec.gateway.service.labels
      annotations: spec.gateway.service.annotations
      when: [spec.gateway]
      unless: ["spec.gateway.externalRgwEndpoints[]"]
- group: ceph.rook.io
  kind: CephObjectZone
  # Object-store tiers.
  notClaims: ["spec.sharedPools.poolPlacements[].storageClasses"]
# These name a class of buckets, not of volumes.
- group: objectbucket.io
  kind: ObjectBucket
  notClaims: [spec.storageClassName]
- group: objectbucket.io
  kind: ObjectBucketClaim
  notClaims: [spec.storageClassName]
