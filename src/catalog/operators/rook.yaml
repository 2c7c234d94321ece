# Rook
- group: ceph.rook.io
  kind: CephCluster
  source: commit d0c3b9ce6 of 2026-08-21
  # spec.storage.storageClassDeviceSets names no class, but real claims lie below it, so it cannot
  # be in notClaims.
  provisions: "*.csi.ceph.com"
  resizes: true
- group: ceph.rook.io
  kind: CephObjectStore
  source: commit d0c3b9ce6 of 2026-08-21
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
  source: commit d0c3b9ce6 of 2026-08-21
  # Object-store tiers.
  notClaims: ["spec.sharedPools.poolPlacements[].storageClasses"]
# These name a class of buckets, not of volumes.
- group: objectbucket.io
  kind: ObjectBucket
  source: the CRD alone
  notClaims: [spec.storageClassName]
- group: objectbucket.io
  kind: ObjectBucketClaim
  source: the CRD alone
  notClaims: [spec.storageClassName]
