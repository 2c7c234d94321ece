# SeaweedFS Operator
- group: seaweed.seaweedfs.com
  kind: Seaweed
  source: commit 3442558 of 2026-08-21
  claims:
    - class: spec.volume.storageClassName
      size: spec.volume.requests.storage
      name: volume
      unless: [spec.volume.hostPath]
    - class: spec.volumeTopology.*.storageClassName
      size: spec.volumeTopology.*.requests.storage
      name: volume
- group: seaweed.seaweedfs.com
  kind: SeaweedCSIDriver
  source: the CRD alone
  notClaims: [spec.storageClass]
