# MinIO
- group: minio.min.io
  kind: Tenant
  source: commit 0ee2c2546 of 2025-10-03
  keepsClaims: true
  # The operator never updates its claim templates. From v5.0.17 it grows the PVCs of a pool itself.
  claims:
    - class: spec.pools[].volumeClaimTemplate.spec.storageClassName
      pvcs:
        - "{spec.pools[].volumeClaimTemplate.metadata.name|}{#spec.pools[].volumesPerServer}-{metadata.name}-{spec.pools[].name}-{#spec.pools[].servers}"
      resizes: true
    - class: spec.sideCars.volumeClaimTemplates[].spec.storageClassName
      pvcs:
        - "{spec.sideCars.volumeClaimTemplates[].metadata.name}-{metadata.name}-{spec.pools[].name}-{#spec.pools[].servers}"
  # On any mismatch the operator replaces both maps whole. Nothing reaches Service {name}-hl.
  services:
    - names: [minio]
      labels: spec.serviceMetadata.minioServiceLabels
      annotations: spec.serviceMetadata.minioServiceAnnotations
      wipesAllBut: [v1.min.io/*]
    - names: ["{metadata.name}-console"]
      labels: spec.serviceMetadata.consoleServiceLabels
      annotations: spec.serviceMetadata.consoleServiceAnnotations
      wipesAllBut: [v1.min.io/*]
    - names: ["{metadata.name}-kes-hl-svc"]
      labels: spec.serviceMetadata.kesServiceLabels
      annotations: spec.serviceMetadata.kesServiceAnnotations
      neverUpdated: true
      when: [spec.kes]
  # From v6 on, a valueFrom in spec.env becomes an empty string, and nothing restarts the
  # servers after a change unless a pool's annotations change too.
  envFile:
    env: spec.env
    secret: spec.configuration.name
    key: config.env
    annotations: spec.pools[].annotations
    stay: [MINIO_KES_IDENTITY]
