# CloudNativePG
- group: postgresql.cnpg.io
  kind: Cluster
  source: commit a95a534db of 2026-08-21
  deletesClaims: [{each: spec, replicas: spec.instances, keepsTheData: true}]
  secrets: [spec.certificates.clientCASecret, spec.certificates.replicationTLSSecret, spec.certificates.serverCASecret, spec.certificates.serverTLSSecret]
  # Creating walStorage would add a volume.
  claims:
    - class: spec.storage.storageClass
      alias: spec.storage.pvcTemplate.storageClassName
      size: spec.storage.size
      name: pgdata
    - class: spec.walStorage.storageClass
      alias: spec.walStorage.pvcTemplate.storageClassName
      size: spec.walStorage.size
      name: pg-wal
    - class: spec.tablespaces[].storage.storageClass
      alias: spec.tablespaces[].storage.pvcTemplate.storageClassName
      size: spec.tablespaces[].storage.size
  # Without resizeInUseVolumes it takes the new size too, for the PVCs that it makes from then on.
  resizes: true
  temporary: [spec.ephemeralVolumeSource]
  # Only inheritedMetadata reaches the -rw, -ro and -r Services, and it reaches the pods too.
  services:
    - names: ["{spec.managed.services.additional[].serviceTemplate.metadata.name}"]
      labels: spec.managed.services.additional[].serviceTemplate.metadata.labels
      annotations: spec.managed.services.additional[].serviceTemplate.metadata.annotations
- group: postgresql.cnpg.io
  kind: Pooler
  source: commit a95a534db of 2026-08-21
  services:
    - names: ["{metadata.name}"]
      labels: spec.serviceTemplate.metadata.labels
      annotations: spec.serviceTemplate.metadata.annotations
  pods:
    - template: spec.template
