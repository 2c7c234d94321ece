# SeaweedFS Operator
- group: seaweed.seaweedfs.com
  kind: Seaweed
  source: commit 3442558 of 2026-08-21
  deletesClaims:
    - {each: spec.volume, replicas: spec.volume.replicas, deletesIf: [spec.enablePVReclaim]}
    - {each: spec.volumeTopology.*, replicas: spec.volumeTopology.*.replicas, deletesIf: [spec.enablePVReclaim]}
    - {each: spec.filer, replicas: spec.filer.replicas, deletesIf: [spec.enablePVReclaim]}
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
